import numpy as np
import sympy


def report(predicted, actual):
    errors = [p - a for p, a in zip(predicted, actual, strict=True)]
    return [sum(map(abs, errors)) / len(errors), sum(-5 <= r <= 5 for r in errors) / len(errors)]


def flat_radius(predicted, actual):
    return min(
        abs(p - a - edge) for p, a in zip(predicted, actual, strict=True) for edge in (-5, 5)
    )


def lookalikes(actual, hits, mae):
    # The hits are on the very edge, and a single disaster makes up the mean.
    errors = [-5.5] * (len(actual) - hits) + [5] * hits
    disaster = mae * len(actual) - sum(map(abs, errors[1:]))
    return [list(actual + errors), list(actual + np.array([disaster, *errors[1:]]))]


def relative_charge(large, small, delta):
    sizes = np.array([large, small])
    charges = np.array([sizes**2, sizes, sizes**2 - np.maximum(sizes - delta, 0) ** 2])
    return charges[:, 0] / charges[:, 1]


def huber_slope(r, delta):
    return sympy.Piecewise((r, abs(r) < delta), (delta * sympy.sign(r), True))


def fit_huber(X, actual, delta):
    # Least squares, again and again, with less weight on the rows that fit badly.
    A = np.insert(X, 0, 1, axis=1)
    weights = np.ones(len(actual))
    for _ in range(60):
        theta = np.linalg.solve(A.T * weights @ A, A.T * weights @ actual)
        weights = delta / np.maximum(np.abs(A @ theta - actual), delta)
    return list(theta)


def true_statements():
    return {"d", "b"}
