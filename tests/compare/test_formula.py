import random

import pytest
import sympy
from sympy import Interval, Rational, oo

from grader import equivalent
from grader.compare.formula import compare

UNIT = Interval.open(0, 1)
POSITIVE = Interval.open(0, oo)
DOMAIN = {"p": UNIT, "q": UNIT, "a": POSITIVE, "b": POSITIVE, "n": sympy.Naturals}
x, y, p = sympy.symbols("x y p")


def read(text):
    return sympy.parse_expr(text, {name: sympy.Symbol(name) for name in "abnpqxyz"})


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("log(p) - log(1 - p)", "log(p / (1 - p))"),
        ("Max(x, 0) + log(1 + exp(-Abs(x)))", "log(1 + exp(x))"),
        ("(x + y + Abs(x - y)) / 2", "Max(x, y)"),
        ("Min(Abs(x), a) * (Abs(x) - Min(Abs(x), a) / 2)", "Piecewise((x**2 / 2, Abs(x) <= a), (a * Abs(x) - a**2 / 2, True))"),
        ("Max(-1, Min(1, x))", "Piecewise((-1, x < -1), (x, x < 1), (1, True))"),
        ("x * Heaviside(x)", "Max(0, x)"),
        ("-floor(-a / b)", "ceiling(a / b)"),
        ("floor(n / 2) + ceiling(n / 2)", "n"),
        ("Mod(n**2, 2)", "Mod(n, 2)"),
        ("cos(pi * n)", "(-1)**n"),
        ("gamma(n + 1)", "factorial(n)"),
        ("Sum(z, (z, 1, n))", "n * (n + 1) / 2"),
        ("1 - erfc(x / sqrt(2)) / 2", "(1 + erf(x / sqrt(2))) / 2"),
        ("(exp(I * x) + exp(-I * x)) / 2", "cos(x)"),
        ("0.5 * x", "x / 2"),
        ("0.30000000000000004 * x", "3 * x / 10"),
        ("0.3333333333333333 * p", "p / 3"),
        ("0.010000000000000009 * x", "x / 100"),
        ("(1 - 0.9995) * p", "p / 2000"),
        ("0.1 * p + 0.2 * p - 0.3 * p + q", "q"),
        ("exp(0.6931471805599453 * x)", "2**x"),
        ("0.3989422804014327 * exp(-0.5 * x**2)", "exp(-x**2 / 2) / sqrt(2 * pi)"),
        ("p >= 0.3333333333333333", "3 * p >= 1"),
        ("x > 1.4142135623730951", "x > sqrt(2)"),
        ("1 / (1 + exp(-x)) > 1 / 2", "x > 0"),
        ("1 / (1 + exp(-x)) < 1", "x**2 >= 0"),
        ("tanh(x) < 1", "x**2 >= 0"),
        ("cos(x) - 1 + x**2 / 2 > 0", "Ne(x, 0)"),
        ("x**3 - 3 * x**2 + 3 * x >= 1", "x >= 1"),
        ("a * (1 - p) < b * p", "p > a / (a + b)"),
        ("(x > -2) & (x < 2)", "x**2 < 4"),
        ("n > 2.5", "n >= 3"),
        ("Eq(x**4 - 4 * x**2 + 4, 0)", "Eq(x**2, 2)"),
        ("Eq(exp(y), a)", "Eq(y, log(a))"),
        ("log(x - 1000) + log(x - 1000)", "log((x - 1000)**2)"),
        ("sqrt(1 - x**2 - y**2 - z**2) * 2", "sqrt(4 - 4 * x**2 - 4 * y**2 - 4 * z**2)"),
        ("(x + 1)**6000", "(-x - 1)**6000"),
        ("sin(x)**2 + cos(x)**2 - 1", "0"),
    ],
)  # fmt: skip
def test_equal(answer, reference):
    assert equivalent(read(answer), read(reference), DOMAIN) is True
    assert equivalent(read(reference), read(answer), DOMAIN) is True


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        ("0.333 * p", "p / 3"),
        ("0.3333333333 * p", "p / 3"),
        ("3.14159 * x", "pi * x"),
        ("x + 10**-40", "x"),
        ("a / (a + b + 1e-15)", "a / (a + b)"),
        ("sqrt(x**2)", "x"),
        ("sqrt((x - 5000)**2)", "5000 - x"),
        ("atan(tan(x))", "x"),
        ("Min(x, 10**9)", "x"),
        ("Max(p, 1e-15)", "p"),
        ("Min(p, 1 - 1e-9)", "p"),
        ("Piecewise((0, Abs(x - 17.3) < 1e-7), (x, True))", "x"),
        ("Piecewise((0, Eq(x * y, 7)), (x, True))", "x"),
        ("Piecewise((p, p < 1 / 2))", "Min(p, 1 - p)"),
        ("Max(x**2 - 14.6 * x + 53.28999, 0)", "x**2 - 14.6 * x + 53.28999"),
        ("floor(a) + 1", "ceiling(a)"),
        ("floor(a / b**2) + 1", "ceiling(a / b**2)"),
        ("x > 1", "x >= 1"),
        ("x**2 > 2", "x**2 >= 2"),
        ("x > 1 + 1e-11", "x > 1"),
        ("(x > 0) & (y > 0)", "x * y > 0"),
        ("(x**2 + y**2 < 1e-8)", "(x**2 + y**2 < 1e-9)"),
        ("Piecewise((0, (x > 50) & (x < 51) & (y > 70) & (y < 71)), (x, True))", "x"),
        ("Eq(x**2, 2)", "Eq(x, sqrt(2))"),
        ("Eq(expand((x**2 - 3)**2 * (x - 1)), 0)", "Eq(x, 1)"),
        ("Eq(y, 2 * x + 1e-9)", "Eq(y, 2 * x)"),
        ("n > 3", "n >= 3"),
        ("n > 123456", "n > 123457"),
        ("x > 0", "x"),
        ("x + y", "x"),
        ("(x + 1)**6000", "(x + 1)**6001"),
    ],
)
def test_different(answer, reference):
    assert equivalent(read(answer), read(reference), DOMAIN) is False
    if "Piecewise((p" not in answer:
        assert equivalent(read(reference), read(answer), DOMAIN) is False


@pytest.mark.parametrize(
    ("answer", "reference"),
    [
        (sympy.log(x), sympy.log(-x)),
        (sympy.nan, sympy.nan),
        (sympy.Function("f")(x), x),
        (sympy.Pow(9, sympy.Pow(9, sympy.Pow(9, 9, evaluate=False), evaluate=False), evaluate=False), x),
        (sympy.Add(*(sympy.gamma(x + k) for k in range(3000)), evaluate=False) * sympy.log(-(x**2)), x),
    ],
    ids=["disjoint", "nan", "unknown", "tower", "huge"],
)  # fmt: skip
def test_undecided(answer, reference):
    assert equivalent(answer, reference) is None


def test_the_error_of_huge_floats_hides_no_wrong_answer():
    blur = 1.2345678901234567e30 * (sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1)
    assert equivalent(blur + x, x**2) is not True


@pytest.mark.parametrize(
    ("allowed", "equal"),
    [
        (sympy.Reals, False),
        (Interval(0, 1), False),
        (sympy.FiniteSet(0, 1), True),
        (sympy.Range(0, 2), True),
        (sympy.Range(0, 3), False),
        (sympy.Naturals0, False),
        (sympy.Union(sympy.FiniteSet(0, 1), Interval(1000, 1001)), False),
    ],
)
def test_the_domain_decides(allowed, equal):
    assert equivalent(x**2, x, {"x": allowed}) is equal


def test_symbols_match_by_name_and_only_the_references_assumptions_count():
    positive = sympy.Symbol("x", positive=True)
    assert equivalent(sympy.Abs(x), positive) is True
    assert equivalent(positive, sympy.Abs(x)) is False
    assert equivalent(sympy.Abs(x), positive, {"x": sympy.Reals}) is False


def test_ties_can_be_left_out():
    assert equivalent(p >= Rational(1, 3), 3 * p > 1, DOMAIN, ties=False) is True
    assert equivalent(p >= Rational(1, 3), 3 * p > 1, DOMAIN) is False
    assert equivalent(p >= 0.3334, 3 * p > 1, DOMAIN, ties=False) is False


def test_counterexamples_are_round_where_they_can_be():
    c_fp, c_fn = sympy.symbols("c_fp c_fn", positive=True)
    verdict = compare(c_fn / (c_fp + c_fn), c_fp / (c_fp + c_fn))
    assert verdict.point == (("c_fp", "1"), ("c_fn", "4"))
    assert (verdict.got, verdict.expected) == ("0.8", "0.2")
    assert compare(3 * p >= 1, 3 * p > 1, DOMAIN).point == (("p", "1/3"),)


def test_text_is_never_parsed():
    with pytest.raises(sympy.SympifyError):
        equivalent("x + 1", x + 1)


def random_expression(chance, depth=3):
    if depth == 0:
        return chance.choice([x, y, x, y, Rational(chance.randint(1, 9), chance.randint(1, 4))])
    left, right = (random_expression(chance, depth - 1) for _ in range(2))
    smooth = chance.choice([sympy.sin, sympy.cos, sympy.tanh, sympy.exp])
    return chance.choice(
        [
            left + right,
            left - 2 * right,
            left * right,
            left / (1 + right**2),
            (left + 1) ** 2,
            left + smooth(x - y / 2),
            left * sympy.log(2 + y**2),
            left + sympy.Abs(x - 2 * y),
            left * sympy.Max(x, y),
        ]
    )


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.slow
def test_an_expression_equals_its_other_forms_and_not_a_perturbed_one(seed):
    chance = random.Random(seed)
    expression = random_expression(chance, 2 + seed % 2)
    forms = [
        sympy.expand(expression),
        sympy.factor(expression),
        sympy.expand_trig(expression),
        expression.rewrite(sympy.exp),
        expression.rewrite(sympy.Max, sympy.Piecewise),
    ]
    for form in forms:
        assert equivalent(form, expression) is True, form
    nudge = Rational(1, 10 ** chance.randint(1, 11))
    for perturbed in (forms[0] + nudge * x, forms[1] + nudge, forms[2] + sympy.Max(y - 50, 0)):
        assert equivalent(perturbed, expression) is False, perturbed
