"""Importing a master again."""

import pytest
from masters import code, config, question
from support import grader, write

from grader.course.course import load_course

pytestmark = pytest.mark.slow


def master(value, files="[]"):
    test = code(f"x == {value}", "True")
    return [config(f"files: {files}"), *question("q", f"x = {value} # SOLUTION", test)]


def contents(course):
    files = (path for path in course.root.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path: path.read_bytes() for path in files}


def test_the_same_master_changes_nothing(course):
    cells = master(1)
    course.run(cells)
    before = contents(course)
    course.run(cells)
    assert contents(course) == before


def test_a_changed_master_updates_the_exercise(course):
    course.run(master(1, "[old.txt]"), files={"old.txt": "old"})
    assert (course.stub.parent / "old.txt").exists()
    course.run(master(2))
    assert [course.answered(q=f"x = {x}").score for x in (1, 2)] == [0, 1]
    assert not (course.stub.parent / "old.txt").exists()


def test_an_edit_is_overwritten_only_when_asked(course):
    course.run(master(1))
    edited = course.checks.read_text() + "# mine\n"
    course.checks.write_text(edited)
    course.run(master(1))
    for _ in range(2):
        assert "test_hw.py, which you have edited. --overwrite" in course.run(master(2), code=1)
    assert course.checks.read_text() == edited
    course.run(master(2), "--overwrite")
    assert "# mine" not in course.checks.read_text()
    assert "x == 2" in course.checks.read_text()


def test_the_authors_settings_and_own_files_stay(course):
    course.run(master(1))
    settings = course.root / "exercises/course.toml"
    settings.write_text(settings.read_text().replace("\nseconds = 30", "\nseconds = 7"))
    write(course.root, {"exercises/hw/hints/hw.md": "1. Count."})
    course.run(master(2))
    exercise = load_course(course.root).one("hw")
    assert (exercise.seconds, exercise.hints) == (7, {"": ["Count."]})


def test_an_exercise_that_was_not_imported_is_left_alone(course):
    grader("new", "exercise", "hw", "--course", course.root)
    before = contents(course)
    assert "Choose another --name" in course.run(master(1), code=2)
    assert contents(course) == before


def test_a_broken_master_leaves_the_exercise_as_it_was(course):
    course.run(master(1))
    before = contents(course)
    assert "is never ended" in course.run(master(2)[:-1], code=2)
    assert contents(course) == before
