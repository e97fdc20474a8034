"""numpy has added the penalty to every entry of the matrix. Which entries should get it?"""


def fit_ridge(X, y, lam):
    return np.linalg.pinv(X.T @ X + lam) @ X.T @ y
