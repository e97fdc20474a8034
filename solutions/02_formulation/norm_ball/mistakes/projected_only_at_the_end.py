"""You descend freely and project once. The nearest point of the ball need not be the one with
the least risk. When should the ball have its say?
"""


def fit(X, y, radius):
    w = np.zeros(X.shape[1])
    for _ in range(1000):
        w = w - risk_and_gradient(w, X, y)[1]
    return project(w, radius)
