"""What students are told, and what they never are."""

import os
import re
from pathlib import Path

import pytest
from support import mistaken, right_but, submission, tiny_course, write

from grader.reports import ci, report

pytestmark = pytest.mark.slow

GOLDEN = Path(__file__).with_name("golden")
VIEWS = [report.text, report.html, ci.as_json, ci.junit, ci.github_summary, ci.gradescope]
VIEWS += [ci.prairielearn, ci.classroom50, lambda result: ci.github_log(result, Path())]


def named(result):
    return sorted(mistake.id for mistake in result.exercises[0].mistakes)


@pytest.mark.parametrize("suffix", ["txt", "html"])
def test_a_swapped_threshold_gets_its_feedback_word_for_word(mark, suffix):
    """After a change that is meant, run with UPDATE_GOLDEN=1 and read the difference."""
    result = mark(mistaken("swapped_costs"))
    text = report.text(result)
    if suffix == "html":
        text = re.search(r"(?s)<main>.*(?=<footer)", report.html(result))[0]
    path = GOLDEN / f"swapped_costs.{suffix}"
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")


def test_the_readme_shows_real_feedback():
    readme = (GOLDEN.parents[2] / "README.md").read_text("utf-8")
    shown = re.search(r"(?s)```text\n(.*?)```", readme)[1]
    assert shown in (GOLDEN / "swapped_costs.txt").read_text("utf-8")


def test_two_mistakes_are_both_named(mark):
    assert named(mark(mistaken("swapped_costs", "total_for_mean"))) == [
        "swapped_costs",
        "total_for_mean",
    ]


@pytest.mark.parametrize(
    "code",
    [
        "def threshold(c_fp, c_fn):\n    return 1 - 1 / (1 + c_fn / c_fp)",
        "def decide(eta, c_fp, c_fn):\n    return [p * c_fp >= (1 - p) * c_fn for p in eta]",
    ],
)
def test_a_mistake_is_named_however_it_is_written(mark, code):
    assert named(mark(right_but(code))) == ["swapped_costs"]


@pytest.mark.parametrize(
    "code",
    [
        "def threshold(c_fp, c_fn):\n    return c_fp / (c_fp + 2 * c_fn)",
        "def threshold(c_fp, c_fn):\n    return c_fp * c_fn / (c_fp + c_fn)",  # 0.8 on the example
        "def decide(eta, c_fp, c_fn):\n    return eta * 0",
    ],
)
def test_an_unknown_error_is_accused_of_nothing(mark, code):
    result = mark(right_but(code))
    assert result.score < 20
    assert named(result) == []
    assert result.exercises[0].unrecognised


def test_a_traceback_shows_the_students_own_lines_only(mark):
    code = "def helper(x):\n    return np.linalg.inv(x)\ndef decide(eta, c_fp, c_fn):\n    return helper(eta)"
    text = report.text(mark(right_but(code)))
    assert re.findall(r"(\S+), line \d+:  (.*)", text) == [
        ("threshold.py", "return helper(eta)"),
        ("threshold.py", "return np.linalg.inv(x)"),
    ]
    assert "The same error as above." in text


HIDDEN = """
# MARKER_CHECK
def secret(rng):
    return int(rng.integers(10**8, 10**9))

@pytest.mark.practice
def test_practice(student, reference, rng):
    x = secret(rng)
    assert_close(student.f(x), reference.f(x))

@pytest.mark.practice
def test_plain_assert(student, reference, rng):
    x = secret(rng)
    assert student.f(x) == reference.f(x), "MARKER_ASSERTION"

@pytest.mark.parametrize("x", [424242421], ids=["MARKER_ID"])
def test_fixed(student, reference, x, figure):
    figure("MARKER_FIGURE").level("x", x)
    require(student.f(x) == reference.f(x), f"MARKER_MESSAGE {x}")

@pytest.mark.practice
def test_formula(student, reference):
    x = sympy.Symbol("x")
    assert_equivalent(student.f(x), reference.f(x))

@pytest.mark.practice
def test_constant(student, reference):
    assert_close(student.f(1.0), reference.f(1.0))

@pytest.mark.practice
def test_choice(student):
    assert_choice(student.f("which"), "MARKER_OPTION")
"""
REFERENCE = (
    'def f(x):\n    return "MARKER_OPTION" if x == "which" else 7717 * x**2  # MARKER_REFERENCE\n'
)


@pytest.fixture(scope="module")
def marked_course(tmp_path_factory):
    root = tiny_course(
        tmp_path_factory.mktemp("leaks"),
        HIDDEN,
        REFERENCE,
        public="def test_public(student):\n    assert student.f(0) == 0\n",
    )
    return write(root, {"solutions/seed.txt": "MARKER_SEED"})


@pytest.mark.parametrize(
    "body",
    [
        "print(x); return 1",
        "raise ValueError(x)",
        "raise type(f'E{x}', (Exception,), {})",
        "return x",
        "return sympy.Symbol(str(x))",
        "return sympy.Function(f'g{x}')(1)",
        "return type(f'T{x}', (), {})()",
        "seen.append(x); print(seen); raise ValueError(seen)",
        "open('log', 'a').write(str(x)); raise ValueError(open('log').read())",
        "os._exit(x % 251 if isinstance(x, int) else 0)",
        "globals()[f'name{x}'] = 1; exec(compile('1/0', f'{os.path.dirname(__file__)}/{x}.py', 'exec'))",
    ],
)
def test_nothing_hidden_reaches_a_student(judge_of, marked_course, body):
    judge = judge_of(marked_course)
    inputs = [
        call.value // 7717
        for one in judge.known(judge.exercises[0]).baseline.outcomes[1:4]
        for call in one.exchanges
    ]
    secrets = [str(round(square**0.5)) for square in inputs]
    assert "424242421" in secrets
    result = judge.grade(
        submission({"double.py": f"import os, sympy\nseen = []\ndef f(x):\n    {body}\n"})
    )
    assert all(secret in report.staff_html(result) for secret in secrets)
    for view in VIEWS:
        shown = view(result)
        assert not [one for one in (*secrets, "MARKER", "7717*x", "7717 x") if one in shown]
    [constant] = [one for one in result.exercises[0].checks if one.name == "test_constant"]
    assert "7717" not in str(constant.evidence)


def test_a_practice_run_shows_its_call_or_says_that_it_passed(judge_of, marked_course):
    judge = judge_of(marked_course)
    seen = (
        judge.grade(submission({"double.py": "def f(x):\n    return 5\n"})).exercises[0].checks[1]
    )
    number = int(re.fullmatch(r"f\(x=(\d+)\)", seen.evidence.call)[1])
    assert (seen.evidence.got, seen.evidence.expected) == ("5", str(7717 * number**2))
    lucky = f"def f(x):\n    return {7717 * number**2}\n"
    seen = judge.grade(submission({"double.py": lucky})).exercises[0].checks[1]
    assert seen.status == "failed"
    assert "passes this check on the practice inputs" in seen.evidence.advice
