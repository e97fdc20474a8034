"""Answers at the edge of what can be read or decided. None gets a mark by a guess."""

import numpy as np
import pytest
import sympy
from sympy import Eq

from grader import assert_close, assert_derivation, assert_equivalent
from grader.compare.failure import Failure, Undecided

E, Var, P = sympy.symbols("E Var P", cls=sympy.Function)
U, V = sympy.symbols("U V", real=True)
t, p = sympy.symbols("t p", positive=True)
n = sympy.Symbol("n", integer=True, positive=True)
A, w = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("w", n, 1)
POISSON = {"facts": [Eq(E(U), t), Eq(E(U * (U - 1)), t**2)], "random": [U], "in_terms_of": [t]}
QUARTER = {"at_most": sympy.Rational(1, 4), "domain": {"p": sympy.Interval(0, 1)}}
NO_TIES = {"random": [U], "ties": False}


@pytest.mark.parametrize(
    ("check", "answer", "reference", "options", "status"),
    [
        (assert_equivalent, r"w \cdot Aw", w.T * A * w, {}, "passed"),
        (assert_equivalent, r"A + \mathbb{1}", A + sympy.Identity(n), {}, "review"),
        (assert_equivalent, "V(U) + V(V)", Var(U) + Var(V), {"random": [U, V]}, "review"),
        (assert_equivalent, "p^{-1} = t", t, {"names": [p]}, "review"),
        (assert_equivalent, "1 - P(U < t)", P(t < U), NO_TIES, "passed"),
        (assert_equivalent, "1 - P(U <= t)", P(t <= U), NO_TIES, "passed"),
        (assert_equivalent, "P(U < t)", P(t < U), NO_TIES, "failed"),
        (assert_derivation, "= E[U]\n= t", Var(U), POISSON, "review"),
        (assert_derivation, "= Cov(U, U)\n= t", Var(U), POISSON, "failed"),
        (assert_derivation, "= p - p^2\n<= 1/4", p * (1 - p), QUARTER, "review"),
        (assert_close, (8.12, 9.06e-16), (8.1234, 4.5312345678e-16), {"figures": 3}, "review"),
        (assert_close, (8.12, 0), (8.1234, 4.5312345678e-16), {"figures": 3}, "passed"),
        (assert_close, [[5, 1]], np.array([[1.0, 2.0]]), {"up_to": "factor"}, "failed"),
        (assert_close, [[2, 4]], np.array([[1.0, 2.0]]), {"up_to": "factor"}, "passed"),
    ],
)
def test_status(check, answer, reference, options, status):
    found = "passed"
    try:
        check(answer, reference, **options)
    except Undecided:
        found = "review"
    except Failure:
        found = "failed"
    assert found == status
