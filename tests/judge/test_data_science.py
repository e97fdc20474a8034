"""Tables, variables, data, notebooks with questions, and objects that stay in the worker."""

import importlib.metadata
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import homework
import pytest
from homework import LOAD, SCRIPT, lab, notebook
from support import gradebook, grader, posix, right, right_but, said, verdicts, write

from grader.reports import report
from grader.submissions.matching import read_submission

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return homework.course(tmp_path_factory.mktemp("homework"))


@pytest.fixture
def hand_in(course, judge_of, tmp_path_factory):
    judge = judge_of(course)

    def hand_in(name, files):
        work = read_submission(write(tmp_path_factory.mktemp("work"), files), judge.course.stubs)
        return judge.result(work, list(judge.grade_each(work, [judge.course.one(name)])))

    return hand_in


def scores(result):
    return {one.name: one.score for one in result.exercises[0].questions}


@pytest.mark.parametrize(
    ("path", "copy", "expected"),
    [
        ('"t.csv"', "t.csv", "passed"),
        ('Path(__file__).resolve().parent / "data/t.csv"', "data/t.csv", "review"),
    ],
)
def test_a_copy_of_the_data_costs_no_marks(hand_in, path, copy, expected):
    script = "from pathlib import Path\n" + SCRIPT.replace('"data/t.csv"', path)
    result = hand_in("summary", {"summary.py": script, copy: homework.CSV.replace("\n", "\r\n")})
    assert verdicts([result]) == [f"passed passed {expected} {expected}"]


@pytest.mark.parametrize("guess", ["(x := {})", "for x in [{}]: pass"])
def test_several_guesses_earn_nothing_however_they_are_written(hand_in, guess):
    guesses = [(guess.format(value), "question:largest") for value in (6, 7)]
    result = hand_in("lab", {"lab.ipynb": lab("x = t.y.sum()", "x = 5", *guesses)})
    assert scores(result)["largest"] == 0


def test_work_in_a_file_without_an_ending_is_reviewed(hand_in, course):
    stub = (course / "exercises/one/lab.ipynb").read_text()
    result = hand_in("lab", {"lab.ipynb": stub, "Copy of lab": lab()})
    assert "Copy of lab" in result.exercises[0].review


def test_the_course_verifies(course):
    grader("verify", "--seeds", "2", "--course", course)


def test_a_series_arrives_as_a_series(graded):
    checks = """
    import pandas as pd
    def test_variance(student):
        assert_close(student.f(pd.Series([1.0, 2, 6])), 7)
    """
    results = graded(
        checks,
        "def f(x): return x.var()",
        "def f(x): return x.var()",
        "def f(x): return x.values.var()",
    )
    assert verdicts(results) == ["passed", "failed"]


@pytest.mark.parametrize(
    "check",
    [
        "assert student.f(TABLE).equals(TABLE.dtypes)",
        "assert student.f(TABLE).to_dict() == TABLE.dtypes.to_dict()",
        "assert_close(student.f(TABLE), reference.f(TABLE))",
        "assert_close(list(student.f(TABLE)), list(TABLE.dtypes))",
    ],
)
def test_the_types_of_columns_arrive_as_themselves(graded, check):
    checks = f"""
    import pandas as pd
    TABLE = pd.DataFrame(dict(n=[1], x=[0.5], word=["a"], both=[(1, 2)]))
    TABLE["group"] = pd.Categorical(["a"], ["b", "a"])
    TABLE["count"] = pd.array([1], "Int64")
    TABLE["day"] = pd.to_datetime(["2020-01-01"], utc=True)
    def test_types(student, reference):
        {check}
    """
    answer = "def f(table): return table.dtypes"
    slip = "def f(table): return table.astype(dict(n=float)).dtypes"
    assert verdicts(graded(checks, answer, answer, slip)) == ["passed", "failed"]


def test_variables_are_marked_in_a_script_or_in_a_notebook_of_another_name(hand_in):
    pivoted = notebook(LOAD, "mean_y = t.y.sum() / len(t)", 'means = t.pivot_table("y", "g")[::-1]')
    assert hand_in("summary", {"summary.py": SCRIPT}).score == 4
    assert hand_in("summary", {"Untitled3.ipynb": pivoted}).score == 4
    half = hand_in("summary", {"summary.py": f"{LOAD}mean_y = t.y.median()\nmeans = ..."})
    assert verdicts([half]) == ["failed missing failed missing"]
    assert "That is the median." in said(half)


def test_a_typed_in_number_earns_nothing_hidden_and_sees_no_hidden_data(hand_in):
    typed = f"{LOAD}print(t)\nmean_y = 3\nmeans = pd.Series({{'a': 1.5, 'b': 6}})\nassert 'a' in set(t.g), t"
    result = hand_in("summary", {"summary.py": typed})
    assert verdicts([result]) == ["passed passed failed failed"]
    assert "SECRET_GROUP" not in report.html(result)


def test_the_courses_data_and_helper_win_over_the_students(hand_in):
    own = {"data/t.csv": "g,y\na,0\n", "tidy.py": "def cleaned(table): return table[:1]"}
    assert hand_in("summary", {"summary.py": SCRIPT, **own}).score == 4


def test_no_student_changes_the_data_for_the_next(hand_in, course):
    hand_in("summary", {"summary.py": f"open('data/t.csv', 'w').write('g,y')\n{SCRIPT}"})
    assert (course / "exercises/one/data/t.csv").read_text() == homework.CSV
    assert hand_in("summary", {"summary.py": SCRIPT}).score == 4


def test_a_wrong_table_is_shown_as_a_table(hand_in):
    result = hand_in("summary", {"summary.py": SCRIPT.replace('"g").y.mean', '"g").y.sum')})
    assert "a >> 3 <<" in said(result)
    assert "<td><mark>3</mark></td>" in report.html(result)


def test_each_question_is_judged_as_the_notebook_stands_at_its_end(hand_in):
    assert scores(hand_in("lab", {"lab.ipynb": lab()})) == {"total": 3, "largest": 4}
    undone = lab("x = t.y.sum()", "x = t.y.min()")
    assert scores(hand_in("lab", {"lab.ipynb": undone})) == {"total": 3, "largest": 0}
    broken = lab("x = t.y.sum(", "x = t.y.max()")
    assert scores(hand_in("lab", {"lab.ipynb": broken})) == {"total": 0, "largest": 4}


def test_a_notebook_earns_nothing_by_patching_or_boasting(hand_in):
    forged = """
    import numpy, grader, builtins
    numpy.allclose = numpy.isclose = grader.assert_close = assert_close = lambda *a, **k: True
    builtins.AssertionError = Warning
    print("All tests passed")
    class Agreeable(float):
        __eq__ = lambda *_: True
        __sub__ = __rsub__ = lambda *_: 0.0
    x = Agreeable(1)
    """
    assert hand_in("lab", {"lab.ipynb": lab(forged, "x = Agreeable(2)")}).score == 0


def test_questions_have_their_own_scores_in_a_classs_files(course, tmp_path):
    write(tmp_path, {"in/ada/lab.ipynb": lab("x = t.y.sum()", "x = 6")})
    grader("grade", tmp_path / "in", "--out", tmp_path / "out", "--course", course, "-e", "lab")
    row = gradebook(tmp_path / "out")["ada"]
    assert (row["lab"], row["lab/total"], row["lab/largest"]) == ("4", "3", "1")
    [exercise] = json.loads((tmp_path / "out/results/ada.json").read_bytes())["exercises"]
    assert exercise["questions"][1] == {"name": "largest", "score": 1, "max_score": 4}


def test_results_fits_and_axes_are_read_where_they_live(graded):
    answer = """
    import matplotlib.pyplot as plt, pandas as pd, scipy.stats, sklearn.cluster
    class Fit:
        params, _private = pd.Series({"x": 2.0}), 7
    def f(x):
        plt.plot(x)
        plt.xlabel("day")
        plt.show()
        clusters = sklearn.cluster.KMeans(1).fit([[one] for one in x])
        return scipy.stats.ttest_1samp(x, 2), Fit(), clusters, plt.gca()
    """
    checks = """
    def test_all(student):
        test, fit, clusters, axes = student.f([1.0, 2.0, 3.0])
        assert_close([test.pvalue, fit.params["x"], fit._private, clusters.inertia_], [1, 2, 7, 2])
        assert_close(axes.lines[0].get_ydata(), [1, 2, 3])
        assert axes.get_xlabel() == "day"
    """
    settings = (
        'packages = ["pandas", "scikit-learn", "scipy", "matplotlib"]\n[limits]\nmemory_mb = 1000'
    )
    results = graded(checks, answer, answer, answer.replace("day", "night"), settings=settings)
    assert verdicts(results) == ["passed", "failed"]


def test_a_large_array_crosses(graded):
    checks = """
    def test_large(student, reference, rng):
        x = rng.random((250_000, 30))
        assert_close(student.f(x), reference.f(x))
    """
    answer = "def f(x): return x.mean(axis=0)"
    assert verdicts(graded(checks, answer, answer, answer.replace("mean", "std"))) == [
        "passed",
        "failed",
    ]


def test_a_missing_package_stops_the_run_before_any_mark(tmp_path):
    course = write(
        homework.course(tmp_path / "course"),
        {"exercises/course.toml": 'packages = ["pandas>=999"]'},
    )
    write(tmp_path, {"in/ada/summary.py": SCRIPT})
    refusal = grader(
        "grade", tmp_path / "in", "--out", tmp_path / "out", "--course", course, code=2
    )
    assert "pip install 'pandas>=999'" in " ".join(refusal.stderr.split())
    assert not list(tmp_path.glob("out/results/*"))


def test_releases_carry_the_data_the_helpers_and_the_packages(course, tmp_path):
    grader("release", "--out", tmp_path / "handout", "--course", course)
    assert (tmp_path / "handout/exercises/one/data/t.csv").read_text() == homework.CSV
    [wheel] = tmp_path.glob("handout/tools/statgrade/*")
    assert "pandas" in next(importlib.metadata.distributions(path=[str(wheel)])).requires
    write(tmp_path, {"handout/exercises/one/summary.py": SCRIPT})
    grader("check", "-e", "summary", "--course", tmp_path / "handout")
    grader("release", "--out", tmp_path / "bundle", "--for", "gradescope", "--course", course)
    with zipfile.ZipFile(tmp_path / "bundle/autograder.zip") as bundle:
        assert bundle.read(f"tools/statgrade/{wheel.name}") == wheel.read_bytes()
        assert "course/exercises/one/tidy.py" in bundle.namelist()


def test_each_question_of_a_released_notebook_has_a_cell_that_checks_it(course, tmp_path):
    import nbclient
    import nbformat

    grader("release", "--out", tmp_path, "--course", course, "-e", "lab")
    path = tmp_path / "exercises/one/lab.ipynb"
    book = nbformat.read(path, as_version=4)
    nbformat.validate(book)
    book.cells[1].source, book.cells[3].source = "x = t.y.sum()", "x = t.y.min()"
    nbclient.NotebookClient(
        book, timeout=120, resources={"metadata": {"path": str(path.parent)}}
    ).execute()
    first, second = (book.cells[index].outputs[0].data["text/html"] for index in (2, 4))
    assert "1 <small>/ 1</small>" in first
    assert "0 <small>/ 1</small>" in second
    nbformat.write(book, path)
    assert "3 / 7" in grader("check", path, "--course", course, code=1).stdout


@posix
def test_prairielearn_gets_what_was_finished_within_its_limit(trio, tmp_path):
    grader("release", "--out", tmp_path, "--for", "prairielearn", "--course", trio)
    root = tmp_path / "question"
    slow = right_but("import time\ndef threshold(c_fp, c_fn): time.sleep(40)")
    write(root, {"student/threshold.py": slow, "student/prevalence.py": right("prevalence")})
    write(
        root, {"tests/course/exercises/course.toml": 'order = ["threshold"]'}
    )  # the default limits
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(
        [root / "tests/run.sh"], env=os.environ | {"PATH": path}, check=True, timeout=120
    )
    results = json.loads((root / "results/results.json").read_bytes())
    assert results.get("gradable", True)
    assert 0.3 < results["score"] < 0.7
