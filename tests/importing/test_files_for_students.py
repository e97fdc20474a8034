"""Which of the files beside a master reach students, and a master that is edited in the term."""

import pytest
from masters import answer, code, config, graded, question
from support import grader, write

TWO = "x = 2 # SOLUTION"
SECRETS = {
    "a name within another": (
        [
            code("open('train_key.csv')"),
            *question("q", "x = open('key.csv') # SOLUTION", code("x is x", "True")),
        ],
        {"train_key.csv": "1", "key.csv": "SECRET"},
    ),
    "a folder for the tests": (
        [
            config("files: [data]\nautograder_files: [data/more]"),
            *question("q", TWO, code("x", "2")),
        ],
        {"data/a.csv": "1", "data/more/key.csv": "SECRET"},
    ),
    "a folder that a hidden test names": (
        [
            code("from pathlib import Path\nhome = Path('data')"),
            *question("q", TWO, code("x", "2"), code("# HIDDEN\nPath('data/more') != x", "True")),
        ],
        {"data/a.csv": "1", "data/more/key.csv": "SECRET"},
    ),
    "a module that a comment seems to name": (
        [
            code("import utils  # for your answers"),
            *question(
                "q",
                TWO,
                code("x", "2"),
                code("# HIDDEN\nfrom utils.answers import KEY\nlen(KEY) > x", "True"),
            ),
        ],
        {"utils/__init__.py": "", "utils/answers.py": "KEY = 'SECRET'"},
    ),
}


def public_text(course):
    files = filter(lambda path: path.is_file(), (course.root / "exercises").rglob("*"))
    return {path.name: path.read_text("utf-8", "replace") for path in files}


@pytest.mark.parametrize(("cells", "files"), SECRETS.values(), ids=SECRETS)
def test_a_secret_file_stays_behind(course, cells, files):
    is_named_as_lost = "key.csv" in files or "utils/answers.py" in files
    course.run(cells, files=files, code=int(is_named_as_lost))
    given = public_text(course)
    assert next(iter(files)).rpartition("/")[2] in given
    assert "SECRET" not in "".join(given.values())


def test_what_the_last_cell_wrote_is_not_handed_out(course):
    cells = [*question("q", TWO, code("x", "2")), code("open('out.csv', 'w').write(str(x))")]
    assert "Delete that copy" in course.run(cells, files={"out.csv": "2"}, code=2)


def test_a_file_that_was_lacking_goes_out_once_it_is_there(course, tmp_path):
    cells = [*question("q", TWO, code("x", "2")), code("open('survey.csv').read()")]
    assert "Put that file beside the master" in course.run(cells)
    write(course.folder, {"survey.csv": "1,2"})
    grader("release", "--out", tmp_path / "out", "--course", course.root)
    assert list((tmp_path / "out").rglob("survey.csv"))


def test_a_question_keeps_its_number_when_another_goes(course):
    def asked(n):
        return [
            answer(f"cell-{n:016}", f"x = {n}"),
            graded(f"cell-a{n:015}", 1, f"assert x == {n}"),
        ]

    course.run([*asked(1), *asked(2), *asked(3)])
    cells, answers = course.cells(), iter([1, 2, 3])
    for cell in (cell for cell in cells if "NotImplemented" in cell["source"]):
        cell["source"] = f"x = {next(answers)}"
    course.run([*asked(4), *asked(2), *asked(3)])
    checks = course.grade(cells).exercises[0].checks
    assert [(check.question, check.score) for check in checks][1:] == [
        ("Question 2", 1),
        ("Question 3", 1),
    ]
