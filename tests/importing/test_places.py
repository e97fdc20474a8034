"""Which file and which cell answer a question, in notebooks as students really leave them."""

import nbformat
import pytest
from downloads import write_folder, write_zip
from masters import Imported, code, prose, question, save, scores
from nbconvert import PythonExporter
from nbformat import v4
from support import grader, said, totals

from grader.submissions.matching import read_submission

pytestmark = pytest.mark.slow

GIVEN = "import numpy as np, pandas as pd\nx = [3, 1, 2]\nt = pd.DataFrame({'y': [1.0, None]})"
RIGHT = {
    "order": "c = sorted(x)",
    "rows": "u = t.dropna()",
    "large": "answer = max(x)",
    "total": "answer = sum(x)",
    "half": "h = c[0] / 2",
}
TESTS = {
    "order": "c == [1, 2, 3]",
    "rows": "len(u) == 1",
    "large": "answer == 3",
    "total": "answer == 6",
    "half": "h == 0.5",
}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    course = Imported(tmp_path_factory.mktemp("lab"))
    cells = [code(GIVEN)]
    for name, source in RIGHT.items():
        cells += question(name, code(f"{source} # SOLUTION"), code(f"assert {TESTS[name]}"))
    course.run(cells)
    course.right()
    return course


def sections(lab, **answers):
    """The stub's cells by question. An answer is a list of cells, in which CHECK is the check cell."""
    found, above = {}, lab.cells()
    for name in RIGHT:
        own = [cell for cell in above if f"question:{name}" in cell.metadata.get("tags", ())]
        *prompts, first, check = own
        first.source, *more = answers.get(name, [RIGHT[name], "CHECK"])
        found[name] = [*prompts, first, *(check if one == "CHECK" else code(one) for one in more)]
    return {"": [cell for cell in above if GIVEN in cell.source], **found}


def joined(found, *last):
    return [cell for cells in found.values() for cell in cells] + list(map(code, last))


def outcome(result):
    """The questions that are not passed, with their statuses."""
    checks = result.exercises[0].checks
    return {check.question: check.status for check in checks if check.status != "passed"}


def graded_files(lab, tmp_path, files):
    return lab._judge.grade(read_submission(write_folder(tmp_path, files), lab._judge.course.stubs))


def text_of(cells):
    return nbformat.writes(v4.new_notebook(cells=cells))


def exported(cells):
    return PythonExporter().from_notebook_node(v4.new_notebook(cells=cells))[0]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"order": ["c = list(x)", "c.sort()", "CHECK"]}, {}),
        ({"order": ["c = list(x)", "CHECK", "c.sort()"]}, {}),
        ({"rows": ["u = t.copy()", "CHECK", "u.dropna(inplace=True)"]}, {}),
        ({"order": ["c = ...", "CHECK", "c = sorted(x)"]}, {}),
        ({"large": ["answer = 1", "CHECK", "answer = max(x)"]}, {}),
        ({"large": ["answer = 3", "CHECK", "answer = 1"]}, {"large": "review"}),
        ({"large": ["answer = max(x)", "CHECK", "for answer in x: pass"]}, {}),
        ({"large": ["answer = max(x)", "%%timeit\nanswer = 0", "CHECK"]}, {}),
        ({"large": ["answer = max(x)", "%%writefile old.py\nanswer = 0", "CHECK"]}, {}),
        ({"large": ["%pylab inline", "answer = amax(array(x))", "CHECK"]}, {}),
        (
            {
                "large": [
                    "%%writefile top.py\nn = 0\ndef top(x): return max(x) + n",
                    "%run top.py",
                    "n = 9\nanswer = top(x)",
                ]
            },
            {},
        ),
        ({"large": ["%prun -s cumulative answer = max(x)", "CHECK"]}, {"large": "review"}),
        ({"large": ["max(x)", "answer = _", "CHECK"]}, {"large": "review"}),
        ({"large": ["out = !echo 3\nanswer = int(out[0])", "CHECK"]}, {"large": "review"}),
        ({"large": ["answer = max(x)", "print(typo)\nanswer += 1", "CHECK"]}, {}),
        ({"large": ["print(typo)\nx = [0]", "answer = max(x)", "CHECK"]}, {}),
        ({"large": ["tmp = 3", "tmp = typo\nanswer = tmp", "CHECK"]}, {"large": "error"}),
        ({"large": ["answer = max(x)", "del answer", "CHECK"]}, {}),
        ({"large": ["time answer = max(x)", "CHECK"]}, {}),
        ({"order": ["c = list(x)", "CHECK", "c = list(x)"]}, {"order": "failed"}),
    ],
)
def test_cells_that_a_student_adds(lab, answers, expected):
    assert outcome(lab.grade(joined(sections(lab, **answers)))) == expected


@pytest.mark.parametrize("last", ["for c in range(3): pass", "del answer, u", "pass"])
@pytest.mark.parametrize("order", [list(RIGHT), ["total", "rows", "order", "half", "large"]])
def test_without_check_cells(lab, order, last):
    found = sections(lab, **{name: [source] for name, source in RIGHT.items()})
    assert outcome(lab.grade(joined({name: found[name] for name in ["", *order]}, last))) == {}


@pytest.mark.parametrize(
    ("left", "last", "expected"),
    [
        ("u = ...", ["u = t.dropna()", "for u in x: pass"], {}),
        ("u = None", ["u = t.dropna()"], {}),
        ("u = t", ["u = t.dropna()"], {"rows": "review"}),
    ],
)
def test_an_answer_at_the_bottom(lab, left, last, expected):
    assert outcome(lab.grade(joined(sections(lab, rows=[left, "CHECK"]), *last))) == expected


def test_check_cells_that_were_moved_to_the_bottom(lab):
    cells = joined(sections(lab))
    assert outcome(lab.grade(sorted(cells, key=lambda cell: "check_note" in cell.source))) == {}


def test_an_export_in_which_two_questions_set_one_name(lab, tmp_path):
    cells = joined(sections(lab, order=["%%capture\n!echo hello\nc = sorted(x)"]))
    assert outcome(graded_files(lab, tmp_path, {"hw.py": exported(cells)})) == {}


def test_a_notebook_beside_its_export_needs_no_review(lab, tmp_path):
    cells = joined(sections(lab, large=["answer = 1"]))
    files = {"hw.py": exported(cells), "hw.ipynb": text_of(cells)}
    assert outcome(graded_files(lab, tmp_path, files)) == {"large": "failed"}


def test_a_half_done_notebook_beside_a_finished_one(lab, tmp_path):
    half, whole = joined(sections(lab, total=["answer = ..."])), joined(sections(lab))
    files = {"hw.ipynb": text_of(half), "hw_FINAL.ipynb": text_of(whole)}
    [result] = graded_files(lab, tmp_path, files).exercises
    assert result.in_review and "hw.ipynb" in result.notes[0].text
    assert "hw_FINAL.ipynb" in result.notes[0].text


def test_code_that_answers_nothing_is_in_review(lab, tmp_path):
    files = {"mine.ipynb": text_of([code("in_order = sorted([3, 1, 2])")])}
    assert "mine.ipynb may hold work" in graded_files(lab, tmp_path, files).exercises[0].review


def test_students_hand_in_under_the_masters_own_name(tmp_path):
    cells = question("q1", code("n = 3 # SOLUTION"), code("assert n == 3"))
    course = tmp_path / "course"
    grader("new", "course", course)
    grader(
        "import", save(tmp_path / "Problem_Set_1.ipynb", cells), "--name", "ps1", "--course", course
    )
    files = {f"s{n}/Problem_Set_1.ipynb": text_of([code(f"n = {n}")]) for n in (3, 4)}
    grader(
        "grade",
        write_zip(tmp_path / "in.zip", files),
        "--out",
        tmp_path / "out",
        "--course",
        course,
    )
    assert totals(tmp_path / "out") == {"s3": 1, "s4": 0}


def test_a_written_answer_or_a_plot_in_another_cell_is_queued(course):
    cells = [
        code("import matplotlib.pyplot as plt"),
        *question("why", prose("Because."), settings="manual: true\npoints: 1"),
        *question("draw", code("plt.plot([1, 2]) # SOLUTION"), settings="manual: true\npoints: 1"),
    ]
    course.run(cells)
    assert set(outcome(course.grade(course.cells())).values()) == {"missing"}
    cells = course.cells()
    next(cell for cell in cells if "Answer why" in cell.source).source += "\nIt is biased."
    cells.insert(
        next(n for n, cell in enumerate(cells) if "Answer draw" in cell.source),
        code("plt.plot([2, 1])"),
    )
    result = course.grade(cells)
    assert "why (to be marked)" in said(result) and "(in review)" not in said(result)
    assert outcome(result) == {"why": "review", "draw": "review"} and not any(
        scores(result).values()
    )


@pytest.mark.parametrize(
    ("first", "second", "earned"),
    [
        ("return 0", "return old(v)", 0),
        ("return [a - sum(v) / 3 for a in v]", "return [a / 2 for a in old(v)]", 9),
    ],
)
def test_two_questions_that_ask_for_one_function(course, first, second, earned):
    head = "def centre(v):\n    "
    cells = [
        *question(
            "a",
            code(head + "return [a - sum(v) / len(v) for a in v] # SOLUTION"),
            code("assert centre([1, 3]) == [-1, 1]"),
        ),
        *question(
            "b",
            code(head + "return [(a - sum(v) / len(v)) / 2 for a in v] # SOLUTION"),
            code("assert centre([1, 5]) == [-1, 1]"),
            settings="points: 9",
        ),
    ]
    course.run(cells)
    result = course.answered(a=head + first, b=f"old = centre\n{head}{second}")
    assert scores(result) == {"a": 0, "b": earned} and not result.provisional


def test_a_seed_at_the_top_holds_through_all_questions(course):
    cells = [
        code("import numpy as np\nnp.random.seed(1)"),
        *question(
            "a", code("a = np.random.rand() # SOLUTION"), code("assert round(a, 3) == 0.417")
        ),
        *question("b", code("b = np.random.rand() # SOLUTION"), code("assert round(b, 3) == 0.72")),
    ]
    course.run(cells)
    assert scores(course.right()) == {"a": 1, "b": 1}


def test_a_checks_calls_do_not_change_what_later_cells_run_on(course):
    cells = [
        code("import numpy as np\nrng = np.random.default_rng(1)"),
        *question(
            "a", code("def draw():\n    return rng.random() # SOLUTION"), code("assert draw() < 1")
        ),
        *question("b", code("b = rng.random() # SOLUTION"), code("assert round(b, 3) == 0.512")),
    ]
    course.run(cells)
    assert scores(course.right()) == {"a": 1, "b": 1}


def test_a_helper_that_a_later_star_import_brings(course):
    course.run(
        question("a", code("def f(x):\n    return x**0.5 # SOLUTION"), code("assert f(4) == 2"))
        + question("b", code("b = 1 # SOLUTION"), code("assert b == 1"))
    )
    result = course.answered(a="def f(x): return sqrt(x)", b="from math import *\nb = 1")
    assert scores(result) == {"a": 1, "b": 1}
