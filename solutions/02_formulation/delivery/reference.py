import numpy as np
import sympy

WINDOW = 5


def report(predicted, actual):
    size = np.abs(predicted - actual)
    return np.mean(size), np.mean(size <= WINDOW)


def flat_radius(predicted, actual):
    # The order that is nearest to the edge of its window, inside or out, changes sides first.
    return np.min(np.abs(np.abs(predicted - actual) - WINDOW))


def lookalikes(actual, hits, mae):
    # The hits are exact, so the misses share the whole of the error.
    missed = np.arange(len(actual)) >= hits
    return actual + 6 * missed, actual + mae * missed / np.mean(missed)


def relative_charge(large, small, delta):
    def huber(size):
        return size**2 / 2 if size <= delta else delta**2 / 2 + delta * (size - delta)

    return (large / small) ** 2, large / small, huber(large) / huber(small)


def huber_slope(r, delta):
    # The parabola has the slope r, and each tangent keeps the slope at which it left.
    return sympy.Max(-delta, sympy.Min(r, delta))


def fit_huber(X, actual, delta):
    A = np.column_stack([np.ones(len(X)), X])
    theta = np.zeros(A.shape[1])
    for _ in range(1000):
        slopes = (A @ theta - actual).clip(-delta, delta)
        theta -= 0.5 * A.T @ slopes / len(actual)
    return theta


def true_statements():
    # The hit rate is flat nearly everywhere, good or bad (a), and Huber loss is not the hit rate
    # (b). Beyond delta an order's pull stops growing (d) but does not vanish (c): it stays at
    # delta, so a larger delta lets it pull harder (e).
    return ["b", "d"]
