"""Slips that an author makes in a master, or around it. None may pass in silence."""

import shutil

import pytest
from masters import (
    answer,
    code,
    config,
    configured,
    graded,
    hidden,
    marked,
    prose,
    question,
    raw,
    save,
    scores,
    solved,
    tagged,
    worth,
)
from support import grader, write

from grader.course.course import load_course

pytestmark = pytest.mark.slow

TEST = code("v == 12")


def is_out(course, text):
    return any(text in content for content in course.handout().values())


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        ("# SOLUTION\nv = 3 * 4", "students would get `v = 3 * 4`"),
        ("w = 3 # SOLUTION\nv = w * 4 # SOLUTON", "would hand out `v = w * 4"),
        ("v = 3 * 4 # solution no prompt", "would hand out `v = 3 * 4"),
        ("import math\n# IGNORE\nv = 12 # SOLUTION", "only if `# IGNORE` is its first line"),
        ("for w in [3]: # SOLUTION\n    v = w * 4", "students would get `v = w * 4`"),
    ],
)
def test_a_marker_that_hides_nothing_stops_the_import(course, solution, message):
    assert message in course.run(question("q", solution, TEST), code=2)


@pytest.mark.parametrize("ends", [("# SOLUTION NO PROMPT", ""), ("# SOLUTION", "# SOLUTION")])
def test_no_line_of_a_marked_statement_is_handed_out(course, ends):
    course.run(
        question("q", "w = sum(  {}\n    [571 - 559]\n)  {}\nv = w # SOLUTION".format(*ends), TEST)
    )
    assert not is_out(course, "571 - 559")


@pytest.mark.parametrize(
    "test",
    [
        code("# Exactly\n# HIDDEN\nv == 571 - 559"),
        configured("points: 1", "# HIDDEN\nv == 571 - 559"),
        configured("points: 1", "# HIDDEN: it may overflow\nv == 571 - 559"),
        code("v == 571 - 559  # HIDDEN"),
        code("v == 571 - 559\n# HIDDEN"),
    ],
)
def test_a_test_is_hidden_wherever_it_says_so(course, test):
    course.run(question("q", "v = 12 # SOLUTION", test))
    assert not is_out(course, "571 - 559") and course.right().score == 1


@pytest.mark.parametrize(
    ("test", "status", "message"),
    [
        (code("v > 0\nv == 12"), 1, "Nothing looks at `v > 0`"),
        (code("for n in (1, 2):\n    v > n"), 1, "Nothing looks at `v > n`"),
        (code("v == 13", "False"), 1, "It showed `False`"),
        (code("# the hidden layer has 12\nv == 12"), 0, "It is hidden, since"),
    ],
)
def test_a_test_that_is_not_what_it_seems_is_named(course, test, status, message):
    assert message in course.run(question("q", "v = 12 # SOLUTION", test, TEST), code=status)


@pytest.mark.parametrize("marker", ["{} HIDDEN TEST", "{} Hidden Tests", "{} Solution"])
def test_a_misspelt_hidden_region_stops_the_release(course, tmp_path, marker):
    region = f"### {marker.format('BEGIN')}\nassert f(2) == 4\n### {marker.format('END')}"
    course.run([answer("a", solved("def f(x):", "return 2 * x")), graded("q", 1, region)])
    said = grader("release", "--out", tmp_path / "out", "--course", course.root, code=2).output
    assert "a marker of a master's" in said


def test_manual_questions_in_another_alphabet_stay_apart(course):
    cells = [
        marked(prose("MODEL"), name, grade=True, solution=True, points=points)
        for name, points in (("1а", 3), ("1б", 4))
    ]
    course.run(cells)
    assert sum(worth(course.right()).values()) == 7


def test_otters_seed_stays_behind(course):
    course.run(
        [
            config("generate: {seed: 918273}"),
            *question("q", "v = 12 # SOLUTION", TEST),
            raw("End of homework. Hand it in."),
        ]
    )
    assert load_course(course.root).one("hw").seed == 918273 and not is_out(course, "918273")


@pytest.mark.parametrize("path", ["DATA / 'holdout.csv'", "Path(f'{DATA}/holdout.csv')"])
def test_a_file_that_only_a_hidden_test_names_is_not_in_its_folder(course, path):
    given = code("from pathlib import Path\nDATA = Path('data')")
    test = code(f"# HIDDEN\nv == int(({path}).read_text()[:2])")
    files = {"data/train.csv": "1", "data/holdout.csv": "12 SECRET"}
    said = course.run([given, *question("q", "v = 12 # SOLUTION", TEST, test)], files=files, code=1)
    assert "was left out" in said and not is_out(course, "12 SECRET")


def test_a_linked_file_is_handed_out_or_named(course):
    links = "[a](notes.pdf#page=3) ![b](fig(1).png) [c][t] ![d](../up.png) [e](primer.ipynb) ![f](late.png)\n\n[t]: table.pdf"
    files = dict.fromkeys(
        ("notes.pdf", "fig(1).png", "table.pdf", "../up.png", "primer.ipynb"), "x"
    )
    said = course.run([prose(links), *question("q", "v = 12 # SOLUTION", TEST)], files=files)
    assert all(f"It links to {name}" in said for name in ("../up.png", "primer.ipynb", "late.png"))
    write(course.folder, {"late.png": "x"})
    names = {path.rpartition("/")[2] for path in course.handout()}
    assert {"notes.pdf", "fig(1).png", "table.pdf", "late.png"} <= names


def test_a_correction_to_a_locked_cell_reaches_earlier_handouts(course):
    def master(alpha, right):
        given = tagged(code(f"alpha = {alpha}"), "locked")
        given.id = "given"
        return [given, *question("q", "v = 2 * alpha # SOLUTION", code(f"# HIDDEN\nv == {right}"))]

    course.run(master(5, 10))
    handed_in = course.cells()
    [cell] = [one for one in handed_in if one.source == "v = ..."]
    cell.source = "v = 2 * alpha"
    course.run(master(6, 12))
    assert scores(course.grade(handed_in)) == {"q": 1}


def source(factor):
    return [
        answer("a", solved("def f(x):", f"return {factor} * x")),
        graded("q", 1, hidden(f"assert f(1) == {factor}")),
    ]


def test_an_exercise_whose_master_is_gone_is_named_and_never_overwritten(course, tmp_path):
    first = save(tmp_path / "week1/hw.ipynb", source(2))
    grader("import", first, "--course", course.root)
    first.unlink()
    assert "hw is used as it was last imported" in grader("verify", "--course", course.root).output
    second = save(tmp_path / "week2/hw.ipynb", source(3))
    assert (
        "choose another --name" in grader("import", second, "--course", course.root, code=2).output
    )
    assert "2 * x" in (course.solution / "reference.ipynb").read_text()


def test_an_nbgrader_course_that_changes_during_the_term(course, tmp_path):
    theirs = tmp_path / "theirs"
    settings = "c.CourseDirectory.db_assignments = [dict(name='ps1', duedate='{} 17:00:00 UTC')]"
    write(theirs, {"nbgrader_config.py": settings.format("2020-01-10")})
    save(theirs / "source/ps1/p1.ipynb", source(2))
    grader("import", theirs, "--course", course.root)
    second = save(theirs / "source/ps1/p2.ipynb", source(3))
    grader("import", theirs, "--course", course.root)
    write(theirs, {"nbgrader_config.py": settings.format("2020-02-20")})
    grader("release", "--out", tmp_path / "out", "--course", course.root)
    assert load_course(course.root).settings.assignments["ps1"].deadline.month == 2
    shutil.move(second, second.with_stem("part2"))
    assert "ps1_p2 still counts" in grader("import", theirs, "--course", course.root, code=1).output


@pytest.mark.parametrize(
    ("start", "count", "test"),
    [
        ("calls = 0", "global calls; calls += 1", "calls = 0\nassert twice(3) == 6 and calls < 2"),
        ("calls = 0", "global calls; calls += 1", "old = calls\ntwice(3)\nassert calls - old < 2"),
        ("seen = [1]", "seen.append(x)", "seen.clear()\ntwice(3)\nassert len(seen) < 2"),
    ],
)
def test_a_test_sees_what_the_calls_of_an_answer_have_changed(course, start, count, test):
    given = code(f"{start}\ndef probe(x):\n    {count}\n    return x")
    solution = answer("a", solved("def twice(x):", "return 2 * probe(x)"))
    course.run([given, solution, graded("t", 1, test)])
    assert course.right().score == 1
    assert course.answered(t="def twice(x):\n    return probe(x) + probe(x)").score == 0


def test_every_test_function_of_a_cell_is_called(course):
    tests = "import math\ndef test_a():\n    assert v > 0\ndef test_b():\n    assert math.isclose(v, 12)"
    course.run(question("q", "v = 12 # SOLUTION", code(tests)))
    assert (course.right().score, course.answered(q="v = 13").score) == (1, 0)


@pytest.mark.parametrize(
    "solution",
    [
        "for w in [\n    571 - 559,\n]:  # SOLUTION\n    v = w  # SOLUTION",
        "if (\n    571 - 559\n):  # SOLUTION\n    v = 12  # SOLUTION",
        "w = abs(\n    571 - 559\n)  # SEED\nv = 12 # SOLUTION",
        "import random\nrandom.seed(571 - 559) #SEED\nv = 12 # SOLUTION",
    ],
)
def test_a_wrapped_head_or_seed_stays_behind(course, solution):
    course.run(question("q", solution, TEST))
    assert not is_out(course, "571 - 559")


def test_a_test_that_needs_a_seed_which_students_never_get_is_named(course):
    solution = "import random\nrandom.seed(42) # SEED\nv = random.random() # SOLUTION"
    cells = question("q", solution, code("abs(v - 0.6394267984) < 1e-9"))
    assert "Points lost: 1" in course.run(
        [*cells, *question("r", "v = 12 # SOLUTION", TEST)], code=1
    )


def test_an_import_can_be_the_answer(course):
    course.run(question("q", "from math import pi # SOLUTION", code("abs(pi - 3.1416) < 1e-3")))
    assert (course.right().score, course.answered(q="pi = 3").score) == (1, 0)


def test_a_test_that_prints_its_comparison_with_the_reference_can_fail(course):
    course.run(question("q", "v = 12 # SOLUTION", code("# HIDDEN\nprint(v == reference.v)")))
    assert (course.right().score, course.answered(q="v = 3").score) == (1, 0)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([raw("## ASSIGNMENT CONFIG\nseed: 5")], "is no marker of otter's"),
        (
            [
                config("seed: {variable: seed, autograder_value: 987, student_value: 1}"),
                code("n, seed = 10, 987"),
            ],
            "the secret seed",
        ),
    ],
)
def test_settings_that_would_go_to_students_stop_the_import(course, cells, message):
    assert message in course.run([*cells, *question("q", "v = 12 # SOLUTION", TEST)], code=2)


@pytest.mark.parametrize(
    ("use", "files", "test"),
    [
        ('FOLDER = "pack"', "files: [pack/plots.py]", "v == 12"),
        ("from pack import plots", "files: [pack/plots.py]", "v == 12"),
        ("from pack import plots", "name: hw", "# HIDDEN\nfrom pack.answers import V\nv == V"),
    ],
)
def test_a_folder_with_code_in_it_keeps_what_is_not_for_students(course, use, files, test):
    cells = [config(files), code(use), *question("q", "v = 12 # SOLUTION", TEST, code(test))]
    pack = {"pack/plots.py": "SIZE = 3", "pack/answers.py": "V = 571 - 559"}
    course.run(cells, files=pack, code=int("answers" in test))  # that test is named as left out
    assert is_out(course, "SIZE = 3") and not is_out(course, "571 - 559")


@pytest.mark.parametrize(
    "ban",
    [
        "from numpy import linalg\nwith patch.object(linalg, 'norm', None):",
        "for name in ['numpy.linalg.norm']:\n  with patch(name, None):",
        "with patch.multiple(np.linalg, norm=None):",
    ],
)
def test_each_way_to_ban_a_function_reaches_the_student(course, ban):
    test = (
        f"import numpy as np\nfrom unittest.mock import patch\n{ban}\n    assert size([3, 4]) == 5"
    )
    right = solved("def size(x):", "return sum(one * one for one in x) ** 0.5")
    course.run([answer("q", right), graded("t", 1, test)])
    lazy = "import numpy as np\ndef size(x):\n    return np.linalg.norm(x)"
    assert (course.right().score, course.grade([answer("q", lazy)]).score) == (1, 0)


def test_a_shell_line_takes_no_assertion_with_it(course):
    test = "try:\n    assert sq(3) == 9\nfinally:\n    !true\nassert sq(0) == 0"
    course.run([answer("q", solved("def sq(x):", "return x * x")), graded("t", 1, test)])
    assert (
        course.right().score,
        course.grade([answer("q", "def sq(x):\n    return 2 * x")]).score,
    ) == (1, 0)


def test_a_file_that_the_solution_writes_is_not_handed_out(course):
    solution = "v = 12 # SOLUTION\nopen('answer.txt', 'w').write(str(v))"
    said = course.run(question("q", solution, TEST), files={"answer.txt": "12"}, code=2)
    assert "it writes answer.txt" in said
