import random

import pytest
import sympy
from sympy import Interval, Rational, oo

from grader import assert_derivation, equivalent
from grader.compare.formula import compare
from grader.compare.formula.ranges import domains_of

UNIT = Interval.open(0, 1)
POSITIVE = Interval.open(0, oo)
DOMAIN = {"p": UNIT, "q": UNIT, "a": POSITIVE, "b": POSITIVE, "n": sympy.Naturals}
x, y, p = sympy.symbols("x y p")


NAMES = {name: sympy.Symbol(name) for name in "abjkmnpqtxyzC"} | {
    "r": sympy.Symbol("r", real=True),
    "i": sympy.Symbol("i", integer=True),
    "w": sympy.Symbol("w", complex=True),
    "f": sympy.Function("f"),
    "g": sympy.Function("g"),
    "h": sympy.Function("h", positive=True),
    "X": sympy.IndexedBase("X"),
    "Y": sympy.IndexedBase("Y", positive=True),
}


def read(text):
    return sympy.parse_expr(text, dict(NAMES))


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
        (sympy.mathieus(1, 1, x), x),
        (sympy.Pow(9, sympy.Pow(9, sympy.Pow(9, 9, evaluate=False), evaluate=False), evaluate=False), x),
        (sympy.Add(*(sympy.gamma(x + k) for k in range(3000)), evaluate=False) * sympy.log(-(x**2)), x),
    ],
    ids=["disjoint", "nan", "unlisted", "tower", "huge"],
)  # fmt: skip
@pytest.mark.slow
def test_undecided(answer, reference):
    assert equivalent(answer, reference) is None


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("Piecewise((x, x > 0), (zoo, True))", "Abs(x)", False),
        ("Piecewise((x, x > 0), (nan, True))", "Abs(x)", False),
        ("Piecewise((x, x > 0), (I, True))", "Abs(x)", False),
        ("Piecewise((x, x > 0), (oo * x, True))", "Abs(x)", False),
        ("Piecewise((x, x > 0), (log(x), True))", "Abs(x)", False),
        ("Piecewise((x, x > 0), (gamma(floor(x)), True))", "Abs(x)", False),
        ("Piecewise((x, x > 0), (Sum(1 / k, (k, 1, oo)), True))", "Abs(x)", None),
        ("Piecewise((1 / 2, Eq(a, b)), (zoo, True))", "a / (a + b)", False),
        ("Piecewise((zoo, Abs(x - 17.3) < 1e-5), (x, True))", "x", False),
        ("Piecewise((x, x < 10**6))", "x", False),
        ("Piecewise((i, i > 0), (zoo, True))", "Abs(i)", False),
        ("2 * x**2 / (x + Abs(x))", "Abs(x)", False),
        ("x**2 / Max(x, 0)", "Abs(x)", False),
        ("x * Max(50 - x, 0) / Max(100 - 2 * x, 0)", "x / 2", False),
        ("x / Heaviside(x)", "Abs(x)", False),
        ("i**2 / Max(i, 0)", "Abs(i)", False),
        ("log(Max(x, 0))", "log(Abs(x))", False),
        ("log(r)", "log(Abs(r))", False),
        ("2 * log(a - 1)", "log((a - 1)**2)", False),
        ("x * tan(pi / 4 * (2 - Heaviside(x)))", "Abs(x)", False),
        ("zoo", "1", False),
        ("log(x) + log(y)", "log(x * y)", True),
        ("(x**2 - 1) / (x - 1)", "x + 1", True),
        ("(x**2 - y**2) / (x - y)", "x + y", True),
        ("(n**2 - 1) / (n - 1)", "n + 1", True),
        ("expand(n * (n - 1) * (n - 2) * (n - 3)) / ((n - 1) * (n - 2) * (n - 3))", "n", True),
        ("Piecewise((x, x > 0), (-x, x < 0))", "Abs(x)", True),
        ("Piecewise((zoo, Eq(a, b)), (a, True))", "a", True),
        ("Piecewise((zoo, Eq(n, 2)), (n, True))", "n", True),
        ("1 / (1 - 1 / (1 + exp(-x)))", "1 + exp(x)", True),
        ("asin(a / sqrt(1 + a**2))", "atan(a)", True),
        ("factorial(n) / (factorial(i) * factorial(n - i))", "binomial(n, i)", True),
    ],
)  # fmt: skip
def test_an_answer_may_lack_a_value_at_points_but_not_on_a_region(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("Abs(w)**2", "w**2", False),
        ("conjugate(w)", "w", False),
        ("re(w)", "w", False),
        ("log(exp(w), evaluate=False)", "w", False),
        ("w * conjugate(w)", "Abs(w)**2", True),
        ("re(w) + I * im(w)", "w", True),
        ("w / Abs(w)", "sign(w)", True),
        ("cos(w) + I * sin(w)", "exp(I * w)", True),
        ("cos(x)", "exp(I * x)", False),
        ("Eq(w**3, 1)", "Eq(w, 1)", False),
        ("Eq((w - 1) * (w**2 + w + 1), 0)", "Eq(w**3, 1)", True),
        ("Abs(w)**2 < 1", "Abs(w) < 1", True),
        ("Abs(re(w)) < 1", "Abs(w) < 1", False),
    ],
)  # fmt: skip
def test_complex_numbers(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("Interval(0, 1)", "Interval.Ropen(0, 1)", False),
        ("Interval(0, 0.1 + 0.2)", "Interval(0, Rational(3, 10))", True),
        ("Interval(0, 0.333)", "Interval(0, Rational(1, 3))", False),
        ("Interval(x - a / sqrt(n), x + a / sqrt(n))", "Interval((x * sqrt(n) - a) / sqrt(n), x + sqrt(a**2 / n))", True),
        ("Interval(x - a / n, x + a / n)", "Interval(x - a / sqrt(n), x + a / sqrt(n))", False),
        ("Union(Interval.open(-oo, -a), Interval.open(a, oo))", "Complement(Reals, Interval(-a, a), evaluate=False)", True),
        ("Union(Interval(-oo, -a), Interval.open(a, oo))", "Complement(Reals, Interval(-a, a), evaluate=False)", False),
        ("Intersection(Interval(0, a), Interval(0, b), evaluate=False)", "Interval(0, Min(a, b))", True),
        ("Union(Interval(0, a), Interval(0, b), evaluate=False)", "Interval(0, Min(a, b))", False),
        ("Complement(Reals, {x}, evaluate=False)", "Reals", False),
        ("Intersection(Interval(-oo, -a), Interval(a, oo), evaluate=False)", "EmptySet", True),
        ("{(x + 1)**2, -x}", "FiniteSet(-x, x**2 + 2 * x + 1)", True),
        ("{x, -x}", "{Abs(x), -Abs(x)}", True),
        ("{x}", "{x, -x}", False),
        ("{(1, 0.5), (2, x)}", "{(2, x), (1, S.Half)}", True),
        ("{(0.5, 1)}", "{(S.Half, 2)}", False),
        ("{I, -I}", "{exp(I * pi / 2), sqrt(-1)**3}", True),
        ("{0, 1}", "Interval(0, 1)", False),
        ("{0, 1, 2}", "Range(3)", True),
        ("Range(1, 1000)", "Naturals", False),
        ("Naturals", "Naturals0", False),
        ("Integers", "Reals", False),
        ("Complexes", "Reals", False),
        ("Intersection(Integers, Interval(1, oo), evaluate=False)", "Naturals", True),
        ("solveset(sin(x), x, Reals)", "ImageSet(Lambda(k, k * pi), Integers)", True),
        ("solveset(sin(x), x, Reals)", "ImageSet(Lambda(k, 2 * k * pi), Integers)", False),
        ("Contains(x, Interval(0, a))", "(x >= 0) & (x <= a)", True),
        ("x > 0", "Interval.open(0, oo)", False),
    ],
)  # fmt: skip
def test_sets(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("rf(a, n)", "gamma(a + n) / gamma(a)", True),
        ("ff(a, n)", "rf(a, n)", False),
        ("harmonic(n)", "digamma(n + 1) + EulerGamma", True),
        ("harmonic(n, 2)", "pi**2 / 6 - trigamma(n + 1)", True),
        ("harmonic(n)", "log(n) + EulerGamma", False),
        ("polygamma(2, a)", "-2 * zeta(3, a)", True),
        ("zeta(a + 1) * (1 - 2**-a)", "dirichlet_eta(a + 1)", True),
        ("zeta(a + 1)", "zeta(a + 2)", False),
        ("besselj(0, x) + besselj(2, x)", "2 * besselj(1, x) / x", True),
        ("besseli(0, x)", "besselj(0, x)", False),
        ("besselk(2, a) - besselk(0, a)", "2 * besselk(1, a) / a", True),
        ("bessely(0, a) + bessely(2, a)", "2 * bessely(1, a) / a", True),
        ("jn(1, x)", "sin(x) / x**2 - cos(x) / x", True),
        ("LambertW(a) * exp(LambertW(a))", "a", True),
        ("lowergamma(a, b) + uppergamma(a, b)", "gamma(a)", True),
        ("lowergamma(a, b)", "uppergamma(a, b)", False),
        ("betainc_regularized(a, 1, 0, p)", "p**a", True),
        ("erfi(x)", "erf(x)", False),
        ("erfcinv(p)", "erfinv(1 - p, evaluate=False)", True),
        ("-Ei(-a)", "expint(1, a)", True),
        ("li(a + 1)", "Ei(log(a + 1))", True),
        ("factorial2(2 * n - 1)", "factorial(2 * n) / (2**n * factorial(n))", True),
        ("catalan(n)", "binomial(2 * n, n) - binomial(2 * n, n + 1)", True),
        ("fibonacci(n - 1) + fibonacci(n + 1)", "lucas(n)", True),
        ("subfactorial(n)", "floor(factorial(n) / E + S.Half)", True),
        ("cbrt(a**3 + 3 * a**2 + 3 * a + 1)", "a + 1", True),
        ("real_root(x**3, 3)", "x", True),
        ("frac(x) + floor(x)", "x", True),
    ],
)  # fmt: skip
def test_special_functions(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("f(x)", "x", False),
        ("f(x)", "g(x)", False),
        ("f(x)", "f(-x)", False),
        ("Abs(f(x))", "f(x)", False),
        ("Abs(h(x) + 1)", "h(x) + 1", True),
        ("f(x, y)", "f(y, x)", False),
        ("Max(f(x), -50)", "f(x)", False),
        ("Function('sin')(x)", "sin(x)", False),
        ("f((x + 1)**2)", "f(x**2 + 2 * x + 1)", True),
        ("Derivative(f(x) * g(x), x)", "diff(f(x) * g(x), x)", True),
        ("diff(f(x), x) * diff(g(x), x)", "diff(f(x) * g(x), x)", False),
        ("Derivative(f(x**2), x, 2)", "diff(f(x**2), x, 2)", True),
        ("Subs(Derivative(f(t), t), t, x**2)", "diff(f(x**2), x)", False),
        ("Derivative(f(g(x)), x)", "diff(f(g(x)), x)", True),
        ("Derivative(f(x, y), x, y)", "Derivative(f(x, y), y, x)", True),
        ("Derivative(f(x, y), x)", "Derivative(f(x, y), y)", False),
        ("Derivative(Abs(x), x)", "Piecewise((1, x >= 0), (-1, True))", True),
        ("Derivative(x**3 / 3.0, x)", "x**2", True),
        ("Derivative(besselj(0, x), x)", "-besselj(1, x)", True),
        ("Derivative(x + y, x, 2)", "0", True),
        ("Eq(Derivative(f(x), x) - a * f(x), 0)", "Eq(Derivative(f(x), x), a * f(x))", True),
        ("Eq(Derivative(f(x), x), -a * f(x))", "Eq(Derivative(f(x), x), a * f(x))", False),
        ("Sum(X[k]**2, (k, 1, m)) - Sum(X[k], (k, 1, m))**2 / m", "Sum((X[k] - Sum(X[j], (j, 1, m)) / m)**2, (k, 1, m))", True),
        ("Sum(X[k + 1], (k, 0, m - 1))", "Sum(X[j], (j, 1, m))", True),
        ("Sum(X[k], (k, 0, m - 1))", "Sum(X[k], (k, 1, m))", False),
        ("Sum(X[k], (k, 1, 99))", "Sum(X[k], (k, 1, 100))", False),
        ("Sum(Abs(X[k]), (k, 1, m))", "Abs(Sum(X[k], (k, 1, m)))", False),
        ("Sum(log(Y[k]), (k, 1, m))", "log(Product(Y[k], (k, 1, m)))", True),
        ("Sum(log(X[k]), (k, 1, m))", "log(Product(X[k], (k, 1, m)))", True),
        ("Sum(X[j] * X[k], (j, 1, m), (k, 1, m))", "Sum(X[k], (k, 1, m))**2", True),
        ("Derivative(Sum((X[k] - x)**2, (k, 1, m)), x)", "2 * m * x - 2 * Sum(X[k], (k, 1, m))", True),
        ("Integral(Derivative(f(t), t), (t, 0, x))", "f(x) - f(0)", True),
        ("Derivative(Integral(f(t), (t, 0, x)), x)", "f(x)", True),
        ("Integral((t + 1) * f(t), (t, -oo, oo))", "Integral(t * f(t), (t, -oo, oo)) + Integral(f(t), (t, -oo, oo))", True),
        ("Integral(t**2 * f(t), (t, -oo, oo))", "Integral(t * f(t), (t, -oo, oo))", False),
    ],
)  # fmt: skip
@pytest.mark.slow
def test_unknown_functions_and_sequences(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("Sum(k, (k, 1, m))", "m * (m + 1) / 2", True),
        ("Sum(k, (k, 1, m - 1))", "m * (m + 1) / 2", False),
        ("Sum(k * x, (k, 1, 1000))", "500500 * x", True),
        ("Sum(binomial(i, k), (k, 0, i))", "2**i", True),
        ("Sum(k * binomial(n, k) * p**k * (1 - p)**(n - k), (k, 0, n))", "n * p", True),
        ("Sum(1, (j, 1, k), (k, 1, n))", "n * (n + 1) / 2", True),
        ("Sum(1 / k, (k, 1, n))", "harmonic(n)", True),
        ("Sum(1 / k, (k, 0, n))", "harmonic(n)", False),
        ("Product(k, (k, 1, n))", "factorial(n)", True),
        ("Sum(1 / k**2, (k, 1, oo))", "pi**2 / 6", True),
        ("Sum(1 / k**2, (k, 2, oo))", "pi**2 / 6", False),
        ("Sum((-1)**(k + 1) / k, (k, 1, oo))", "log(2)", True),
        ("Sum(k * p * (1 - p)**(k - 1), (k, 1, oo))", "1 / p", True),
        ("Sum(p**k, (k, 1, oo))", "1 / (1 - p)", False),
        ("Sum(x**k, (k, 0, oo))", "1 / (1 - x)", True),
        ("Sum(a**k, (k, 0, oo))", "1 / (1 - a)", False),
        ("Sum(k**2 * exp(-a) * a**k / factorial(k), (k, 0, oo))", "a + a**2", True),
        ("Sum((-1)**k * x**(2 * k) / factorial(2 * k), (k, 0, oo))", "cos(x)", True),
        ("Sum(1 / k**(a + 1), (k, 1, oo))", "zeta(a + 1)", True),
        ("Sum(p**Abs(k), (k, -oo, oo))", "(1 + p) / (1 - p)", True),
        ("Product(1 - 1 / k**2, (k, 2, oo))", "S.Half", True),
        ("Sum(1 / sqrt(k), (k, 1, oo))", "zeta(S.Half)", None),
        ("Sum((-1)**k, (k, 0, oo))", "S.Half", None),
        ("Sum(k, (k, 1, 10**12))", "1", None),
    ],
)  # fmt: skip
@pytest.mark.slow
def test_sums_and_products(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "equal"),
    [
        ("Integral(t**2, (t, 0, x))", "x**3 / 3", True),
        ("Integral(t**2, (t, x, 0))", "x**3 / 3", False),
        ("Integral(t**2, (t, 0, x)) * (1 + 1e-8)", "x**3 / 3", False),
        ("Integral(t * a * exp(-a * t), (t, 0, oo))", "1 / a", True),
        ("Integral(exp(-x * t), (t, 0, oo))", "1 / x", True),
        ("Integral(exp((1 - a) * t), (t, 0, oo))", "1 / (a - 1)", False),
        ("Integral(t**(a - 1) * exp(-t), (t, 0, oo))", "gamma(a)", True),
        ("Integral(t**(a - 1) * (1 - t)**(b - 1), (t, 0, 1))", "beta(a, b)", True),
        ("Integral(t**2 * exp(-(t - x)**2 / (2 * a**2)), (t, -oo, oo)) / (a * sqrt(2 * pi))", "x**2 + a**2", True),
        ("Integral(exp(-t**2 / 2), (t, -oo, x)) / sqrt(2 * pi)", "(1 + erf(x / sqrt(2))) / 2", True),
        ("Integral(exp(-t**2 / 2), (t, x, oo)) / sqrt(2 * pi)", "(1 + erf(x / sqrt(2))) / 2", False),
        ("Integral(1 / (1 + t**2), (t, -oo, oo))", "pi", True),
        ("Integral(log(t), (t, 0, 1))", "-1", True),
        ("Integral(sin(t) / t, (t, 0, x))", "Si(x)", True),
        ("Integral(Abs(t - p), (t, 0, 1))", "(p**2 + (1 - p)**2) / 2", True),
        ("Integral(Piecewise((1 / a, (t > 0) & (t < a)), (0, True)) * t, (t, -oo, oo))", "a / 2", True),
        ("Integral(t * y, (t, 0, y), (y, 0, x))", "x**4 / 8", True),
        ("Integral(t * y * exp(-t - y), (t, 0, oo), (y, 0, 1))", "1 - 2 / E", True),
        ("Integral(t / (b - a), (t, a, b))", "(a + b) / 2", True),
        ("Integral(2 * x, x)", "x**2", True),
        ("Integral(2 * x, x)", "x**3", False),
        ("Integral(2 * x, x)", "x**2 + 1", None),
        ("Integral(1 / t, (t, -1, 1))", "0", None),
        ("Integral(1 / t, (t, 1, oo))", "1", None),
    ],
)  # fmt: skip
@pytest.mark.slow
def test_integrals(answer, reference, equal):
    assert equivalent(read(answer), read(reference), DOMAIN) is equal


@pytest.mark.parametrize(
    ("answer", "reference", "variables", "equal"),
    [
        ("sin(x)**2", "-cos(x)**2", True, True),
        ("sin(x)**2", "-cos(x)**2", False, False),
        ("x**2 + C", "x**2", True, True),
        ("x**2 + x", "x**2", True, False),
        ("x**2 + C * x", "x**2", x, False),
        ("x**2 + sign(x)", "x**2", x, False),
        ("2 * x**2", "x**2", x, False),
        ("log(3 * a)", "log(a)", "a", True),
        ("x * y + y", "x * y", "x", True),
        ("x * y + y", "x * y", True, False),
        ("x * y + y", "x * y", [x, "y"], False),
        ("x * y + a", "x * y", (x, y), True),
        ("x**3", "x**2", "misspelt", False),
        ("log(r) + C", "log(Abs(r))", True, False),
        ("Integral(exp(x), x)", "exp(x)", True, True),
        ("log(binomial(n, 2) + 1) + n * log(p)", "n * log(p)", p, True),
    ],
)
def test_up_to_a_constant(answer, reference, variables, equal):
    assert equivalent(read(answer), read(reference), DOMAIN, up_to_constant=variables) is equal


def test_a_domain_may_be_complex_and_may_hold_a_sequence():
    assert equivalent(sympy.Abs(x) ** 2, x**2) is True
    assert equivalent(sympy.Abs(x) ** 2, x**2, {"x": sympy.S.Complexes}) is False
    assert equivalent(0.5 + 2j, (1 + 4 * sympy.I) / 2) is True
    squares, terms = read("Sum(X[k]**2, (k, 1, m))"), read("Sum(X[k], (k, 1, m))")
    assert equivalent(squares, terms, {"X": sympy.FiniteSet(0, 1)}) is True
    assert equivalent(squares, terms, {"X": UNIT}) is False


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
    assert equivalent(Interval(0, p), Interval.open(0, p), DOMAIN, ties=False) is True
    assert equivalent(p >= 0.3334, 3 * p > 1, DOMAIN, ties=False) is False


def test_counterexamples_are_round_where_they_can_be():
    c_fp, c_fn = sympy.symbols("c_fp c_fn", positive=True)
    verdict = compare(c_fn / (c_fp + c_fn), c_fp / (c_fp + c_fn))
    assert verdict.point == (("c_fp", "1"), ("c_fn", "4"))
    assert (verdict.got, verdict.expected) == ("0.8", "0.2")
    assert compare(3 * p >= 1, 3 * p > 1, DOMAIN).point == (("p", "1/3"),)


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


def test_a_derivation_on_the_same_domain_changes_no_later_verdict():
    domain = {"p": Interval.open(0, 7)}  # which no other test has used
    assert_derivation([2 * p > 2, p > 1], 4 * p > 4, domain=domain, solved_for=p, steps=0)
    domains_of(p, p, {"p": Interval.open(0, 9)})
    for end in (7, 9):
        assert equivalent(sympy.Min(p, end - 1e-9), p, {"p": Interval.open(0, end)}) is False
