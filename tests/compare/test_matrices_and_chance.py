"""Formulas with matrices and with expectations, and the ways of being right that statistics has."""

import numpy as np
import pytest
import sympy
from sympy import Determinant, Eq, Identity, MatrixSymbol, Q, Sum, Trace, exp, stats

from grader import assert_close, assert_derivation, assert_equivalent, equivalent, formula_at
from grader.compare import slips
from grader.compare.failure import Failure, Undecided
from grader.reports import report

E, Var, Cov, P = sympy.symbols("E Var Cov P", cls=sympy.Function)
n, p, i = sympy.symbols("n p i", integer=True, positive=True)
lam, sigma, r = sympy.symbols("lambda sigma r", positive=True)
a, b, mu, t, U, V, W = sympy.symbols("a b mu t U V W", real=True)
X, y, w = MatrixSymbol("X", n, p), MatrixSymbol("y", n, 1), MatrixSymbol("w", p, 1)
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
F, G = sympy.symbols("F G", commutative=False)
L = sympy.IndexedBase("L")
RIDGE = (X.T * X + lam * Identity(p)).inv() * X.T * y
MEAN = Sum(L[i], (i, 1, n)) / n
CHANCE = {"random": [U, V, W]}
SAMPLE = {"random": [L], "facts": [Eq(E(L[i]), mu), Eq(Var(L[i]), sigma**2)]}
SPREAD = {"random": [U], "facts": [Eq(E(U), mu), Eq(Var(U), sigma**2)]}
DIE = {"random": [U], "domain": {"U": sympy.Range(1, 7)}}
RANDOM = stats.rv.RandomSymbol(U)


@pytest.mark.parametrize(
    ("answer", "reference", "options", "equal"),
    [
        ("P(U - mu >= 3sigma)", P(abs(U - mu) >= 3 * sigma), SPREAD, False),
        ("1 - P(|U - mu| < 3sigma)", P(abs(U - mu) >= 3 * sigma), SPREAD, True),
        ("E[V] + Cov(U, V)/Var(U) * (U - E[U])", E(V, U), {"random": [U, V, W, a, b]}, False),
        (r"\mathbb{V}[U] + \mathbb V[V] + 2Cov(U, V)", Var(U + V), CHANCE, True),
        ("P(|U - mu| > 2sigma)", P(abs(U - mu) >= 2 * sigma), SPREAD, False),
        ("P((U - mu)^2 > r^2)", P(abs(U - mu) >= r), SPREAD, False),
        ("Cov(y)", Var(y), {"random": [y]}, True),
        ("P(U > 160)", P(U > 130), {"random": [U]}, False),
        ("P(U >= 130)", P(U > 130), {"random": [U]}, False),
        ("P(U > 0) + P(U > 1) + P(U > 2) + P(U > 3) + P(U > 4)", E(U), DIE, False),
        ("sum(k P(U = k), k, 1, 6)", E(U), DIE, True),
        (X.T * (X * X.T + lam * Identity(n)).inv() * y, RIDGE, {}, True),
        ((X.T * X).inv() * X.T * y / (1 + lam), RIDGE, {}, False),
        (Trace(A * y * y.T), y.T * A * y, {}, True),
        (lam * Determinant(A), Determinant(lam * A), {}, False),
        (2 * A * y, (A + A.T) * y, {"facts": [Q.symmetric(A)]}, True),
        (2 * A * y, (A + A.T) * y, {}, False),
        (2 * X.T * (X * w - y), sympy.Derivative((X * w - y).T * (X * w - y), w), {}, True),
        (Identity(p), sympy.Derivative(w, w), {}, None),
        (y, y.applyfunc(exp), {}, None),
        (F**2 + 2 * F * G + G**2, (F + G) ** 2, {}, False),
        (F**2 + F * G + G * F + G**2, (F + G) ** 2, {}, True),
        (E((U - E(U)) ** 2), E(U**2) - E(U) ** 2, CHANCE, True),
        (Cov(V, U), Cov(U, V), CHANCE, True),
        (Cov(V, U), Cov(U, V), {}, None),
        (Cov(V, U), Cov(U, V), {"random": ()}, False),
        (E(Var(V, U)) + Var(E(V, U)), Var(V), CHANCE, True),
        (E(U) * E(V), E(U * V), CHANCE, False),
        (E(U) * E(V), E(U * V), {**CHANCE, "independent": [[U, V]]}, True),
        (E(U) * E(W), E(U * W), {**CHANCE, "independent": [[U, V], [V, W]]}, False),
        (E(U**2) * E(V), E(U**2 * V), {"random": [U, V], "facts": [Eq(Cov(U, V), 0)]}, False),
        (Var(V), Var(U + V), {"random": [U, V], "facts": [Eq(Cov(U, V), 0)]}, False),
        (sigma**2 / n, Var(MEAN), {**SAMPLE, "independent": [[L]]}, True),
        (sigma**2 / n, Var(MEAN), SAMPLE, False),
        (a**2 * stats.Variance(RANDOM), stats.Variance(a * RANDOM + b), {}, True),
        (a * stats.Variance(RANDOM), stats.Variance(a * RANDOM + b), {}, False),
        (sigma**2, stats.Variance(stats.Normal("N", mu, sigma)), {}, True),
        (exp(t * mu - t**2 / 2), 3 * exp(-((t - mu) ** 2) / 2), {"up_to_factor": t}, True),
        (exp(-t * mu - t**2 / 2), exp(-((t - mu) ** 2) / 2), {"up_to_factor": t}, False),
        (0, exp(-(t**2)), {"up_to_factor": t}, False),
        (
            w.T * w - 2 * y.T * X * w,
            w.T * w - 2 * w.T * X.T * y + y.T * y,
            {"up_to_constant": w},
            True,
        ),
        (w.T * w, w.T * w - 2 * w.T * X.T * y, {"up_to_constant": w}, False),
        (lam * (1 - sympy.tanh(lam * r / 2)) / (2 * r), lam / (r * (1 + exp(lam * r))), {}, True),
        (1 - b, a, {"facts": [Eq(a + b, 1)]}, True),
    ],
    ids=str,
)
def test_what_is_equal(answer, reference, options, equal):
    assert equivalent(answer, reference, **options) is equal


def failure_of(*args, **options):
    with pytest.raises(Failure) as caught:
        assert_equivalent(*args, **options)
    return caught.value


def test_a_wrong_shape_is_named_and_a_counterexample_is_small_matrices():
    assert failure_of(X * w, RIDGE).message == "It is n × 1, where p × 1 is needed."
    assert (
        failure_of("X y", RIDGE).message == "It multiplies a matrix of n × p by a matrix of n × 1."
    )
    assert failure_of(B * A, A * B).message.startswith("At A = [[")


@pytest.mark.parametrize(
    ("answer", "reference", "options", "clue"),
    [
        ("(X'X + lambda I)^-1 X y", RIDGE, {}, slips.TRANSPOSE),
        (A.T * B * A, A * B * A.T, {}, slips.TRANSPOSE),
        ("X'y (X'X + lambda I)^-1", RIDGE, {}, slips.SWAPPED),
        (a * Var(U), Var(a * U + b), CHANCE, slips.UNSQUARED),
        (Var(U) + Var(V), Var(U - V), CHANCE, slips.COVARIANCE),
        (Var(U), Var(U - V), CHANCE, ""),
        (A + B, A * B, {}, ""),
    ],
    ids=str,
)
def test_a_common_slip_is_named(answer, reference, options, clue):
    assert failure_of(answer, reference, **options).clue() == clue


def test_a_formula_at_given_numbers():
    values = {X: [[1, 0], [1, 1], [1, 2]], y: [1, 3, 2], lam: 1}
    assert_close(formula_at(RIDGE, values), [1, 2 / 3])
    assert formula_at("y'y/n", values) == pytest.approx(14 / 3)
    with pytest.raises(Failure, match="contains w"):
        formula_at(X * w, values)
    with pytest.raises(Undecided):
        formula_at("1/2n", values)
    with pytest.raises(TypeError, match="column matrix"):
        formula_at("x_1", {sympy.IndexedBase("x"): [1, 2]})


@pytest.mark.parametrize(
    ("answer", "right", "options", "passes"),
    [
        ([-0.6, 0.8], [0.6, -0.8], {"up_to": "sign"}, True),
        ([0.6, 0.8], [0.6, -0.8], {"up_to": "sign"}, False),
        ([-3, 4], [0.6, -0.8], {"up_to": "sign"}, False),
        ([-3, 4], [0.6, -0.8], {"up_to": "factor"}, True),
        ([0, 0], [0.6, -0.8], {"up_to": "factor"}, False),
        ([1e-30, 0], [0.6, -0.8], {"up_to": "factor"}, False),
        (np.array([[-1, 2], [-3, 4]]), np.array([[1, 2], [3, 4]]), {"up_to": "sign"}, True),
        (np.array([[-1, -2], [3, 4]]), np.array([[1, 2], [3, 4]]), {"up_to": "sign"}, False),
        (0.00123, 0.0012345, {"figures": 3}, True),
        (0.0012345, 0.0012345, {"figures": 3}, True),
        (0.0012, 0.0012345, {"figures": 3}, False),
        (0.00124, 0.0012345, {"figures": 3}, False),
        (0, 6.381783345821792e-14, {"figures": 2}, False),
        (6.4e-14, 6.381783345821792e-14, {"figures": 2}, True),
        (10, 9.996, {"figures": 3}, True),
        (2.68, 2.675, {"places": 2}, True),
        (2.67, 2.675, {"places": 2}, True),
        (2.67, 2.676, {"places": 2}, False),
        (np.nan, 2.676, {"places": 2}, False),
        ((0, 1.96), (0.001, 1.95996), {"places": 2}, True),
    ],
    ids=str,
)
def test_signs_scales_and_rounding(answer, right, options, passes):
    if passes:
        assert_close(answer, right, **options)
    else:
        with pytest.raises(Failure):
            assert_close(answer, right, **options)


@pytest.mark.slow
def test_matrices_and_the_forms_of_sympy_stats_cross_from_a_student(graded):
    checks = """
        from sympy import stats

        def test_matrices(student):
            n, p = sympy.symbols("n p", integer=True, positive=True)
            X, y = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("y", n, 1)
            assert_equivalent(student.f((X, y))[0], (X.T * X).inv() * X.T * y)

        def test_chance(student):
            U = stats.rv.RandomSymbol(sympy.Symbol("U"))
            assert_equivalent(student.f((U,))[0], stats.Variance(2 * U))
    """
    source = """
import sympy, sympy.stats
def f(x):
    if len(x) == 1:
        return [{} * sympy.stats.Variance(x[0])]
    X, y = x
    return [(X.T * X / X.rows){} * X.T * y / X.rows]
"""
    good = source.format(4, ".inv()")
    right, wrong = graded(checks, good, good, source.format(2, ""))
    assert (right.score, wrong.score) == (2, 0)
    assert all(check.secret.latex for check in wrong.exercises[0].checks)
    assert report.staff_html(wrong).count("<math") >= 2


def test_sizes_vary_also_where_few_small_ones_will_do():
    squares = y.T * (Identity(n) - X * (X.T * X).inv() * X.T) * y
    assert equivalent(squares, squares / (n - p - 1)) is False
    assert (
        equivalent(
            sigma**2 * p, sigma**2 * (n - p) * Trace(X.T * X) / Trace(X * X.T), facts=[n > p + 1]
        )
        is False
    )


def test_a_tiny_likelihood_is_not_zero():
    likelihood = exp(-Sum((L[i] - mu - 100) ** 2, (i, 1, n)) / 2)
    facts = [Eq(a, Sum(L[i], (i, 1, n)) / n)]
    assert equivalent("0", likelihood, facts=facts) is False
    assert equivalent(2 * likelihood, likelihood, facts=facts, up_to_factor=mu)


@pytest.mark.parametrize(
    "text", [r"\prod_{i=1}^n (L_i)/r", r"\prod_{i=1}^n L_i r^n", r"1/\sum_{i=1}^n L_i \cdot r"]
)
def test_a_product_or_a_divisor_without_a_clear_end_has_two_readings(text):
    with pytest.raises(ValueError, match="where the"):
        equivalent(text, r * MEAN)


def test_a_symbol_that_a_fact_ties_to_the_variable_moves_with_it():
    p, q, r = sympy.symbols("p q r", positive=True)
    inside = {"p": sympy.Interval.open(0, 1)}
    for fact in (sympy.Eq(q, 1 - p), sympy.Eq(p + q, 1)):
        options = {"facts": [fact], "up_to_factor": p}
        kernels = ("3 p^2 q", "p q^2", "1")
        found = [equivalent(one, p**2 * (1 - p), inside, **options) for one in kernels]
        assert found == [True, False, False]
    with pytest.raises(TypeError, match="Name those too"):
        equivalent("p", p**2, facts=[sympy.Eq(p + q + r, 1)], up_to_factor=p)


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("P(U > 80) + P(V > 80) - P(U > 80, V > 80)", True),
        ("P(U > 80) + P(V > 80)", False),
        ("P(U > 80) + P(V > 80) - P(U > 80) P(V > 80)", False),
        ("P(U > 80) + P(V > 80) - P(U > 90, V > 80)", False),
    ],
)
def test_two_rare_events_can_meet(answer, is_right):
    facts = [sympy.Eq(E(U), 50), sympy.Eq(Var(U), 100)]
    assert equivalent(answer, P((U > 80) | (V > 80)), facts=facts, random=[U, V]) is is_right


def test_a_branch_for_small_vectors_is_reached():
    z = sympy.MatrixSymbol("z", 5, 1)
    shrunk = sympy.Max(0, 1 - 1 / sympy.Trace(z.T * z)) * z
    assert equivalent("(1 - 1/(z'z)) z", shrunk) is False


def test_a_result_that_the_facts_fix_is_not_given_away():
    terms, i, mu = sympy.IndexedBase("L"), sympy.Symbol("i", integer=True), sympy.Symbol("mu")
    facts = [sympy.Eq(Var(terms[i]), 1), sympy.Eq(E(terms[i]), mu)]
    with pytest.raises(Failure) as failure:
        assert_equivalent(
            "mu", Var(terms[1] - terms[2]), facts=facts, random=[terms], independent=[[terms]]
        )
    assert failure.value.giveaway


def test_a_square_is_not_solved_for_while_its_root_is_on_the_other_side():
    s, total = sympy.symbols("s T", positive=True)
    with pytest.raises(Failure, match="alone on one side"):
        assert_derivation(
            "3 s^2 = T\ns^2 = 3 s^4/T", sympy.Eq(3 / s, total / s**3), solved_for=s**2
        )
