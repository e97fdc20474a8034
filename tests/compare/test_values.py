"""What a student may return, and what they are told, through a real worker."""

import pytest
from support import submission, tiny_course

from grader.course.course import load_course
from grader.engine import Judge
from grader.feedback.disclosure import explained
from grader.judge.calls.workers import Workers
from grader.judge.marks.baseline import Baseline
from grader.judge.marks.marking import Marker
from grader.judge.work import Work
from grader.reports import report

CASES = {
    "one": "assert_close(student.f(rng.random()), 1.0)",
    "sum": "v = rng.random(1000); assert_close(student.f(v), v.sum())",
    "pair": "assert_close(student.f(rng.random()), (1.0, 0.5))",
    "vector": "v = rng.random(3); assert_close(student.f(v), 2 * v)",
    "small": "assert_close(student.f(rng.random()), 1e-10)",
    "zero": "assert_close(student.f(rng.random()), 0.0, scale=1)",
    "big": "assert_close(student.f(rng.random()), 3**100)",
    "half": "assert_equivalent(student.f(x), x / 2)",
    "tenths": "assert_equivalent(student.f(x), 3 * x / 10)",
    "third": "assert_equivalent(student.f(x), x / 3)",
    "square": "assert_equivalent(student.f(x), x**2)",
    "rule": "assert_equivalent(student.f(x), x > 1, ties=False)",
    "choice": "assert_choice(student.f(0), ['a', 'c'])",
    "matching": "assert_choice(student.f(0), {'tree': 'b', 'line': 'a'})",
    "draws": "assert_distribution(student.f(rng), lambda t: min(max(t, 0), 1))",
    "fresh": "assert student.f(rng) != student.f(rng)",
    "mean": "assert_estimate(student.f(rng), 0.5, 0.003)",
    "callback": "assert_close(student.f(lambda t: t + 1)(rng.integers(1, 2)), 3)",
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, launcher):
    checks = "x = sympy.Symbol('x', positive=True)\n" + "".join(
        f"def test_{name}(student, rng):\n    {body}\n" for name, body in CASES.items()
    )
    course = load_course(tiny_course(tmp_path_factory.mktemp("values"), "", public=checks))
    judge = Judge(course, course.exercises, launcher)

    def outcome(case, body):
        head = "import math, numpy as np, sympy\nfrom fractions import Fraction\nfrom decimal import Decimal\n"
        code = body if body.startswith(("print", "if")) else f"return {body}"
        work = submission({"double.py": f"{head}def f(x):\n    {code}\n"})
        [check] = [one for one in judge.checks["double"] if one.name == f"test_{case}"]
        with (
            launcher.staged(work) as stage,
            Workers(launcher, Work(course.exercises[0], work, stage)) as workers,
        ):
            [mark], blame = Marker("seed", Baseline()).mark([check], workers)
            result = explained(mark, None, workers.work, blame, False)
        return result.status, " ".join(
            report.details(result, judge.unmarked(course.exercises[0], "missing")).split()
        )

    return outcome


@pytest.mark.parametrize(
    ("case", "body"),
    [
        ("one", "np.float64(1)"),
        ("one", "np.float32(1)"),
        ("one", "np.True_"),
        ("one", "np.array(1.0)"),
        ("one", "Fraction(1)"),
        ("one", "Decimal('1.0')"),
        ("one", "sympy.Integer(1)"),
        ("one", "sympy.sin(1) ** 2 + sympy.cos(1) ** 2"),
        ("pair", "[1, Fraction(1, 2)]"),
        ("pair", "np.array([1, 0.5])"),
        ("pair", "np.array([sympy.Integer(1), sympy.Rational(1, 2)])"),
        ("vector", "list(2 * x)"),
        ("vector", "x * sympy.Integer(2)"),
        ("sum", "sum(sorted(x))"),
        ("small", "1e-5 * 1e-5"),
        ("zero", "1e-17"),
        ("big", "3**100"),
        ("big", "sympy.Integer(3) ** 100"),
        ("half", "sympy.Symbol('x') / 2"),
        ("half", "abs(sympy.Symbol('x')) / 2"),
        ("half", "0.5 * x"),
        ("tenths", "0.1 * x + 0.2 * x"),
        ("third", "1 / 3 * x"),
        ("square", "sympy.Integral(2 * x, (x, 0, x))"),
        ("square", "sympy.Max(x, 0) * sympy.Piecewise((x, (x > 0) | (x < -1)), (0, True))"),
        ("rule", "x**2 >= 1"),
        ("choice", "{'C', 'a'}"),
        ("choice", "'a, c'"),
        ("choice", "'ca'"),
        ("matching", "{'Line': 'A', 'tree': ['b']}"),
        ("draws", "1 - x.random(5000)"),
        ("draws", "np.random.rand(5000)"),
        ("mean", "x.random(10_000).mean()"),
        ("fresh", "x.random()"),
        ("fresh", "x.spawn(1)[0].random()"),
        ("callback", "lambda t: x(x(t))"),
    ],
)
def test_right_values_pass(outcome, case, body):
    assert outcome(case, body) == ("passed", "")


@pytest.mark.parametrize(
    ("case", "body", "said"),
    [
        ("one", "math.nan", "NaN (not a number)"),
        ("one", "math.inf", "is infinite"),
        ("one", "sympy.zoo", "is infinite"),
        ("one", "'1'", "is text, where a number is needed"),
        ("one", "1 + 1j", "a complex number"),
        ("one", "10**400", "Returned: about 1.00000E+400 Expected: 1"),
        ("vector", "2 * x[:, None]", "has shape (3, 1), where shape (3,) is needed"),
        ("vector", "1.0", "has shape () (a single number), where shape (3,) is needed"),
        ("vector", "np.array([])", "has shape (0,), where shape (3,) is needed"),
        ("vector", "2 * x + [0, 0, 1]", "differs in 1 of 3 places. The first is [2]"),
        ("vector", "(2 * v for v in x)", "an object of type <generator>"),
        ("pair", "(0.5, 1)", "Item [0] of your answer is 0.5"),
        ("small", "0", "Returned: 0 Expected: 1e-10"),
        ("zero", "1e-3", "Returned: 0.001 Expected: 0"),
        ("big", "3**100 + 1", "Expected: 515377520732011331036461129765621272702107522001"),
        ("one", "print(1)", "printed something but returned None"),
        ("one", "", "needs a `return` statement"),
        ("half", "'x / 3'", "the right value is"),
        ("third", "0.333 * x", "At x = 3 it gives 0.999; the right value is 1."),
        ("half", "x / sympy.Symbol('k')", "It contains k, which has no place here."),
        ("half", "x / 0", "undefined or infinite"),
        ("half", "x + sympy.oo", "it gives +infinity"),
        ("square", "x ^ x + 1", "`^` is not a power"),
        ("square", "(x + 1) ** 6000", "the right value is"),
        (
            "square",
            "sympy.Pow(9, sympy.Pow(9, 9**9, evaluate=False), evaluate=False)",
            "astronomically",
        ),
        ("square", "x ** x ** x ** x ** x ** x ** x", "the right value is"),
        ("half", "sympy.log(-1 - x)", "it gives no real value; the right value is"),
        ("half", "sympy.Piecewise((x / 2, x < 3), (sympy.nan, True))", "gives no real value"),
        ("one", "sympy.log(-2)", "a complex number"),
        ("half", "sympy.solve(sympy.cos(x) - x)", "NotImplementedError: multiple generators"),
        ("rule", "x < 1", "it gives"),
        ("choice", "['a', 'b', 'c', 'd']", "choice"),
        ("choice", "[]", "choice"),
        ("choice", "'a'", "choice"),
        ("matching", "{'line': 'b', 'tree': 'a'}", "choice"),
        ("draws", "x.random(5000) ** 1.3", "has the wrong distribution"),
        ("draws", "[0.5]", "has only 1 values"),
        ("mean", "0.55", "chance alone keeps it between 0.479 and 0.521"),
    ],
)
def test_wrong_values_fail_and_say_why(outcome, case, body, said):
    status, text = outcome(case, body)
    assert status in ("failed", "error")
    assert said in text


@pytest.mark.parametrize(
    ("case", "body", "advice"),
    [
        ("square", "x ^ 2", "Write `p**2`"),
        ("vector", "x ^ 2", "Write `p**2`"),
        ("square", "math.log(x)", "`sympy.log(x)`"),
        ("square", "np.log(x)", "`sympy.log(x)`"),
        ("square", "if x > 1: return 1", "sympy.Piecewise"),
        ("square", "min(x, 1)", "`sympy.Min(a, b)`"),
        ("vector", "if x > 0: return 1", "np.where"),
        ("vector", "math.log(x)", "`np.log(x)`"),
        ("square", "x(1 - x)", "To multiply write"),
    ],
)
def test_beginners_errors_are_explained(outcome, case, body, advice):
    status, text = outcome(case, body)
    assert status != "passed"
    assert advice in text
    assert "site-packages" not in text


def test_an_unlisted_function_goes_to_review(outcome):
    assert outcome("half", "sympy.mathieus(1, 1, x)")[0] == "review"
