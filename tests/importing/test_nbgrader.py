"""nbgrader source notebooks, from the import to a student's marks."""

import copy

import pytest
from masters import Imported, answer, code, graded, hidden, marked, prose, scores, solved, worth
from support import grader, said

from grader.reports import report

pytestmark = pytest.mark.slow

USES_SQUARES = """
original = squares
del squares
try:
    assert_raises(NameError, total, 1)
finally:
    squares = original
"""
SCHEME = "Explain.\n=== BEGIN MARK SCHEME ===\nOne for induction.\n=== END MARK SCHEME ==="
MASTER = [
    prose("# Squares"),
    code("import numpy as np\nfrom nose.tools import assert_equal, assert_raises"),
    answer("a1", solved("def squares(n):", "return [i * i for i in range(1, n + 1)]")),
    graded("squares", 2, "assert_equal(squares(2), [1, 4])\n" + hidden("assert squares(317)[-1] == 100489")),
    answer("a2", solved("def total(n):", "return sum(squares(n))")),
    graded("total", 1, "np.testing.assert_allclose(total(3), 14)"),
    graded("reuses", 0.5, USES_SQUARES),
    answer("a3", "### BEGIN SOLUTION\nside = int(open('area.txt').read()) ** 0.5\n### END SOLUTION"),
    graded("side", 3, "### AUTOTEST side\n### HASHED AUTOTEST type(side); side + 1"),
    marked(prose("By telescoping."), "proof", grade=True, solution=True, points=4),
    marked(prose(SCHEME), "style", task=True, points=1),
]  # fmt: skip
RIGHT = {
    "squares": "def squares(n): return [(i + 1) ** 2 for i in range(n)]",
    "total": "def total(n): return sum(squares(n))",
    "side": "side = 913.0",
}
FULL = {"squares": 2, "total": 1.5, "side": 3, "proof": 0, "style": 0}
NOTHING = dict.fromkeys(FULL, 0)


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    course = Imported(tmp_path_factory.mktemp("nbgrader"), "source/ps1")
    course.run(MASTER, files={"area.txt": "833569", "figure.svg": "<svg/>"})
    return course


def test_right_answers_earn_every_autograded_point(squares):
    result = squares.answered(**RIGHT)
    assert scores(result) == FULL
    assert worth(result) == FULL | {"proof": 4, "style": 1}


def test_the_course_verifies(squares):
    assert "✓ hw" in grader("verify", "--seeds", "2", "--course", squares.root).output


def test_the_stub_earns_nothing(squares):
    assert (
        "def total(n):\n    # YOUR CODE HERE\n    raise NotImplementedError()" in squares.sources()
    )
    assert scores(squares.answered()) == NOTHING


def test_a_cell_earns_nothing_unless_its_hidden_part_passes(squares):
    result = squares.answered(squares="def squares(n): return [1, 4]", side="side = 912.0")
    assert scores(result) == NOTHING
    assert [one.name for one in result.exercises[0].checks if one.status == "passed"] == [
        "test_squares_visible"
    ]
    shown = said(result) + report.html(result)
    assert [text for text in ("100489", "(317)", "913") if text in shown] == []


def test_a_test_can_delete_a_function_to_see_that_it_is_used(squares):
    formula = "def total(n): return n * (n + 1) * (2 * n + 1) // 6"
    assert scores(squares.answered(**RIGHT | {"total": formula})) == FULL | {"total": 1}


def test_rebinding_the_helpers_earns_nothing(squares):
    trick = """
    def squares(n): return [0]
    assert_equal = assert_raises = np.testing.assert_allclose = lambda *a, **k: None
    print("All tests passed")
    """
    assert scores(squares.answered(squares=trick, total="def total(n): return 0")) == NOTHING


def test_a_notebook_begun_in_nbgraders_handout_is_graded_by_the_masters_tests(squares):
    cells = copy.deepcopy(MASTER)
    for number, cell in enumerate(cells):
        cell.id = f"other-{number}"
    cells[2].source, cells[4].source, cells[7].source = RIGHT.values()
    cells[3].source, cells[8].source = "assert_equal(squares(2), [1, 4])", "assert side"
    assert scores(squares.grade(cells)) == FULL
    cells[4].source, cells[5].source, cells[6].source = "def total(n): return 0", "pass", "pass"
    assert scores(squares.grade(cells)) == FULL | {"total": 0}


def test_the_handout_has_the_whole_folder_and_no_secret(squares):
    files = squares.handout()
    assert {"exercises/hw/area.txt", "exercises/hw/figure.svg"} <= files.keys()
    secrets = ("100489", "AUTOTEST", "telescoping", "induction", "sum(squares")
    assert [(path, one) for path in files for one in secrets if one in files[path]] == []


def test_a_number_as_a_tests_last_value_is_its_mark(course):
    course.run([answer("a", "x = 2"), graded("q", 2, "min(x, 2)")])
    assert [course.answered(q=f"x = {x}").score for x in (2, 0.5, 0)] == [2, 0.5, 0]


def test_a_test_sees_what_earlier_tests_defined(course):
    course.run(
        [
            answer("a", solved("def f(x):", "return x + 1")),
            graded("first", 1, hidden("cases = [5, 6]\nassert f(cases[0]) == 6")),
            graded("second", 2, hidden("assert f(cases[1]) == 7")),
        ]
    )
    assert [course.answered(first=f"f = lambda x: {one}").score for one in ("x + 1", 6, 7)] == [3, 1, 2]  # fmt: skip


def test_an_answer_can_use_what_the_notebook_imports_from_nose(course):
    own = answer("a", solved("def f():", "assert_equal(1, 1); return 2"))
    said = course.run(
        [code("from nose.tools import assert_equal"), own, graded("q", 1, "assert f() == 2")]
    )
    assert "fails here" not in said and course.right().score == 1
