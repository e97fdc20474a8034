"""Making a course, and proving it."""

import subprocess
import sys

import pytest
from support import ROOT, grader, tiny_course, write

from grader.authoring.mutate import mutants
from grader.authoring.verify import idle_bans
from grader.course.course import load_course

pytestmark = pytest.mark.slow

SOLUTION = "solutions/01_basics/spread"


@pytest.fixture
def course(tmp_path):
    grader("new", "course", tmp_path / "course")
    grader("new", "exercise", "spread", "--course", tmp_path / "course")
    return tmp_path / "course"


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_a_new_exercise_verifies_at_once_and_runs_under_plain_pytest(course):
    assert "(100.0%)" in grader("verify", "--mutate", "--course", course).stdout
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=course, capture_output=True, text=True
    )
    assert "1 failed, 2 passed" in run.stdout  # the public check meets the stub


def test_a_copied_course_has_a_seed_of_its_own(tmp_path):
    for name in "ab":
        grader("new", "course", tmp_path / name, "--from", "threshold")
    assert (
        len(
            {
                (root / "solutions/seed.txt").read_text()
                for root in (ROOT, tmp_path / "a", tmp_path / "b")
            }
        )
        == 3
    )
    assert "✓ threshold" in grader("verify", "--seeds", 2, "--course", tmp_path / "a").stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "blamed", "said"),
    [
        (f"{SOLUTION}/reference.py", "- 1)", "- 2)", "reference.py", "does not pass test_example"),
        (f"{SOLUTION}/reference.py", "(sigma, n)", "(sigma, n=1)", "reference.py", "Make them agree"),
        ("exercises/01_basics/spread.py", "raise NotImplementedError", "return 7", "spread.py", "stub is not blank"),
        (f"{SOLUTION}/alternatives/with_numpy.py", "ddof=1", "ddof=0", "with_numpy.py", "does not pass"),
        (f"{SOLUTION}/mistakes/divided_by_n.py", "np.mean((x - x.mean()) ** 2)", "x.var(ddof=1)", "divided_by_n.py", "gets full marks"),
        (f"{SOLUTION}/mistakes/divided_by_n.py", "np.mean((x - x.mean()) ** 2)", "__import__('os')._exit(0)", "divided_by_n.py", "diagnosed as nothing"),
        (f"{SOLUTION}/test_spread_hidden.py", "reference.sample_variance(x))", "reference.sample_variance(x), rtol=1e3)", "test_spread_hidden.py:", "returning the public figures"),
        (f"{SOLUTION}/test_spread_hidden.py", "rng.normal", "__import__('numpy').random.normal", "test_spread_hidden.py:", "other inputs on each run"),
        (f"{SOLUTION}/test_spread_hidden.py", "points(4)", "points(0)", "spread", "uses `variance_of_mean`"),
        (f"{SOLUTION}/test_spread_hidden.py", "assert_close(student.sample_variance(x), reference.sample_variance(x))", "y = x.copy(); student.sample_variance(x); assert_close(x, y)", "test_spread_hidden.py:", "use assert_unchanged"),
        (f"{SOLUTION}/test_spread_hidden.py", "rng.normal(10, 3, size)", "__import__('numpy').arange(size * 1.0)", "test_spread_hidden.py:", "the same on every seed"),
        ("exercises/01_basics/hints/spread.md", "## sample_variance", "## variance", "spread.md", "which the stub lacks"),
        ("exercises/course.toml", "order = []", '[exercises.spread]\nforbid = ["numpy.var"]', "with_numpy.py", "which this exercise forbids"),
    ],
)  # fmt: skip
def test_verify_names_the_file_and_the_fault(course, file, old, new, blamed, said):
    edit(course / file, old, new)
    output = " ".join(grader("verify", "--seeds", 2, "--course", course, code=1).stdout.split())
    assert blamed in output
    assert said in output


@pytest.mark.parametrize("given", ["sympy.Matrix([[k, m]])", "k + m"])
def test_symbols_are_no_fixed_inputs_for_a_practice_run(tmp_path, given):
    check = f"""
        @pytest.mark.practice
        def test_it(student, reference):
            k, m = sympy.symbols("k m")
            assert_equivalent(student.f({given}), reference.f({given}))
    """
    public = "def test_three(student):\n    assert student.f(3) == 6"
    grader("verify", "--seeds", 2, "--course", tiny_course(tmp_path, check, public=public))


def test_mutation_lists_what_no_check_notices(course):
    edit(
        course / SOLUTION / "test_spread_hidden.py",
        'sympy.symbols("sigma n", positive=True)',
        "1, 1",
    )
    write(course, {"exercises/01_basics/forgotten.py": "raise NotImplementedError"})
    output = grader("verify", "--mutate", "--course", course, code=1).stdout
    assert "No check noticed when `sigma ** 2 / n` became `sigma ** 2 * n`" in output
    assert "forgotten.py" in output


def test_mutants_change_operators_constants_comparisons_and_arguments():
    found = {one.source for one in mutants("f(a, b) + 1 < c")}
    assert found == {
        "f(a, b) - 1 < c",
        "f(a, b) + 2 < c",
        "f(a, b) + 1 <= c",
        "f(a, b) + 1 > c",
        "f(b, a) + 1 < c",
    }


def test_a_ban_on_nothing_is_named(tmp_path):
    check = "def test_f(student, rng):\n    x = rng.random()\n    assert student.f(x) == 2 * x"
    root = tiny_course(tmp_path, check, "def f(x):\n    return 2 * x\n")
    bans = '[exercises.double]\nforbid = ["numpy.meen", "numpy.mean", "absent.thing"]'
    [exercise] = load_course(write(root, {"exercises/course.toml": bans})).exercises
    assert ["numpy.meen" in one.text for one in idle_bans(exercise)] == [True]


def test_a_public_check_may_expect_an_exception(tmp_path):
    hidden = "def test_f(student, rng):\n    x = rng.random()\n    assert student.f(x) == 1 / x"
    public = "import pytest\ndef test_zero(student):\n    with pytest.raises(ZeroDivisionError):\n        student.f(0)"
    root = tiny_course(tmp_path, hidden, "def f(x):\n    return 1 / x\n", public)
    assert "✓ double" in grader("verify", "--seeds", "2", "--course", root).output
