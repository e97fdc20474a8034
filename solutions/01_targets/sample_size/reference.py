from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyfit, polyval

NOISE = 0.7**2
EDGES = np.linspace(-1, 1, 802)
GRID = (EDGES[:-1] + EDGES[1:]) / 2
M = 1 + 2 * GRID + 0.5 * GRID**2


def moment(k, w):
    """E[X^k] for even k: the integral of x^k over (-w, w), divided by 2w. Odd moments are 0."""
    return w**k / (k + 1)


def best_line(a, b, c, w):
    # A line can match a + bx exactly. What is left, c X^2, is uncorrelated with X, so the best
    # that a line can do with it is to add its mean.
    return a + c * moment(2, w), b


def approximation_error(a, b, c, w):
    # The gap between m and the best line is c (X^2 - E[X^2]).
    return c**2 * (moment(4, w) - moment(2, w) ** 2)


@cache
def best_in_class(degree):
    """The values of g* on the grid: least squares with the population for a training set."""
    return polyval(GRID, polyfit(GRID, M, degree))


def split_risk(coefficients):
    best = best_in_class(len(coefficients) - 1)
    return np.mean((polyval(GRID, coefficients) - best) ** 2), np.mean((best - M) ** 2), NOISE


def learning_curve(xs, ys, degree, sizes):
    splits = [
        [split_risk(polyfit(x[:n], y[:n], degree)) for n in sizes]
        for x, y in zip(xs, ys, strict=True)
    ]
    return np.mean(splits, axis=0)


def true_statements():
    # a and e: the risk of degree 8 tends to 0.49, and no line gets below 0.49 + 1/45.
    # d: the best line's intercept depends on w.
    return ["a", "d", "e"]
