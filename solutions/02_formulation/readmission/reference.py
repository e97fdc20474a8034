import numpy as np


def usable_features():
    # a and d are known only at discharge, and e counts admissions that are yet to come.
    return ["b", "c", "f"]


def encode(train_numbers, train_wards, numbers, wards):
    spread = train_numbers.std(axis=0)
    standardised = (numbers - train_numbers.mean(axis=0)) / np.where(spread == 0, 1, spread)
    return np.hstack([standardised, wards[:, None] == np.unique(train_wards)])


def sigmoid(z):
    # logaddexp(0, -z) is log(1 + exp(-z)), computed without overflow.
    return np.exp(-np.logaddexp(0, -z))


def fit(X, y, penalty):
    A = np.column_stack([np.ones(len(X)), X])
    theta = np.zeros(A.shape[1])
    for _ in range(1000):
        # A row's cross-entropy has the slope p - y in its log-odds.
        gradient = A.T @ (sigmoid(A @ theta) - y) / len(y)
        gradient[1:] += penalty * theta[1:]
        theta -= 0.5 * gradient
    return theta


def shortlist(theta, X, k):
    # Neither the intercept nor the sigmoid changes the order.
    return np.argsort(X @ theta[1:])[-k:]


def report(chosen, y):
    predicted = np.zeros_like(y)
    predicted[chosen] = 1
    found = y[chosen].sum()
    return np.mean(predicted == y), found / max(len(chosen), 1), found / y.sum()


def formulation():
    # A ranking ignores calibration (b), a weight describes an association and not the effect of a
    # treatment (c), and the example refutes e.
    return ["a", "d", "f", "g"]
