"""Your weights are shrunk twice as hard as the objective asks. Look at the penalty's part of
your gradient: what becomes of the half in front of the sum?
"""


def fit(X, y, penalty):
    A = np.column_stack([np.ones(len(X)), X])
    theta = np.zeros(A.shape[1])
    for _ in range(1000):
        theta -= 0.5 * (A.T @ (sigmoid(A @ theta) - y) / len(y) + 2 * penalty * np.r_[0, theta[1:]])
    return theta
