"""Right answers in the forms that students give them, and wrong ones that few values tell apart."""

import pytest
import sympy
from sympy import And, Eq

from grader import assert_derivation, assert_equivalent
from grader.compare import typed
from grader.compare.failure import Failure, Undecided

E, Var, P = sympy.symbols("E Var P", cls=sympy.Function)
X, Y, a, b, x, y, c = sympy.symbols("X Y a b x y c", real=True)
beta, sigma, p, t = sympy.symbols("beta sigma p t", positive=True)
n, k, j = sympy.symbols("n k j", integer=True, positive=True)
SCALED = {"random": [X], "in_terms_of": [a, Var(X)]}
PROOF = "Var(aX+b) = E[(aX+b-aE[X]-b)^2]\n= a^2 E[(X-E[X])^2]\n"
DICE = {"random": [X, Y], "independent": [[X, Y]], "domain": dict.fromkeys("XY", sympy.Range(1, 7))}
COUNT = {"random": [X], "domain": {"X": sympy.Naturals0}}
UP_TO_FIVE = sympy.Sum(P(Eq(X, j)), (j, 0, 5))
TEN = sympy.binomial(10, k) * p**k
TOTAL = sympy.Sum(sympy.IndexedBase("s")[j], (j, 1, 10))
COUNTS = {"domain": {"s": sympy.Naturals0}}
PHI, ANY = sympy.Function("Phi"), sympy.Wild("u")
SAMPLE = sympy.IndexedBase("W")
MEAN = {"random": [SAMPLE], "independent": [[SAMPLE]], "in_terms_of": [sigma, n]}
MEAN["facts"] = [Eq(Var(SAMPLE[j]), sigma**2)]
HALF = {"random": [X], "facts": [Eq(E(X), t / 2)], "in_terms_of": [t]}
INSIDE = And(-t <= (x - a) / sigma, (x - a) / sigma <= t)
ENDS = "x - t sigma <= a <= x + t sigma"
DENSITY = Eq(sympy.Integral(c * x**2, (x, 0, 2)), 1)


def status_of(check, *arguments, **options):
    try:
        check(*arguments, **options)
    except Undecided:
        return "review"
    except Failure:
        return "failed"
    return "passed"


@pytest.mark.parametrize(
    ("answer", "reference", "options", "status"),
    [
        ("n - k + beta", beta + n - k, {}, "passed"),
        ("(a + b x - y)^2", (y - a - b * x) ** 2, {}, "passed"),
        (sympy.expand((y - a - b * x) ** 2), (y - a - b * x) ** 2, {}, "passed"),
        (r"\frac{10!}{k!(10-k)!} p^k", TEN, {}, "passed"),
        (r"\log{\sigma}^2", sympy.log(sigma**2), {}, "review"),
        (r"(b) a^2\sigma^2", a**2 * sigma**2, {"names": [b]}, "review"),
        ("P(X=6) + P(Y=6)", P(Eq(X, 6) | Eq(Y, 6)), DICE, "failed"),
        ("P(X=6) + P(Y=6) - P(X=6)P(Y=6)", P(Eq(X, 6) | Eq(Y, 6)), DICE, "passed"),
        ("0", P(Eq(X, 5)) * P(Eq(Y, 6)), DICE, "failed"),
        ("P(X + Y = 10)", P(X + Y >= 10), DICE, "failed"),
        (r"\sum_{j=0}^{4} P(X=j)", UP_TO_FIVE, COUNT, "failed"),
        (r"\sum_{j=0}^{6} P(X=j)", UP_TO_FIVE, COUNT, "failed"),
        (P(X <= 5), UP_TO_FIVE, COUNT, "passed"),
        ("P(X>100)^3", 10 * P(X > 100) ** 3, {"random": [X]}, "failed"),
        ("10 P(X>100)", 1 - P(X <= 100) ** 10, {"random": [X]}, "failed"),
        ("a sqrt(Var(X))", sympy.sqrt(Var(a * X + b)), {"random": [X]}, "failed"),
        (r"\sum s_j \ge 25", TOTAL >= 18, COUNTS, "review"),
        (r"\sum s_j > 17", TOTAL >= 18, COUNTS, "passed"),
        (r"\Phi(-x)", 1 - PHI(x), {"facts": [Eq(PHI(-ANY), 1 - PHI(ANY))]}, "review"),
        ("0", sympy.Max(E(X) - 100, 0), {"random": [X]}, "review"),
    ],
)
def test_a_formula(answer, reference, options, status):
    assert status_of(assert_equivalent, answer, reference, **options) == status


@pytest.mark.parametrize(
    ("working", "start", "options", "status"),
    [
        (f"Var(aX+b) = a^2 Var(X)\n{PROOF}= a^2 Var(X)", Var(a * X + b), SCALED, "passed"),
        ("Var(aX+b) = a^2 Var(X)\n" * 2, Var(a * X + b), SCALED, "failed"),
        (PROOF + r"\boxed{Var(aX+b) = a^2 Var(X)}", Var(a * X + b), SCALED, "passed"),
        (f"[E[aX] = aE[X]]\n{PROOF}= a^2 Var(X)", Var(a * X + b), SCALED, "review"),
        (f"E[aX+b]\n= aE[X]+b\n{PROOF}= a^2 Var(X)", Var(a * X + b), SCALED, "review"),
        ("\\int_0^2 x^2 dx = 8/3\nc = 3/8", DENSITY, {"solved_for": c}, "review"),
        (
            r"n/p - t \overset{!}{=} 0 -> n/p = t \therefore p = n/t",
            Eq(n / p - t, 0),
            {"solved_for": p},
            "passed",
        ),
        (PROOF + r"\rightarrow a^2 Var(X)", Var(a * X + b), SCALED, "review"),
        (f"-t <= (x-a)/sigma <= t\n{ENDS}", INSIDE, {"solved_for": a}, "failed"),
        (f"|x-a|/sigma <= t\n{ENDS}", abs(x - a) / sigma <= t, {"solved_for": a}, "failed"),
        ("sqrt(p/t) <= 3\nt >= p/9", sympy.sqrt(p / t) <= 3, {"solved_for": t}, "failed"),
        ("Var(\\sum W_j/n)\n= sigma^2/n", Var(sympy.Sum(SAMPLE[j], (j, 1, n)) / n), MEAN, "failed"),
        ("= 2E[X] = t", E(2 * X), HALF, "passed"),
        ("384.16/t <= 1\nt >= 384.16", 19.6 / sympy.sqrt(t) <= 1, {"solved_for": t}, "passed"),
        ("x = 0.693/t", Eq(sympy.exp(-t * x), sympy.S.Half), {"solved_for": x}, "review"),
        ("7 = 30p\np = 0.23", Eq(7 / p, 30), {"solved_for": p}, "review"),
        ("7 = 30p\np = 0.33", Eq(7 / p, 30), {"solved_for": p}, "failed"),
        (
            "= d/dx(x^2) * t\n= 2x t",
            sympy.Derivative(x**2 * t, x),
            {"in_terms_of": [x, t]},
            "review",
        ),
        ("n/p = t ==> p = n/t", Eq(n / p - t, 0), {"solved_for": p}, "passed"),
        (r"n/p = t \quad p = n/t", Eq(n / p - t, 0), {"solved_for": p}, "review"),
    ],
)
def test_a_working(working, start, options, status):
    assert status_of(assert_derivation, working, start, **options) == status


def test_the_question_typed_back_is_undecided_though_it_has_been_read_already():
    vocabulary = typed.Vocabulary(sympy.Tuple(), {"a": a, "X": X}, has_chance=True)
    read = typed.formula("Var(aX)", vocabulary, is_statement=False)
    assert status_of(assert_equivalent, read, a**2 * Var(X), random=[X]) == "review"


def test_a_counterexample_that_is_the_result_is_kept_back():
    from sympy import stats

    with pytest.raises(Failure) as failure:
        assert_equivalent(sympy.S.Half, t / (p + t), facts=[Eq(t, 4 * p)])
    assert failure.value.giveaway
    for answer, right in ((3, stats.Variance(stats.Die("D"))), (Eq(a, 1), And(Eq(a, 2), Eq(b, 3)))):
        with pytest.raises(Failure) as failure:
            assert_equivalent(answer, right)
        assert failure.value.giveaway
    start = And(Eq(n * p, 6), Eq(n * p * (1 - p), sympy.Rational(21, 5)))
    with pytest.raises(Failure) as failure:
        assert_derivation("np = 6 and p = 0.7", start, solved_for=p)
    assert "20" not in str(failure.value)
