import numpy as np


def best_in_class(hypotheses, loss, X, y):
    totals = [sum(loss(h(X), y)) for h in hypotheses]
    return max(index for index, total in enumerate(totals) if total == min(totals))


def gradient(theta, X, y):
    slopes = [0.0] * len(theta)
    for row, truth in zip(X, y, strict=True):
        features = [1, *row]
        error = sum(t * f for t, f in zip(theta, features, strict=True)) - truth
        for j, feature in enumerate(features):
            slopes[j] += 2 * error * feature / len(y)
    return slopes


def fit_linear(X, y):
    # The best plane passes through the means.
    w = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    return [y.mean() - X.mean(axis=0) @ w, *w]


def descend(X, y, rate, steps):
    theta = [0] * (1 + len(X[0]))
    for _ in range(steps):
        theta = [t - rate * g for t, g in zip(theta, gradient(theta, X, y), strict=True)]
    return theta


def fit_polynomial(x, y, degree):
    return np.polynomial.Chebyshev.fit(x, y, degree)


def training_risks(x, y, max_degree):
    # Each orthogonal direction takes its own share out of the sum of squares.
    basis = np.linalg.qr(np.vander(x, max_degree + 1, increasing=True))[0]
    return (y @ y - np.cumsum((y @ basis) ** 2)) / len(y)


def inductive_biases():
    return {"convolution": "a", "polynomial": "c", "tree": "d", "linear": "f"}
