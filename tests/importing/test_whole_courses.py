"""A folder of masters, and the folder in which nbgrader collects work."""

import sqlite3

import nbformat
import pytest
from downloads import write_zip
from masters import answer, code, graded, hidden, prose, question, save, solved
from support import gradebook, grader, totals, write

from grader.course.course import load_course
from grader.lms.nbgrader import read_time

pytestmark = pytest.mark.slow

LATE = 'timezone = "America/Los_Angeles"\n{}\n[late]\npercent_per_day = 10\n'


def source(factor, points):
    return [
        prose("Scale it."),
        answer("a", solved("def f(x):", f"return {factor} * x")),
        graded("q", points, hidden(f"assert f(1) == {factor}")),
    ]


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Two assignments with the same function and the same file name. The first has two notebooks."""
    root = tmp_path_factory.mktemp("nbgrader")
    theirs, ours = root / "theirs", root / "course"
    write(theirs, {"nbgrader_config.py": "", "source/ps1/data.csv": "1"})
    save(theirs / "source/ps1/problem1.ipynb", source(2, 10))
    save(theirs / "source/ps1/problem2.ipynb", source(3, 20))
    save(theirs / "source/ps1/reading.ipynb", [prose("Read."), answer("a", "x = 'MODEL'")])
    save(theirs / "source/ps 2/problem1.ipynb", source(4, 100))
    save(theirs / "release/ps1/problem1.ipynb", source(2, 10))
    with sqlite3.connect(theirs / "gradebook.db") as database:
        database.execute(
            "CREATE TABLE assignment AS SELECT 'ps1' name, '2027-01-15 17:00:00.000000' duedate"
        )
    grader("new", "course", ours)
    (root / "said").write_text(grader("import", theirs, "--course", ours).output)
    settings = ours / "exercises/course.toml"
    settings.write_text(LATE.format(settings.read_text()))
    return root


def collected(who, assignment, time, **factors):
    files = {f"{who}/{assignment}/timestamp.txt": time} if time else {}
    for name, factor in factors.items():
        cells = [prose("Scale it."), answer("a", f"def f(x): return {factor} * x")]
        files[f"{who}/{assignment}/{name}.ipynb"] = nbformat.writes(
            nbformat.v4.new_notebook(cells=cells)
        )
    return files


CLASS = {
    **collected("ada", "ps1", "2027-01-15 08:59:00.123456 PST", problem1=2, problem2=3),
    **collected("ada", "ps 2", "2027-02-01 10:00:00.000000 UTC", problem1=9),
    **collected("bo", "ps1", "2027-01-15 12:30:00 America/New_York", problem1=2, problem2=2),
    **collected("cy", "ps 2", "", problem1=4),
}


def grade(term, download, out, *options, code=0):
    return grader(
        "grade", download, "--out", out, "--course", term / "course", "-j1", *options, code=code
    ).output


def test_an_nbgrader_course_ends_in_one_table(term):
    table = [" ".join(line.split()) for line in (term / "said").read_text().splitlines()[-5:]]
    assert table == [
        "Master Exercise Checked By hand Lost Carried over",
        "source/ps 2/problem1.ipynb ps_2 100 0 0 all",
        "source/ps1/problem1.ipynb ps1_problem1 10 0 0 all",
        "source/ps1/problem2.ipynb ps1_problem2 20 0 0 all",
        "source/ps1/reading.ipynb handed out: it has nothing to mark",
    ]


def test_an_assignment_is_released_with_all_its_notebooks(term, tmp_path):
    grader("release", "-e", "ps1", "--out", tmp_path, "--course", term / "course")
    folder = tmp_path / "exercises/ps1"
    names = ["checks", "data.csv", "ps1_problem1.ipynb", "ps1_problem2.ipynb", "reading.ipynb"]
    assert sorted(path.name for path in folder.iterdir()) == names
    assert "MODEL" not in (folder / "reading.ipynb").read_text()


@pytest.mark.parametrize("form", ["submitted", "course", "zip"])
def test_the_folder_decides_the_assignment_and_the_timestamp_the_time(term, tmp_path, form):
    submitted = write(tmp_path / "nb/submitted", CLASS | {"collect.py": "", "bo/old.zip": ""})
    download = {"submitted": submitted, "course": submitted.parent}.get(form) or write_zip(
        tmp_path / "a.zip", CLASS
    )
    grade(term, download, tmp_path / "out")
    assert totals(tmp_path / "out") == {"ada": 30, "bo": 9, "cy": 100}


def test_assignments_can_be_graded_one_by_one_and_then_together(term, tmp_path):
    submitted, out = write(tmp_path / "submitted", CLASS), tmp_path / "out"
    assert "for no exercise of this run: ps 2" in grade(term, submitted, out, "-eps1")
    assert totals(out) == {"ada": 30, "bo": 9}
    grade(term, submitted, out)
    assert totals(out) == {"ada": 30, "bo": 9, "cy": 100}
    assert {row["status"] for row in gradebook(out).values()} == {"graded"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            collected("ada", "ps1", "yesterday", problem1=2),
            "ada/ps1/timestamp.txt says 'yesterday'",
        ),
        (
            collected("ada", "exam", "2027-01-15 16:59:00", problem1=2),
            "has collected exam here, and nothing for",
        ),
    ],
)
def test_a_doubt_stops_the_run(term, tmp_path, files, message):
    assert message in grade(
        term, write(tmp_path / "submitted", files), tmp_path / "out", "-eps1", code=2
    )


def test_each_assignment_keeps_its_own_due_date(course, tmp_path):
    def dated(day):
        dates = [
            {"name": name, "duedate": f"2027-01-{day + n} 17:00:00 UTC"}
            for n, name in enumerate(["дз1", "лаб1"])
        ]
        write(
            tmp_path / "nb", {"nbgrader_config.py": f"c.CourseDirectory.db_assignments = {dates}"}
        )

    def days(*options, code=0):
        grader("import", *options, "--course", course.root, code=code)
        return {
            name: one.due.day for name, one in load_course(course.root).settings.assignments.items()
        }

    first, _ = (
        save(tmp_path / f"nb/source/{name}/a.ipynb", source(2, 1)) for name in ("дз1", "лаб1")
    )
    dated(10)
    assert days(first) == {"дз1": 10}
    dated(20)
    assert days(tmp_path / "nb") == {"дз1": 20, "лаб1": 21}
    settings = course.root / "exercises/course.toml"
    settings.write_text(settings.read_text("utf-8").replace("01-20", "01-15"), "utf-8")
    dated(25)
    assert days(tmp_path / "nb", code=1) == {"дз1": 15, "лаб1": 26}
    assert days(first, "--overwrite") == {"дз1": 25, "лаб1": 26}


def test_two_folders_of_one_name_are_two_assignments(course):
    for name in ("week1/lab/a", "week1/lab/b", "week2/lab/c", "week2/lab/d"):
        save(course.folder / f"{name}.ipynb", question("q", "x = 1 # SOLUTION", code("x", "1")))
    grader("import", course.folder, "--course", course.root)
    assignments = load_course(course.root).assignments
    assert assignments == {"week1_lab": ("a", "b"), "week2_lab": ("c", "d")}


def test_a_folder_of_otter_masters_is_imported_as_far_as_it_can_be(course):
    good = question("q", "x = 1 # SOLUTION", code("x", "1"))
    masters = {
        "lab-1": good,
        "hw1/part1": good,
        "hw1/part2": good[:-1],
        "source/notes": [prose("Notes.")],
    }
    for name, cells in (masters | {"dist/student/lab-1": [code("x = ...")]}).items():
        save(course.folder / f"{name}.ipynb", cells)
    for _ in range(2):
        said = " ".join(
            grader("import", course.folder, "--course", course.root, code=1).output.split()
        )
        assert "part2.ipynb, cell 1: `# BEGIN QUESTION` is never ended" in said
        assert said.endswith(
            "hw1/part1.ipynb part1 1 0 0 all hw1/part2.ipynb nothing: see above "
            "lab-1.ipynb lab_1 1 0 0 all source/notes.ipynb skipped: it has nothing to mark"
        )
        assert load_course(course.root).groups == {
            "lab_1": ("lab_1",),
            "part1": ("part1",),
            "hw1": ("part1",),
        }


def test_no_master_is_passed_over_for_the_name_of_its_folder(course):
    for number, name in enumerate(["release/lab", "hw1/hw", "hw2/autograder/hw"]):
        cells = question("q", f"x = {number} # SOLUTION", code("x", str(number)))
        save(course.folder / f"{name}.ipynb", cells)
    save(course.folder / "hw1/dist/autograder/hw.ipynb", [code("x = 1 # SOLUTION")])
    said = " ".join(grader("import", course.folder, "--course", course.root).output.split())
    assert "hw1/dist/autograder/hw.ipynb skipped: otter made it from a master" in said
    assert len(load_course(course.root).exercises) == 3


def test_a_timestamp_may_have_isos_letter_and_a_zones_name():
    assert read_time("2027-01-01T10:00:00 UTC").isoformat() == "2027-01-01T10:00:00+00:00"
