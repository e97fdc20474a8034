"""Which of the files beside a master reach students, and a master that is edited in the term."""

import sqlite3
from contextlib import closing

import pytest
from masters import answer, code, config, graded, prose, question, raw, save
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
    "a file to whose name a helper adds the suffix": (
        [
            code("from pathlib import Path\nhome = Path('data')"),
            *question("q", TWO, code("x", "2"), code("# HIDDEN\nlen('labels') > x", "True")),
        ],
        {"data/a.csv": "1", "data/labels.csv": "SECRET"},
    ),
    "a pattern that begins with a star": (
        [
            code("from pathlib import Path\nhome = Path('data')"),
            *question("q", TWO, code("x", "2"), code("# HIDDEN\nlen('*_key.csv') > x", "True")),
        ],
        {"data/a.csv": "1", "data/b_key.csv": "SECRET"},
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


def test_a_result_that_an_answer_has_cached_is_not_handed_out(course):
    cached = """
        import os
        path = "cache.txt"
        if not os.path.exists(path):
            open(path, "w").write("2") # SOLUTION
        x = int(open(path).read())
    """
    cells = question("q", cached, code("x", "2"))
    assert "Delete that copy" in course.run(cells, files={"cache.txt": "2"}, code=2)


def test_a_database_that_the_solution_has_changed_is_not_handed_out(course):
    course.folder.mkdir()
    with closing(sqlite3.connect(course.folder / "shop.db")) as shop:
        shop.execute("CREATE VIEW big AS SELECT 2")
    view = "shop.executescript('DROP VIEW big; CREATE VIEW big AS SELECT 2') # SOLUTION"
    test = code("shop.execute('SELECT * FROM big').fetchall()", "[(2,)]")
    cells = [code("import sqlite3\nshop = sqlite3.connect('shop.db')"), *question("q", view, test)]
    assert "it changes shop.db" in course.run(cells, code=2)


def test_a_file_of_the_hidden_tests_that_the_prose_names(course):
    test = code("# HIDDEN\nint(open('labels.csv').read()) == x", "True")
    cells = [prose("We score against `labels.csv`."), *question("q", TWO, test)]
    assert "Say whom it is for" in course.run(cells, files={"labels.csv": "2"}, code=2)
    course.run([config("autograder_files: [labels.csv]"), *cells])
    assert "labels.csv" not in public_text(course)


def test_verify_warns_of_points_for_nothing(course):
    course.run(question("q", "x = [1]\nx.sort() # SOLUTION", code("x", "[1]")))
    assert "An untouched answer passes" in grader("verify", "--course", course.root).output


def test_verify_warns_of_an_interval_that_can_be_typed_in(course):
    course.run(question("q", "ends = [min(1, 2), max(1, 2)] # SOLUTION", code("ends", "[1, 2]")))
    assert "A typed-in number earns all" in grader("verify", "--course", course.root).output


def test_a_helpers_verdict_that_nothing_looks_at(course):
    test = code("def close(a): return abs(a - 2) < 0.1\nclose(x)\nx > 0", "True")
    assert "Nothing looks at `close(x)`" in course.run(question("q", TWO, test), code=1)


READS_DATA = code("from pathlib import Path\nDATA = Path('data')")


def test_a_shared_folder_goes_out_without_another_masters_secrets(course):
    other = [config("autograder_files: [data/key.csv]"), *question("q", TWO, code("x", "2"))]
    course.folder.mkdir()
    save(course.folder / "other.ipynb", other)
    files = {"data/key.csv": "1", "data/table.csv": "2"}
    course.run([READS_DATA, *question("q", TWO, code("x", "2"))], files=files)
    assert [path.name for path in course.root.glob("exercises/*/data/*")] == ["table.csv"]


def test_a_folder_goes_out_without_files_whose_names_a_hidden_test_builds(course):
    test = code("# HIDDEN\nint(open(f'data/key_{1}.csv').read()) == x", "True")
    files = {"data/key_1.csv": "2", "data/table.csv": "2"}
    course.run([READS_DATA, *question("q", TWO, code("x", "2"), test)], files=files, code=1)
    assert [path.name for path in course.root.glob("exercises/*/data/*")] == ["table.csv"]


def test_an_imported_helper_that_prints_its_verdict(course):
    helper = "def close(got, want):\n    if got != want:\n        print('No')"
    cells = [code("from checker import close")]
    cells += question("q", TWO, code("close(x, 2)\nclose(1, 1)"))
    course.run(cells, files={"checker.py": helper})
    assert [course.grade([code(f"x = {x}")]).score for x in (2, 3)] == [1, 0]


def test_a_students_file_that_is_run_is_theirs(course):
    cells = [config("student_files: [mine.py]"), code("%run mine.py")]
    cells += question("q", TWO, code("f(x)", "777"))
    course.run(cells, files={"mine.py": "def f(x):\n    return x + 775"})
    assert "775" not in public_text(course)
    cells[-3] = code("%run mine.py\nf(x)", "777")
    assert "cannot `%run`" in course.run(cells, code=2)


def test_a_model_answers_picture_stays_out_of_a_folder_that_is_handed_out(course):
    written = [
        raw("# BEGIN QUESTION\nname: w\nmanual: true"),
        prose("Draw it."),
        raw("# BEGIN SOLUTION"),
    ]
    written += [prose("![](data/answer.png)"), raw("# END SOLUTION"), raw("# END QUESTION")]
    files = {"data/answer.png": "1", "data/table.csv": "2"}
    course.run([READS_DATA, *question("q", TWO, code("x", "2")), *written], files=files)
    assert [path.name for path in course.root.glob("exercises/*/data/*")] == ["table.csv"]


@pytest.mark.parametrize(
    "line", ["from src import mine", "import sys\nsys.path.append('src')\nimport mine"]
)
def test_a_students_module_in_a_folder(course, line):
    cells = [config("student_files: [src/mine.py]"), code(line)]
    cells += question("q", TWO, code("mine.f(x)", "777"))
    course.run(cells, files={"src/mine.py": "def f(x):\n    return x + 775"})
    assert "775" not in public_text(course)


def test_a_module_that_an_answer_writes_is_the_students(course):
    written = "%%writefile mine.py\ndef f():\n    return {}"
    course.run(question("q", written.format("2 # SOLUTION"), code("import mine\nmine.f()", "2")))
    assert [course.answered(q=written.format(n)).score for n in (2, 3)] == [1, 0]


def test_a_students_module_in_a_given_package(course):
    cells = [config("files: [src/__init__.py]\nstudent_files: [src/mine.py]")]
    cells += [
        code("from src import mine"),
        *question("q", "y = mine.f() # SOLUTION", code("y", "7")),
    ]
    course.run(cells, files={"src/__init__.py": "", "src/mine.py": "def f():\n    return 7"})
    work = course.cells(course.solution / "reference.ipynb")
    marks = [course.grade(work, {"src/mine.py": f"def f(): return {n}"}).score for n in (7, 8)]
    assert marks == [1, 0]


@pytest.mark.parametrize("cell", [prose("Ours is in `key.csv`."), code("# see 'key.csv'")])
def test_a_file_that_is_only_spoken_of_stays_behind(course, cell):
    said = course.run([cell, *question("q", TWO, code("x", "2"))], files={"key.csv": "SECRET"})
    assert "Only prose or a comment names key.csv" in said
    assert "key.csv" not in public_text(course)


def test_a_file_that_the_prose_names_and_the_solution_reads_goes_out(course):
    reading = question("q", "x = open('a.csv').read() # SOLUTION", code("x", "'1'"))
    course.run([prose("Load `a.csv`."), *reading], files={"a.csv": "1"})
    assert "a.csv" in public_text(course)


def test_a_module_that_an_answer_writes_replaces_any_older_copy(course):
    written = "%%writefile mine.py\ndef f():\n    return {}"
    cells = question("q", written.format("2 # SOLUTION"), code("import mine\nmine.f()", "2"))
    course.run([config("files: [mine.py]"), *cells], files={"mine.py": "def f(): return 2"})
    assert "mine.py" not in public_text(course)
    assert course.answered(q=written.format(3)).score == 0
    work = course.cells(course.solution / "reference.ipynb")
    assert course.grade(work, {"mine.py": "def f(): return 0"}).score == 1


@pytest.mark.parametrize(
    ("given", "solution", "files"),
    [
        ("home = 'data/'", "len(home + 'plot.png')", {"data/a.csv": "", "data/plot.png": "SECRET"}),
        (
            "import kit",
            "from kit.best import k",
            {"kit/__init__.py": "", "kit/best.py": "k = 'SECRET'"},
        ),
    ],
)
def test_what_only_the_solution_names_in_a_folder_stays_behind(course, given, solution, files):
    cells = [code(given), *question("q", f"{solution} # SOLUTION NO PROMPT\n{TWO}", code("x", "2"))]
    assert "Only the solution names" in course.run(cells, files=files, code=1)
    assert "SECRET" not in "".join(public_text(course).values())


def test_a_file_that_a_hidden_module_reads_is_the_hidden_tests(course):
    test = code("# HIDDEN\nfrom grading import KEY\nlen(KEY) > x", "True")
    files = {"grading.py": "KEY = open('data/key.csv').read()", "data/key.csv": "SECRET"}
    course.run([code("home = 'data/'"), *question("q", TWO, code("x", "2"), test)], files=files)
    assert "key.csv" not in public_text(course)


def test_a_file_that_was_taken_out_of_the_course_stays_out_when_it_changes(course):
    cells = [code("home = 'data/'"), *question("q", TWO, code("x", "2"))]
    course.run(cells, files={"data/key.csv": "1"})
    (course.root / "exercises/hw/data/key.csv").unlink()
    course.run(cells, files={"data/key.csv": "2"})
    assert "key.csv" not in public_text(course)


def test_a_file_that_a_docstring_speaks_of_stays_behind(course):
    stub = 'def f():\n    """Scored on `key.csv`, which you lack."""\n    return 2 # SOLUTION'
    test = code("# HIDDEN\nlen(open('key.csv').read()) > f()", "True")
    course.run(question("q", stub, test), files={"key.csv": "SECRET"})
    assert "key.csv" not in public_text(course)


def test_an_answers_result_that_a_given_cell_has_cached_is_not_handed_out(course):
    caching = code(
        "import os\nif not os.path.exists('c.txt'):\n    open('c.txt', 'w').write(str(x))"
    )
    cells = [*question("q", TWO, code("x", "2")), caching]
    assert "Delete that copy" in course.run(cells, files={"c.txt": "2"}, code=2)


def test_data_that_a_module_finds_beside_itself_cannot_be_replaced_in_silence(course):
    module = "import os\ndef load():\n    return open(os.path.dirname(__file__) + '/d.txt').read()"
    test = code("# HIDDEN\nreplace_data({'d.txt': '22'})\nassert x == reference.x")
    own = question("q", "x = len(load()) # SOLUTION", code("x", "1"), test)
    cells = [config("files: [d.txt]"), code("from kit import load"), *own]
    said = course.run(cells, files={"kit.py": module, "d.txt": "1"}, code=1)
    assert "not through `__file__`" in said


def test_a_result_that_is_saved_into_the_data_folder_is_not_handed_out(course):
    saving = (
        "OUT = DATA / 'out.txt'\nif not OUT.exists():\n    open(OUT, 'w').write('2') # SOLUTION"
    )
    cells = [code("from pathlib import Path\nDATA = Path('data')")]
    cells += question("q", f"{saving}\n{TWO}", code("x", "2"))
    assert "Delete that copy" in course.run(cells, files={"data/out.txt": "2"}, code=2)


def test_a_folder_that_a_constant_names_goes_out(course):
    given = code("import os\nDATA = 'data'\ntext = open(os.path.join(DATA, 'a.csv')).read()")
    course.run([given, *question("q", TWO, code("x", "2"))], files={"data/a.csv": "1"})
    assert "a.csv" in public_text(course)


@pytest.mark.parametrize(
    ("listing", "name"),
    [
        ("glob.glob('texts/*.txt')", "texts/a.txt"),
        ("glob.glob(os.path.join('texts', '*.txt'))", "texts/a.txt"),
        ("glob.glob('*.txt')", "a.txt"),
        ("__import__('pathlib').Path('texts').glob('[ab].txt')", "texts/a.txt"),
    ],
)
def test_files_that_are_found_by_a_pattern_go_out(course, listing, name):
    given = code(f"import glob, os\ntexts = [open(path).read() for path in {listing}]")
    cells = [given, *question("q1", "n = len(texts) # SOLUTION", code("n", "1"))]
    course.run(cells, files={name: "one", "other/b.txt": "two"})
    handed_out = [path for path in course.handout() if path.endswith(("a.txt", "b.txt"))]
    assert handed_out == [f"exercises/hw/{name}"]


@pytest.mark.parametrize("listing", ["glob.glob('cases/*.txt')", "os.scandir('cases/')"])
def test_a_test_that_would_miss_a_hidden_file_is_left_out(course, listing):
    loop = code(f"# HIDDEN\nfor path in {listing}:\n    assert f(open(path).read()) == 1")
    cells = [
        config("files: [cases/a.txt]\nautograder_files: [cases/b.txt]"),
        code("import glob, os"),
    ]
    cells += question("q1", "def f(x):\n    return len(x) # SOLUTION", code("f('a')", "1"), loop)
    said = course.run(cells, files={"cases/a.txt": "a", "cases/b.txt": "b"}, code=1)
    assert "would not find the hidden cases/b.txt" in said


def test_an_ordinary_word_hands_out_no_hidden_data(course):
    loader = "DATA = 'data'\ndef load(name):\n    return open(f'{DATA}/{name}.csv').read()"
    tests = code("m", "2"), code("# HIDDEN\nassert len(load('test')) > m")
    cells = [prose("There is a hidden test set."), code(loader)]
    cells += question("q1", "m = len(load('train')) # SOLUTION", *tests)
    course.run(cells, files={"data/train.csv": "12", "data/test.csv": "123"}, code=1)
    assert [path for path in course.handout() if ".csv" in path] == ["exercises/hw/data/train.csv"]


def test_a_second_comment_does_not_undo_a_marker(course):
    solution = "x = max(97.5,\n    2)  # SOLUTION  # noqa"
    course.run(question("q1", solution, code("assert x > 0")))
    assert "x = ..." in course.sources()


def test_of_a_tests_ignored_lines_only_its_own_call_is_kept(course):
    test = "def test_m(m, low):\n    assert m > low\n\nlow = 0 # IGNORE\ntest_m(m, low) # IGNORE\nassert m == 6.123 # IGNORE"
    course.run(question("q1", "m = 6.123 # SOLUTION", code(test)))
    assert "6.123" not in course.checks.read_text()
    assert [course.answered(q1=f"m = {m}").score for m in (3, -3)] == [1, 0]


def test_a_heading_for_a_solution_is_no_marker(course):
    cells = question("q1", "### SOLUTION ###\nx = 41 + 1", code("x", "42"))
    assert "students would get `x = 41 + 1`" in course.run(cells, code=2)


def test_a_held_out_file_that_the_prose_names_stays_back(course):
    cells = [prose("You are marked on test_y.csv."), code("DATA_DIR = 'data/'")]
    test = code("# HIDDEN\nassert len(open(DATA_DIR + 'test_y.csv').read()) == m")
    cells += question("q1", "m = 1 # SOLUTION", code("m", "1"), test)
    course.run(cells, files={"data/test_y.csv": "1", "data/train.csv": "2"}, code=1)
    assert [path for path in course.handout() if ".csv" in path] == ["exercises/hw/data/train.csv"]


def test_a_worked_example_with_the_solution_stops_a_release(course, tmp_path):
    line = "top = sorted([3, 1, 2], key=abs, reverse=True)[:2]"
    course.run(
        [
            prose(f"For example: `{line}`"),
            *question("q1", f"{line} # SOLUTION", code("top", "[3, 2]")),
        ]
    )
    said = grader("release", "--out", tmp_path / "out", "--course", course.root, code=2).output
    assert "has the solution of hw" in said
