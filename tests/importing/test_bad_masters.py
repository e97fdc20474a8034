"""What an author is told about a master that cannot be imported whole."""

import pytest
from masters import answer, code, config, graded, marked, prose, question, raw, save
from support import grader

from grader.errors import GraderError
from grader.importing.reading import read_master

GOOD = question("q", "x = 1 # SOLUTION", code("x", "1"))
TEST = graded("t", 1, "assert x")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([code("x = 1")], "neither an otter master nor an nbgrader source.*Import the instructor's"),
        (GOOD[:-1], "cell 1: `# BEGIN QUESTION` is never ended. Add `# END QUESTION`"),
        (GOOD[:4] + GOOD[5:], "cell 5: `# BEGIN TESTS` cannot stand here. Add `# END SOLUTION`"),
        (GOOD[1:], "cell 2: `# BEGIN SOLUTION` cannot stand here. Add `# BEGIN QUESTION`"),
        ([*GOOD[:5], raw("# BEGIN TSETS"), *GOOD[6:]], "cell 6: `# BEGIN TSETS` is no marker"),
        ([*GOOD[:5], prose("# BEGIN TESTS"), *GOOD[6:]], "cell 6: .*Make it a raw cell"),
        (GOOD + question("q", "y = 1"), "cell 10: a question needs a name of its own"),
        (question("q", "# BEGIN SOLUTION\nx = 1", code("x")), "cell 4: .* no `# END SOLUTION` below"),
        (question("q", "x = 1", code("x"), settings="points: [1, 2]"), "cell 1: .*2 numbers for 1 tests"),
        (question("q", "x = 1", code("x"), settings="points: -1"), "cell 1: `points` must be a number"),
        (question("q", "x = 1", code("x"), settings="points: [1"), "cell 1: its settings cannot be read"),
        ([config("files: [gone.csv]"), *GOOD], "cell 1: .*gone.csv, which is missing. Put it there"),
        ([answer("a", "### BEGIN SOLUTION\nx = 1"), TEST], "cell 1: .* no `END SOLUTION` below"),
        ([answer("a", "x = 1"), graded("t", 1, "### END HIDDEN TESTS")], "cell 2: .* no `BEGIN HIDDEN TESTS` above"),
        ([answer("a", "x = 1"), graded("t", "many", "x")], "cell 2: its points are not a number"),
        ([marked(code("# YOUR CODE HERE"), "a", solution=True, checksum="0"), TEST], "students' version"),
    ],
)  # fmt: skip
def test_the_message_names_the_cell_and_the_remedy(tmp_path, cells, message):
    with pytest.raises(GraderError, match=message):
        read_master(save(tmp_path / "hw.ipynb", cells))


@pytest.mark.parametrize("text", ["", "x = 1", "[]", '{"cells": 3}', '{"cells": [{"source": 1}]}'])
def test_a_file_that_is_no_notebook_is_refused(course, tmp_path, text):
    (tmp_path / "hw.ipynb").write_text(text)
    run = grader("import", tmp_path / "hw.ipynb", "--name", "hw", "--course", course.root, code=2)
    assert "hw.ipynb" in run.output
    assert not course.stub.exists()


@pytest.mark.slow
def test_lost_points_are_listed_by_cell_and_fail_the_command(course):
    stale = question("stale", "y = 2 # SOLUTION", code("y", "3"), settings="points: 2.5")
    said = course.run(GOOD + stale, code=1)
    assert "Cell 16: This test (2.5 points) was left out. The master's own solution" in said
    assert "Points lost: 2.5." in said
    assert course.right().score == course.right().max_score == 1


@pytest.mark.slow
def test_a_missing_data_file_is_named(course):
    reading = question("n", "n = len(open('gone.csv').read()) # SOLUTION", code("n", "3"))
    said = course.run(GOOD + reading, code=1)
    assert "Cell 13: The solution fails here: FileNotFoundError" in said
    assert "gone.csv" in said
    assert "Put that file beside the master." in said


@pytest.mark.slow
def test_a_missing_data_file_is_named_even_if_no_test_is_left(course):
    reading = question("n", "n = len(open('gone.csv').read()) # SOLUTION", code("n", "3"))
    assert "cell 4: The solution fails here: FileNotFoundError" in course.run(reading, code=2)
    assert not course.stub.exists()


@pytest.mark.slow
def test_a_missing_package_is_named_with_its_command(course):
    said = course.run([code("import not_installed_here"), *GOOD])
    assert "Cell 1: `import not_installed_here` fails here. Try:" in said
    assert "pip install" in said


@pytest.mark.slow
def test_a_name_that_a_package_has_lost_is_the_only_fault_listed(course):
    said = course.run([code("from numpy import gone"), code("y = gone()"), code("y"), *GOOD])
    assert "install the version of numpy that it was written for" in said
    assert "NameError" not in said


@pytest.mark.slow
def test_points_that_no_test_gives_are_pointed_out(course):
    said = course.run(GOOD + question("untested", "y = 2 # SOLUTION", settings="points: 3"))
    assert "Cell 10: No test gives 3 of the points of untested" in said


@pytest.mark.slow
def test_a_test_that_would_write_into_the_course_is_left_out(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writing = graded("w", 1, "assert open(f'{x}.txt', 'w').write('secret')")
    said = course.run([answer("a", "x = 1"), TEST, writing], code=1)
    assert "Cell 3: This test (1 point) was left out. It writes 1.txt into the course." in said
    assert list(tmp_path.rglob("1.txt")) == []


@pytest.mark.slow
def test_a_test_that_would_run_a_students_text_is_left_out(course):
    said = course.run([answer("a", "x = 'y = 1'"), TEST, graded("e", 1, "exec(x)")], code=1)
    assert "Cell 3: This test (1 point) was left out. It uses `exec` or `eval`" in said
    assert "exec(" not in course.checks.read_text()
