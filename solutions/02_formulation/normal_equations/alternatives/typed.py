import numpy as np


def gradient(X, y, w, n):
    return r"\frac{2}{n}(X^\top X w - X^\top y)"


def normal_working(X, y, w, n):
    return """
    2/n X'Xw - 2/n X'y = 0
    X'Xw = X'y
    w = (X'X)^-1 X'y
    """


def ridge(X, y, lam):
    return r"X^T (X X^T + \lambda I)^{-1} y"


def ridge_bias(X, beta, lam):
    return "((X'X + lamI)^-1 X'X - I) beta"


def ridge_covariance(X, sigma, lam):
    return "sigma^2 X'(XX' + lambda I)^(-2) X"


def logistic_gradient(x, y, w):
    return r"-\frac{(2y - 1) x}{1 + e^{(2y - 1) w^\top x}}"


def fit_ridge(X, y, lam):
    columns = X.shape[1]
    stacked = np.vstack([X, np.sqrt(lam) * np.eye(columns)])
    return np.linalg.lstsq(stacked, np.concatenate([y, np.zeros(columns)]), rcond=None)[0]


def ridge_error(X, beta, sigma, lam):
    values, vectors = np.linalg.eigh(X.T @ X)
    bias = lam * (vectors.T @ beta) / (values + lam)
    return np.sum(bias**2), sigma**2 * np.sum(values / (values + lam) ** 2)
