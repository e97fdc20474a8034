"""A master is edited in the term, and students hand in what they began before."""

import nbformat
import pytest
from masters import answer, code, graded, marked, prose, question, save, scores, solved, tagged
from nbformat import v4
from support import gradebook, grader

from grader.engine import FINAL

pytestmark = pytest.mark.slow

MEAN = "def f(v):\n    return sum(v) / len(v) # SOLUTION"


def work(course, **answers):
    cells = course.cells()
    for name, source in answers.items():
        own = [cell for cell in cells if f"question:{name}" in cell.metadata.tags]
        next(cell for cell in own if cell.cell_type == "code").source = source
    return cells


def asking_twice(solution):
    cells = []
    for n in "12":
        own = answer(f"a{n}", f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION")
        cells += [own, graded(f"q{n}", 1, "assert reject")]
    return cells


def statuses(result):
    return [check.status for check in result.exercises[0].checks]


@pytest.fixture
def without_ids(monkeypatch):
    """Masters are saved as Jupyter did before cells had ids."""
    write = nbformat.write

    def older(notebook, path):
        if path.parent.name == "master":
            notebook.nbformat_minor = 4
            for cell in notebook.cells:
                cell.pop("id", None)
        write(notebook, path)

    monkeypatch.setattr(nbformat, "write", older)


@pytest.mark.parametrize(
    ("given", "own", "expected"),
    [
        ("y = [4, 6]", "def f(v): return sum(v) / len(v)", "passed"),
        ("y = [4, 6]", "def f(v): return sum(v)", "failed"),
        ("y = [4, 6]", "def g(v): return 5", "missing"),
        ("import random\ny = random.sample([4, 6], 2)", "def f(v): return 5", "review"),
    ],
)
def test_a_test_reads_a_variable_that_their_handout_lacks(course, given, own, expected):
    course.run(question("q", MEAN, code("assert f([1, 3]) == 2")))
    cells = work(course, q=own)
    course.run([code(given), *question("q", MEAN, code("assert f(y) == 5"))])
    assert statuses(course.grade(cells)) == [expected]


def test_a_tolerance_in_a_new_locked_cell(course):
    own = answer("a", solved("def f(v):", "return sum(v) / len(v)"))
    course.run([own, graded("q", 1, "assert f([1, 2]) == 1.5")])
    cells = work(course, q="def f(v): return sum(v) / len(v)")
    tolerance = marked(code("TOL = 1e-6"), "tolerance", locked=True)
    course.run([tolerance, own, graded("q", 1, "assert abs(f([1, 2]) - 1.5) < TOL")])
    assert scores(course.grade(cells)) == {"q": 1}


def with_data(numbers, *tags):
    data = tagged(v4.new_code_cell(f"x = {numbers}", id="data"), *tags)
    return [data, *question("q", "m = sum(x) # SOLUTION", code(f"assert m == {sum(numbers)}"))]


@pytest.mark.parametrize("has_ids", [True, False])
def test_a_correction_to_the_data_is_for_staff_until_its_cell_is_locked(course, has_ids, request):
    if not has_ids:
        request.getfixturevalue("without_ids")
    course.run(with_data([1, 30]))
    right, wrong = work(course, q="m = sum(x)"), work(course, q="m = max(x)")
    course.run(with_data([1, 3]))
    assert statuses(course.grade(right)) == ["review"]
    assert statuses(course.answered(q="m = max(x)")) == ["failed"]
    course.run(with_data([1, 3], "locked"))
    assert [statuses(course.grade(one)) for one in (right, wrong)] == [["passed"], ["failed"]]


@pytest.mark.parametrize("corrected", ["[1, 3]", "[1, 30]\nx[1] = 3"])
def test_a_correction_is_for_staff_in_a_whole_run_too(course, corrected, tmp_path):
    course.run(with_data([1, 30]))
    save(tmp_path / "in/ada/hw.ipynb", work(course, q="m = sum(x)"))
    cells = with_data([1, 3])
    cells[0].source = f"x = {corrected}"
    course.run(cells)
    save(tmp_path / "in/bo/hw.ipynb", work(course, q="m = max(x)"))
    grader("grade", tmp_path / "in", "--out", tmp_path / "out", "--course", course.root, "-j1")
    assert [row["status"] for row in gradebook(tmp_path / "out").values()] == ["review", "graded"]


@pytest.mark.parametrize("hidden", ["", "# HIDDEN\n"])
@pytest.mark.parametrize("has_ids", [True, False])
def test_a_question_is_deleted_and_the_rest_are_renumbered(course, has_ids, hidden, request):
    if not has_ids:
        request.getfixturevalue("without_ids")

    def master(*functions):
        cells = [v4.new_code_cell("x = [1, 2, 30]", id="data")]
        for number, name in enumerate(functions, 1):
            test = code(f"{hidden}assert ans == { {'sum': 33, 'max': 30, 'min': 1}[name] }")
            own = question(
                f"q{number}", v4.new_code_cell(f"ans = {name}(x) # SOLUTION", id=name), test
            )
            own[1] = prose(f"**Question {number}.** Find the {name}.")
            own[1].id = f"about-{name}"
            cells += own
        return cells

    course.run(master("sum", "max", "min"))
    right = work(course, q1="ans = sum(x)", q2="ans = max(x)", q3="ans = min(x)")
    shifted = work(course, q1="ans = max(x)", q2="ans = min(x)", q3="ans = 0")
    course.run(master("max", "min"))
    assert scores(course.grade(right)) == {"q1": 1, "q2": 1}
    assert scores(course.grade(shifted)) == {"q1": 0, "q2": 0}


def choice(name, key):
    return question(name, f"pick = {key!r} # SOLUTION", code(f"# HIDDEN\nassert pick == {key!r}"))


@pytest.mark.parametrize(("first", "earned"), [("'A'", 1), ("'C'", 0), ("...", 0)])
def test_a_deleted_question_does_not_answer_the_one_above(course, first, earned):
    course.run([*choice("q1", "A"), *choice("q2", "B")])
    cells = work(course, q1=f"pick = {first}", q2=f"pick = {'B' if earned else 'A'!r}")
    course.run(choice("q1", "A"))
    result = course.grade(cells)
    assert (result.score, result.provisional) == (earned, False)


def test_a_blank_question_does_not_pass_on_the_answer_above(course):
    course.run(asking_twice("reject = True"))
    assert scores(course.grade(work(course, q1="reject = True"))) == {"q1": 1, "q2": 0}
    said = course.grade(work(course, q1="reject = True", q2="# YOUR CODE HERE"))
    assert [check.status for check in said.exercises[0].checks] == ["passed", "review"]


def test_a_finished_copy_beside_a_draft_is_not_overlooked(course):
    cells = []
    for n in "123":
        own = answer(f"a{n}", f"### BEGIN SOLUTION\nv{n} = {n}\n### END SOLUTION")
        cells += [own, graded(f"q{n}", 1, f"assert v{n} == {n}")]
    course.run(cells)
    final = [answer(f"a{n}", f"v{n} = {n}") for n in "123"]
    files = {"final.ipynb": nbformat.writes(v4.new_notebook(cells=final))}
    result = course.grade(work(course, q1="v1 = 1"), files)
    assert result.provisional and "final.ipynb" in result.exercises[0].notes[0].text


def test_a_blank_that_may_be_answered_further_down_reaches_a_marker(course):
    cells = question("q1", prose("The tail pulls the mean."), settings="manual: true\npoints: 1")
    cells += question("q2", prose("The median is better."), settings="manual: true\npoints: 1")
    cells += question("q3", "print(sum([1, 2])) # SOLUTION", settings="manual: true\npoints: 1")
    course.run([*cells, prose("## The end")])

    def queued(cells):
        return [check.status for check in course.grade(cells, detail=FINAL).exercises[0].checks]

    blank = course.cells()
    assert queued([*blank, code("print(3)")]) == ["missing", "missing", "review"]
    second = [cell for cell in blank if "question:q2" in cell.metadata.tags][-1]
    second.source = "Q1: the tail pulls it.\n\nQ2: I would take the median."
    assert queued(blank)[:2] == ["review", "review"]


def test_a_blank_question_does_not_pass_on_the_answer_below(course):
    course.run(asking_twice("reject = True"))
    assert scores(course.grade(work(course, q2="reject = True"))) == {"q1": 0, "q2": 1}


def test_a_look_at_random_numbers_does_not_spoil_a_later_draw(course):
    start = code("import numpy as np\nnp.random.seed(1)")
    first = question("q1", "m = 1 # SOLUTION", code("m", "1"))
    second = question("q2", "s = 2 * u # SOLUTION", code("assert round(s, 3) == 0.834"))
    course.run([start, *first, code("u = np.random.rand()"), *second])
    peeks = "def roll():\n    return np.random.rand()\nprint(roll())\nm = 1"
    marks = [course.grade(work(course, q1=peeks, q2=f"s = {n} * u")).score for n in (2, 3)]
    assert marks == [2, 1]


def test_a_blank_question_that_passes_on_a_worked_out_value_is_reviewed(course):
    course.run(asking_twice("reject = 1 < 2"))
    for second in ({}, {"q2": "reject = oops"}):
        [exercise] = course.grade(work(course, q1="reject = bool(1)", **second)).exercises
        assert [check.status for check in exercise.checks] == ["passed", "review"]


def test_three_dots_earn_nothing_wherever_they_stand(course):
    cells = [
        code("said = {}"),
        *question("q1", "said['c'] = 1 # SOLUTION", code("assert said['c']")),
    ]
    cells += question(
        "q2", "def low(p):\n    return p < 0.05 # SOLUTION", code("assert not low(0.2)")
    )
    course.run(cells)
    assert (course.grade(course.cells()).score, course.right().score) == (0, 2)


@pytest.mark.parametrize(
    ("given", "head", "old", "new"),
    [
        ("", "def f(v):\n    k = 3\n    return k * v", "k = 3", "k = 2"),
        ("", "def f(v, k=3):\n    return k * v", "k=3", "k=2"),
        ("from math import ceil as whole", "def f(v):\n    return whole(2.5) * v", "ceil", "floor"),
    ],
)
def test_given_code_that_is_corrected_costs_no_mark_unseen(course, given, head, old, new):
    def master(factor, change):
        own = question("q1", change(f"{head} # SOLUTION"), code(f"assert f(1) == {factor}"))
        return [code(change(given)), *own]

    course.run(master(3, str))
    begun = work(course, q1=head)
    course.run(master(2, lambda text: text.replace(old, new)))
    assert statuses(course.grade(begun)) == ["review"]
    assert statuses(course.grade(work(course, q1="def f(v):\n    return 7"))) == ["failed"]


def test_a_cell_that_is_locked_later_keeps_what_the_student_added(course):
    def master(given, mean):
        return [given, *question("q1", "m = sum(h) / 2 # SOLUTION", code(f"assert m == {mean}"))]

    given = code("h = [1, 9]")
    course.run(master(given, 5))
    begun = work(course, q1="m = statistics.mean(h)")
    begun[0].source = "import statistics\nh = [1, 9]"
    given.source = "h = [1, 7]"
    course.run(master(tagged(given, "locked"), 4))
    assert statuses(course.grade(begun)) == ["passed"]


def test_answers_in_another_order_earn_nothing_in_a_notebook_of_ones_own(course):
    cells = []
    for n, right in enumerate("bca"):
        own = answer(f"a{n}", f"### BEGIN SOLUTION\nchoice = {right!r}\n### END SOLUTION")
        cells += [own, graded(f"q{n}", 1, f"assert choice == {right!r}")]
    course.run(cells)
    assert course.grade([code(f"choice = {one!r}") for one in "cab"]).score == 0
    assert course.grade([code(f"choice = {one!r}") for one in "bca"]).score == 3


@pytest.mark.parametrize("drawing", ["plot_tree(m)", "RocCurveDisplay.from_estimator(m)"])
def test_a_librarys_plot_in_the_cell_above_reaches_a_marker(course, drawing):
    plot = question("q2", "print(m) # SOLUTION", settings="manual: true\npoints: 2")
    course.run([*question("q1", "m = 1 # SOLUTION", code("m", "1")), *plot])
    assert "missing" in statuses(course.grade(work(course, q1="m = 1"), detail=FINAL))
    assert "review" in statuses(course.grade(work(course, q1=f"m = 1\n{drawing}"), detail=FINAL))
