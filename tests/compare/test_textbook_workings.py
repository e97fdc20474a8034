"""Workings and answers from a statistics sheet, with the result that a lecturer would give."""

import numpy as np
import pytest
import sympy
from sympy import Derivative, Eq, Rational, exp, log, sqrt

from grader import assert_close, assert_derivation, assert_equivalent
from grader.compare.failure import Failure, Undecided

E, Var, Cov, P = sympy.symbols("E Var Cov P", cls=sympy.Function)
X, Y, T, m, theta, x = sympy.symbols("X Y T m theta x", real=True)
sigma, alpha, beta, lam, p, S, t = sympy.symbols("sigma alpha beta lambda p S t", positive=True)
n, i = sympy.symbols("n i", integer=True, positive=True)

SIZE = Eq(Rational(196, 100) * 12 / sqrt(n), 5), {"solved_for": n}
MEDIAN = Eq(1 - exp(-2 * m), Rational(1, 2)), {"solved_for": m}
QUANTILE = Eq((x - 70) / 8, Rational(1645, 1000)), {"solved_for": x}
FACTS = [Eq(E(X), Rational(7, 2)), Eq(E(X**2), Rational(91, 6))]
DIE = Var(X), {"random": [X], "facts": FACTS, "in_terms_of": []}
APART = {"random": [X, Y], "independent": [[X, Y]], "in_terms_of": [Var(X), Var(Y)]}
SUM = Var(2 * X + 3 * Y), APART
CENTRED = {"random": [T], "facts": [Eq(E(T), m)], "in_terms_of": [Var(T), m, theta]}
BIAS = E((T - theta) ** 2), CENTRED
TAIL = P(X > 3), {"random": [X], "facts": [Eq(P(X <= 3), p)], "in_terms_of": [p]}
SCORE = Eq(-10 / t + 90 / t**2, 0), {"solved_for": t}
RATE = Eq(Derivative(n * log(lam) - lam * S, lam), 0), {"solved_for": lam}
ROOTS = Eq(x**2, 4 * sigma**2), {"solved_for": x}
LINEAR = Var(m * X + t), {"random": [X], "in_terms_of": [m, Var(X)]}
OPENED = "= E[(m X + t)^2] - (E[m X + t])^2"
INTERVAL = abs(x - m) <= t, {"solved_for": m}
LEAST = Rational(196, 10) / sqrt(n) <= 2, {"solved_for": n}
DESIGN = sympy.MatrixSymbol("X", n, sympy.Symbol("d", integer=True, positive=True))
HAT = sympy.Trace(DESIGN * (DESIGN.T * DESIGN).inv() * DESIGN.T), {"in_terms_of": [DESIGN.cols]}


def result(check, *arguments, **options):
    try:
        check(*arguments, **options)
    except Undecided:
        return "review"
    except Failure:
        return "fail"
    return "pass"


@pytest.mark.parametrize(
    ("question", "working", "expected"),
    [
        (SIZE, "√n = 4.704; n = 9.408", "review"),
        (MEDIAN, "e^(-2m) = 0.5; -2m = ln(0.5); m = 0.3466", "review"),
        (MEDIAN, "e^(-2m) = 0.5; -2m = ln(0.5); m = 0.45", "fail"),
        (QUANTILE, "x = 70 + 8*1.645 = 83.2", "review"),
        (DIE, "= E[X^2] - E[X]^2; = 15.17 - 12.25; = 2.92", "review"),
        (DIE, "= E[X^2] - E[X]^2; = 15.17 - 3.51; = 11.66", "fail"),
        (SUM, "= 4Var(X) + 9Var(Y) + 2Cov(X, Y); = 4Var(X) + 9Var(Y)", "review"),
        (SUM, "= 4Var(X) + 9Var(Y) + 12Cov(X, Y); = 4Var(X) + 9Var(Y)", "pass"),
        (BIAS, "= E[(T-m)^2] + (m-θ)E[T-m] + (m-θ)^2; = Var(T) + (m-θ)^2", "review"),
        (BIAS, "= E[(T-m)^2] + 2(m-θ)E[T-m] + (m-θ)^2; = Var(T) + (m-θ)^2", "pass"),
        (TAIL, "P(X > 3) = 1 - P(X <= 3) = 1 - p", "pass"),
        (HAT, "= tr(X'X(X'X)^{-1}); = d", "pass"),
        (HAT, "= tr((X'X)^{-1}X'X); = d", "pass"),
        (HAT, "= tr(X(X'X)^{-1}X') + 1 - 1; = d", "fail"),
        (HAT, "= tr(I X(X'X)^{-1}X'); = d", "fail"),
        (LINEAR, f"{OPENED}; = m^2E[X^2] + t^2 - m^2E[X]^2 - t^2; = m^2Var(X)", "review"),
        (LINEAR, f"{OPENED}; = m^2E[X^2] - m^2E[X]^2; = m^2Var(X)", "pass"),
        (BIAS, "= E[(T-m+m-θ)^2]; = E[(T-m)^2 + (m-θ)^2]; = Var(T) + (m-θ)^2", "review"),
        (INTERVAL, "-t <= x - m <= t; m >= x - t; m <= x + t", "review"),
        (INTERVAL, "-t <= x - m <= t; m >= x - t; m <= x + 2t", "fail"),
        (LEAST, "√n >= 9.8; n = 97", "review"),
        (LEAST, "√n >= 9.8; n = 98", "fail"),
        (TAIL, "= P(3 < X) + 0; = 1 - p", "fail"),
        (SCORE, "10t = 90; t = 9", "pass"),
        (SCORE, "7t = 63; t = 9", "fail"),
        (RATE, "d/dλ(n log λ - λS) = S - n/λ; S - n/λ = 0; λ = n/S", "fail"),
        (RATE, "d/dλ(n log λ - λS) = n/λ - S; n/λ - S = 0; λ = n/S", "pass"),
        (ROOTS, "(x - 2σ)(x + 2σ) = 0; x = 2σ; x = -2σ", "review"),
        (ROOTS, "(x - 2σ)(x + 2σ) = 0; x = 2σ; x = σ", "fail"),
    ],
)
def test_a_working(question, working, expected):
    start, options = question
    assert result(assert_derivation, working.replace("; ", "\n"), start, **options) == expected


@pytest.mark.parametrize(
    ("working", "start", "options"),
    [
        ("10σ^2 = 45", Eq(-10 / sigma + 90 / sigma**3, 0), {"solved_for": sigma**2}),
        ("β = 1/2", Eq(alpha / beta**2, 2), {"solved_for": beta, "facts": [Eq(alpha, 4 * beta)]}),
    ],
)
def test_no_counterexample_is_the_answer(working, start, options):
    with pytest.raises(Failure) as failure:
        assert_derivation(working, start, **options)
    assert failure.value.message == "Line 1 does not follow from the start."


def test_the_value_of_a_reference_whose_symbols_cancel_is_secret():
    with pytest.raises(Failure) as failure:
        assert_equivalent("1/3", (n * p + n * p**2) / (2 * n * p * (1 + p)))
    assert failure.value.giveaway


D, TERMS = sympy.MatrixSymbol("D", n, i), sympy.IndexedBase("X")


@pytest.mark.parametrize(
    ("text", "right", "random", "expected"),
    [
        ("1 - p + peᵗ", 1 - p + p * exp(t), None, "pass"),
        ("pˢ", p * sympy.Symbol("s"), None, "review"),
        ("tr(D'D)^-1", sympy.Trace((D.T * D).inv()), None, "review"),
        ("1/(2πσ^2)^n/2", (2 * sympy.pi * sigma**2) ** (-n / 2), None, "review"),
        (r"E(\sum X_i)^2", E(sympy.Sum(TERMS[i], (i, 1, n)) ** 2), [TERMS], "review"),
        ("E(XY)^2", E(X**2 * Y**2), [X, Y], "review"),
        ("t_{n+1}", sympy.Symbol("t_{n-1}"), None, "review"),
        ("t_{n-1}", sympy.Symbol("t_{n-1}"), None, "pass"),
        ("z_{(1-a)/2}", sympy.Symbol("z_{1-a/2}"), None, "review"),
        ("1/(2π)^1/2", 1 / sqrt(2 * sympy.pi), None, "review"),
        ("√σ²/n", sigma / sqrt(n), None, "review"),
        ("(1,000, 250)", (sympy.Integer(1000), sympy.Integer(250)), None, "review"),
        ("E[XY]^2", E(X * Y) ** 2, [X, Y], "pass"),
    ],
)
def test_text_is_not_read_by_a_guess(text, right, random, expected):
    assert result(assert_equivalent, text, right, random=random) == expected


@pytest.mark.parametrize(
    ("own", "right", "options", "expected"),
    [
        ([1, -0.008], [1, 0.008], {"up_to": "sign", "rtol": 0.02}, "fail"),
        ([-1, -0.0081], [1, 0.008], {"up_to": "sign", "rtol": 0.02}, "pass"),
        ([4e-4, -1e-4], [0.6, 0.8], {"up_to": "factor", "rtol": 1e-3, "scale": 1}, "fail"),
        ([6e-4, 8e-4], [0.6, 0.8], {"up_to": "factor", "rtol": 1e-3, "scale": 1}, "pass"),
    ],
)
def test_a_stated_tolerance_holds_up_to_a_factor_too(own, right, options, expected):
    assert result(assert_close, own, np.array(right), **options) == expected
