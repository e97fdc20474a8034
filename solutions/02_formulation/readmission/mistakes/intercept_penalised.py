"""Your penalty shrinks the intercept too, which drags every probability towards one half though
readmission is rare. Which coefficients does the penalty sum over?
"""


def fit(X, y, penalty):
    A = np.column_stack([np.ones(len(X)), X])
    theta = np.zeros(A.shape[1])
    for _ in range(1000):
        theta -= 0.5 * (A.T @ (sigmoid(A @ theta) - y) / len(y) + penalty * theta)
    return theta
