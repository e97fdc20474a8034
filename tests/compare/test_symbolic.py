"""Formulas and sets as a student returns them, through a real worker."""

import pytest
import sympy
from msgspec import msgpack
from support import submission, tiny_course

from grader.course.course import load_course
from grader.engine import Judge
from grader.feedback.disclosure import explained
from grader.judge.calls.workers import Workers
from grader.judge.marks.baseline import Baseline
from grader.judge.marks.marking import Marker
from grader.judge.work import Work
from grader.reports import report
from grader.wire.protocol import Packed, WireError
from grader.wire.values import Codec, Handle

SYMBOLS = """
from sympy import *
x = Symbol('x', real=True)
a, b, k = symbols('a b k', positive=True)
n = Symbol('n', integer=True, positive=True)
z = Symbol('z', complex=True)
u, v, i = symbols('u v i')
g, X = Function('g'), IndexedBase('X', positive=True)
"""
ARGUMENTS = "x, a, b, k, n, z, u, v, g, X"
REFERENCES = {
    "size": "Abs(x)",
    "share": "a / (a + b)",
    "log": "log(Abs(x))",
    "logs": "log(u * v)",
    "mixed": "u * log(x**2)",
    "complex": "z**2",
    "root": "1 + 2 * I",
    "outside": "Union(Interval.open(-oo, -a), Interval.open(a, oo))",
    "roots": "{a, -a}",
    "nothing": "EmptySet",
    "zeros": "ImageSet(Lambda(i, pi * i), Integers)",
    "harmonic": "harmonic(n)",
    "chain": "diff(g(x**2), x)",
    "mean": "Sum(log(X[i]), (i, 1, n)) / n",
    "basel": "pi**2 / 6",
    "rate": "1 / a",
    "equation": "Eq(a, b)",
    "inequality": "a < b",
    "primitive": "sin(x)**2, up_to_constant=x",
    "pair": "(a, b)",
    "column": "Matrix([a, b])",
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, launcher):
    checks = SYMBOLS + "".join(
        f"def test_{name}(student):\n    assert_equivalent(student.f({ARGUMENTS}), {reference})\n"
        for name, reference in REFERENCES.items()
    )
    course = load_course(tiny_course(tmp_path_factory.mktemp("symbolic"), "", public=checks))
    judge = Judge(course, course.exercises, launcher)

    def outcome(case, formula):
        head = "from sympy import *\nC, j, t = symbols('C j t')\n"
        work = submission({"double.py": f"{head}def f({ARGUMENTS}):\n    return {formula}\n"})
        [check] = [one for one in judge.checks["double"] if one.name == f"test_{case}"]
        with (
            launcher.staged(work) as stage,
            Workers(launcher, Work(course.exercises[0], work, stage)) as workers,
        ):
            [mark], blame = Marker("seed", Baseline()).mark([check], workers)
            result = explained(mark, None, workers.work, blame, False)
        details = report.details(result, judge.unmarked(course.exercises[0], "missing"))
        return result.status, " ".join(details.split())

    return outcome


@pytest.mark.parametrize(
    ("case", "formula"),
    [
        ("size", "x**2 / Abs(x)"),
        ("size", "Piecewise((x, x > 0), (-x, x < 0))"),
        ("share", "UnevaluatedExpr(a) / (a + b)"),
        ("logs", "log(u) + log(v)"),
        ("complex", "(re(z) + I * im(z))**2"),
        ("root", "1 + 2j"),
        ("outside", "Reals - Interval(-a, a)"),
        ("outside", "Complement(Reals, Interval.open(-a, a) + FiniteSet(a, -a), evaluate=False)"),
        ("roots", "{-a, sqrt(a**2 + 2 * a + 1) - 1}"),
        ("roots", "solveset(t**2 - a**2, t)"),
        ("roots", "solve(t**2 - a**2, t)"),
        ("nothing", "set()"),
        ("nothing", "solveset(t**2 + 1, t, Reals)"),
        ("zeros", "solveset(sin(t), t, Reals)"),
        ("harmonic", "digamma(n + 1) + EulerGamma"),
        ("harmonic", "Sum(1 / j, (j, 1, n))"),
        ("chain", "g(x**2).diff(x)"),
        ("chain", "Derivative(g(x**2), x)"),
        ("chain", "2 * x * Subs(Function('g')(t).diff(t), t, x**2)"),
        ("mean", "log(Product(X[j], (j, 1, n))) / n"),
        ("mean", "Sum(log(IndexedBase('X')[Idx('j')]) / n, (Idx('j'), 1, n))"),
        ("basel", "Sum(1 / j**2, (j, 1, oo))"),
        ("rate", "Integral(t * a * exp(-a * t), (t, 0, oo))"),
        ("rate", "(lambda d: Integral(exp(-a * d), (d, 0, oo)))(Dummy('a'))"),
        ("equation", "Eq(k * a, k * b)"),
        ("inequality", "a / k < b / k"),
        ("primitive", "-cos(2 * x) / 2"),
        ("primitive", "C - cos(x)**2"),
        ("pair", "Matrix([a, b])"),
        ("pair", "Matrix([[a, b]])"),
        ("column", "(a, b)"),
        ("column", "Matrix([a, b])"),
    ],
)
@pytest.mark.slow
def test_right_formulas_pass(outcome, case, formula):
    assert outcome(case, formula) == ("passed", "")


@pytest.mark.parametrize(
    ("case", "formula", "said"),
    [
        ("size", "Piecewise((x, x > 0), (zoo, True))", "it is undefined or infinite"),
        ("size", "x**2 / Max(x, 0)", "gives no real value"),
        ("share", "Piecewise((S.Half, Eq(a, b)), (zoo, True))", "it is undefined or infinite"),
        ("log", "log(x)", "gives no real value"),
        ("mixed", "2 * u * log(x)", "gives no real value"),
        ("complex", "Abs(z)**2", "At z = I it gives 1; the right value is -1."),
        ("root", "1 - 2j", "It gives 1 - 2*I"),
        ("outside", "Reals - Interval.open(-a, a)", "which does not belong"),
        ("outside", "Interval.open(a, oo)", "it lacks -"),
        ("outside", "Abs(x) > a", "where a set is needed"),
        ("roots", "{a}", "At a = 1 it lacks -1."),
        ("roots", "{'a', '-a'}", "where a set is needed"),
        ("rate", "Interval(0, a)", "It is not right."),
        ("harmonic", "LambertW(n)", "the right value is"),
        ("harmonic", "Sum(1 / j, (j, 1, n + 1))", "At n = 1 it gives 1.5; the right value is 1."),
        ("chain", "Subs(g(t).diff(t), t, x**2)", "For one choice of g, at x ="),
        ("chain", "Function('h')(x)", "It contains h, which has no place here."),
        ("mean", "log(Sum(X[j], (j, 1, n)) / n)", "For one choice of X, at n ="),
        ("rate", "Integral(exp(-a * t), (t, 1, oo))", "the right value is"),
        ("equation", "Eq(k * a, b)", "the right value is"),
        ("equation", "Eq(u * a, u * b)", "It contains u"),
        ("inequality", "(lambda c: c * a < c * b)(Symbol('c', positive=True))", "It contains c"),
        ("primitive", "sin(x)**2 + x", "by more than a constant"),
        ("primitive", "cos(x)**2 + C", "by more than a constant"),
        ("pair", "Matrix([b, a])", "Item [0] of your answer is not right."),
        ("pair", "Matrix([a, b, k])", "a list of 2 items"),
    ],
)
@pytest.mark.slow
def test_wrong_formulas_fail_and_say_why(outcome, case, formula, said):
    status, text = outcome(case, formula)
    assert status == "failed"
    assert said in text


@pytest.mark.parametrize(
    "formula",
    [
        "Sum(1 / j, (j, 1, oo))",
        "Sum(sin(j)**j, (j, 1, 10**30))",
        "Integral(sin(t) / t, (t, 0, oo))",
        "Derivative(exp(exp(x)), (x, 10**6))",
        "besselj(10**9, 10**9, evaluate=False)",
    ],
)
@pytest.mark.slow
def test_what_cannot_be_decided_goes_to_review(outcome, formula):
    assert outcome("basel", formula)[0] == "review"


@pytest.mark.parametrize("trusting", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "Interval.Lopen(0, x)",
        "Union(Interval(0, 1), FiniteSet(x, 5))",
        "Complement(Reals, FiniteSet(x), evaluate=False)",
        "Intersection(Integers, Interval(0, x))",
        "Range(1, 9, 2)",
        "ImageSet(Lambda(k, pi * k), Integers)",
        "Sum(IndexedBase('X')[k], (k, 1, n))",
        "Integral(f(x, y), (x, 0, 1), y)",
        "Derivative(f(x), (x, 2))",
        "rf(x, n) + zeta(3)",
    ],
)
def test_a_formula_crosses_as_what_it_is(text, trusting):
    formula = sympy.parse_expr(text)
    packed = Codec(Handle, trusting=True).pack(formula)
    crossed = Codec(Handle, trusting=trusting).unpack(packed)
    assert crossed == formula
    assert str(crossed) == str(formula)


X = ["formula", "Symbol", "x", ["dict"]]


@pytest.mark.parametrize(
    "tree",
    [
        ["formula", "Sum", X, ["tuple", X, "1 + 1", X]],
        ["formula", "Sum", X, ["tuple", X]],
        ["formula", "Union", ["set", "x"], ["formula", "Reals"]],
        ["formula", "Interval", X, X],
        ["formula", "Applied", ["formula", "Unknown", "f", ["dict"]], "x"],
        ["formula", "Applied", X, X],
        ["formula", "Indexed", X, X],
        ["formula", "IndexedBase", "x"],
    ],
)
def test_text_and_misshapen_parts_are_refused(tree):
    with pytest.raises(WireError):
        Codec(Handle, trusting=False).unpack(Packed(msgpack.encode(tree)))
