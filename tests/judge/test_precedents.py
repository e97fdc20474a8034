"""A verdict is used again only where running the check would have given the same."""

import pytest
from support import BUILT_IN, said, verdicts

from grader.course import answers
from grader.engine import FINAL, Judge
from grader.judge.calls import precedents
from grader.judge.suite.checks import Check
from grader.submissions.notebook import from_source

pytestmark = pytest.mark.slow

RIGHT = "def f(x):\n    return 2 * x\n"
THREE_CALLS = """
    def test_all(student):
        for x in (1, 2, 3):
            assert_close(student.f(x), 2 * x)
"""


@pytest.fixture
def runs(monkeypatch):
    """The names of the checks that were really run."""
    names, run = [], Check.run
    monkeypatch.setattr(
        Check, "run", lambda one, inputs: names.append(one.name) or run(one, inputs)
    )
    return names


def test_other_code_with_the_same_answers_needs_no_run(graded, runs):
    wrong = ["def f(x): return x + 1", "def f(x): return 1 + x"]
    results = graded(THREE_CALLS, RIGHT, "def f(x): return x + x", *wrong)
    assert verdicts(results) == ["passed", "failed", "failed"]
    assert results[1].exercises[0].checks[0].secret == results[2].exercises[0].checks[0].secret
    runs.clear()
    graded(THREE_CALLS, RIGHT, *["def f(x): return x + x"] * 5)
    assert runs == ["test_all"]  # for the reference


def test_code_is_called_once_for_each_call_though_its_answers_part_midway(graded):
    counting = (
        "calls = []\ndef f(x):\n    calls.append(x)\n    return 2 * len(calls) + 1e-12 * (x > 1)"
    )
    assert verdicts(graded(THREE_CALLS, RIGHT, counting)) == ["passed"]


@pytest.mark.parametrize(
    ("last", "status"),
    [
        ("return 7", "failed"),
        ("return 1 / 0", "error"),
        ("raise NotImplementedError", "missing"),
        ("import os; os._exit(0)", "error"),
        ("import time; time.sleep(5)", "timeout"),
    ],
)
def test_the_last_call_still_decides(graded, last, status):
    answer = f"def f(x):\n    if x < 3: return 2 * x\n    {last}"
    results = graded(THREE_CALLS, RIGHT, answer, RIGHT, settings="[limits]\nseconds = 0.3")
    assert verdicts(results) == [status, "passed"]


def test_a_name_that_is_only_looked_up_must_be_there(graded):
    check = "def test_both(student):\n    student.g\n    assert student.f(1) == 2"
    assert verdicts(graded(check, f"{RIGHT}def g(): pass", RIGHT)) == ["missing"]


def test_a_ban_holds_for_answers_that_have_passed_before(graded):
    settings = '[exercises.double]\nforbid = ["sum"]'
    results = graded(THREE_CALLS, RIGHT, "def f(x): return sum([x, x])", settings=settings)
    assert verdicts(results) == ["failed"]


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("from time import monotonic", 3),
        ("import os, timeit", 3),
        ("import signal", 3),
        ("# from the start of time", 1),
    ],
)
def test_a_check_that_could_time_the_answers_is_always_run(graded, runs, line, count):
    graded(f"{line}\ndef test_timed(student):\n    assert student.f(0) == 0", RIGHT, RIGHT, RIGHT)
    assert runs == ["test_timed"] * count


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        ("assert student.f(1).size() == 2", "class A:\n def size(self): return 2\ndef f(x): return A()", "class A:\n def size(self): return 3\ndef f(x): return A()"),
        ("seen = []; student.f(seen.append); assert seen", "def f(g): g(1)", "def f(g): pass"),
        ("student.f(tmp_path); assert list(tmp_path.iterdir())", "def f(p): (p / 'a').write_text('')", "def f(p): pass"),
        ("assert open(student.f(1)).read() == '2'", "import os\ndef f(x):\n open('a', 'w').write('2'); return os.path.abspath('a')", "import os\ndef f(x):\n open('a', 'w').write('3'); return os.path.abspath('a')"),
        ("import inspect; assert student.f(1) == 2 and '*' in inspect.getsource(student.f)", RIGHT, "def f(x): return x + x"),
        ("student.f(1); assert capsys.readouterr().err", "import sys\ndef f(x): print(2, file=sys.stderr)", "def f(x): print(2)"),
    ],
    ids=["object", "callback", "folder", "path", "source", "stream"],
)  # fmt: skip
def test_equal_values_are_not_enough_where_a_check_sees_more(graded, check, right, wrong):
    fixtures = [name for name in ("student", "tmp_path", "capsys") if name in check]
    check = f"def test_it({', '.join(fixtures)}):\n    {check}"
    assert verdicts(graded(check, right, right, wrong, right)) == ["passed", "failed", "passed"]


def test_an_unseeded_check_still_judges_by_its_own_inputs(graded):
    check = "def test_it(student):\n    x = np.random.default_rng().random()\n    assert student.f(x) == 2 * x"
    results = graded(check, RIGHT, "def f(x): return x", RIGHT, RIGHT)
    assert verdicts(results) == ["failed", "passed", "passed"]


def test_a_worker_that_was_given_a_secret_ahead_of_the_check_is_not_shown(graded):
    check = """
        def test_first(student):
            assert student.f(73519) == 147038
        @pytest.mark.practice
        def test_second(student, rng):
            x = rng.integers(1, 9999)
            assert_close(student.f(x), 2 * x)
    """
    telling = "seen = []\ndef f(x):\n    seen.append(x)\n    return 2 * x if x > 9999 else seen[0]"
    results = graded(check, RIGHT, telling, telling)
    assert verdicts(results) == ["passed failed"] * 2
    assert not any("73519" in said(result) for result in results)


@pytest.mark.parametrize("name", ["threshold", "prevalence", "losses", "erm", "derivations"])
def test_results_are_the_same_without_any(launcher, monkeypatch, name):
    exercise = BUILT_IN.one(name)
    sources = [
        answers.overlay(exercise, one) for one in (*exercise.alternatives, *exercise.mistakes)
    ]

    def results():
        judge = Judge(BUILT_IN, [exercise], launcher)
        return [judge.grade(from_source(name, source), FINAL) for source in sources]

    with_precedents = results()
    monkeypatch.setattr(precedents, "MAX_BYTES", 0)
    assert results() == with_precedents
