import numpy as np
import sympy


def gradient(X, y, w, n):
    return 2 * X.T * (X * w - y) / n


def normal_working(X, y, w, n):
    return [
        sympy.Eq(2 * X.T * (X * w - y) / n, sympy.ZeroMatrix(X.cols, 1)),
        sympy.Eq(X.T * X * w, X.T * y),
        sympy.Eq(w, (X.T * X).inv() * X.T * y),
    ]


def penalised_inverse(X, lam):
    return (X.T * X + lam * sympy.Identity(X.cols)).inv()


def ridge(X, y, lam):
    return penalised_inverse(X, lam) * X.T * y


def ridge_bias(X, beta, lam):
    return -lam * penalised_inverse(X, lam) * beta


def ridge_covariance(X, sigma, lam):
    inverse = penalised_inverse(X, lam)
    return sigma**2 * inverse * X.T * X * inverse


def logistic_gradient(x, y, w):
    probability = 1 / (1 + sympy.exp(-sympy.Trace(w.T * x)))
    return (probability - y) * x


def fit_ridge(X, y, lam):
    # Solving the equations is quicker and more accurate than inverting their matrix.
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)


def ridge_error(X, beta, sigma, lam):
    smoother = np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T)  # the weights are this @ y
    bias = smoother @ X @ beta - beta
    return bias @ bias, sigma**2 * np.sum(smoother**2)
