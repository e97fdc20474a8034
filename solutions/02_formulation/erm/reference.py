import numpy as np


def _with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def best_in_class(hypotheses, loss, X, y):
    return np.argmin([np.mean(loss(h(X), y)) for h in hypotheses])


def gradient(theta, X, y):
    # By the chain rule, each row adds twice its error times its features.
    A = _with_ones(X)
    return 2 * A.T @ (A @ theta - y) / len(y)


def fit_linear(X, y):
    # The gradient is zero where A'A theta = A'y.
    A = _with_ones(X)
    return np.linalg.solve(A.T @ A, A.T @ y)


def descend(X, y, rate, steps):
    theta = np.zeros(X.shape[1] + 1)
    for _ in range(steps):
        theta = theta - rate * gradient(theta, X, y)
    return theta


def fit_polynomial(x, y, degree):
    # A polynomial is a linear function of the powers of x.
    powers = np.arange(1, degree + 1)
    theta = fit_linear(x[:, None] ** powers, y)
    return lambda new: _with_ones(new[:, None] ** powers) @ theta


def training_risks(x, y, max_degree):
    predictors = [fit_polynomial(x, y, degree) for degree in range(max_degree + 1)]
    return np.array([np.mean((h(x) - y) ** 2) for h in predictors])


def inductive_biases():
    # Every class leaves some targets out (not b), and none says how X is distributed (not e).
    return {"linear": "f", "tree": "d", "convolution": "a", "polynomial": "c"}
