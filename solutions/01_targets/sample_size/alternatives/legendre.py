"""Exact integrals. Legendre polynomials are orthogonal, so g* is m's series cut short."""

import numpy as np
import sympy
from numpy.polynomial import legendre

M = np.pad(legendre.poly2leg([1, 2, 0.5]), (0, 6))
MEAN_SQUARES = 1 / (2 * np.arange(9) + 1)
x = sympy.Symbol("x")


def expectation(formula, w):
    integral = sympy.Poly(formula, x).integrate().as_expr()
    return sympy.expand((integral.subs(x, w) - integral.subs(x, -w)) / (2 * w))


def best_line(a, b, c, w):
    m = a + b * x + c * x**2
    return [expectation(m, w), expectation(x * m, w) / expectation(x**2, w)]


def approximation_error(a, b, c, w):
    intercept, slope = best_line(a, b, c, w)
    return expectation((a + b * x + c * x**2 - intercept - slope * x) ** 2, w)


def split_series(series, terms):
    squares = MEAN_SQUARES * (np.pad(series, (0, 9 - len(series))) - M) ** 2
    return [squares[:terms].sum(), squares[terms:].sum(), 0.49]


def split_risk(coefficients):
    return split_series(legendre.poly2leg(coefficients), len(coefficients))


def learning_curve(xs, ys, degree, sizes):
    curve = []
    for n in sizes:
        total = np.zeros(3)
        for i in range(len(xs)):
            total += split_series(legendre.legfit(xs[i, :n], ys[i, :n], degree), degree + 1)
        curve.append(list(total / len(xs)))
    return curve


def true_statements():
    return {"e", "a", "d"}
