"""A notebook's given opening cells are run once, and every mark is as if each worker ran them."""

import pytest
from masters import code, question
from support import linux

pytestmark = linux

# Those that ran these cells themselves have a clock reading of their own.
SLOW = "import random, time\nimport numpy as np\ntime.sleep(0.15)\nbegun = time.time_ns()"


def imported(course, given, answer="x = 1", test="x == 1", files=None):
    cells = question("q", f"{answer} # SOLUTION", code(f"assert {test}"))
    course.run([code(SLOW), code(given), *cells], files=files)


def shown(course, expression, edit=""):
    """The value that it has in a new student's worker."""
    cells = course.cells()
    cells[0].source += edit
    [own] = [cell for cell in cells if "..." in cell.source]
    own.source = f"raise ValueError({expression})"
    [exercise] = course.grade(cells).exercises
    return exercise.notes[0].text


def test_they_are_run_once_for_those_who_left_them_untouched(course):
    imported(course, "data = [1, 2]")
    assert shown(course, "begun") == shown(course, "begun")
    assert shown(course, "begun", edit="\nmine = 1") != shown(course, "begun")


def test_one_student_changes_nothing_for_the_next(course):
    imported(course, "data = [1, 2]\ndef size():\n    return len(data)", "x = size()", "x == 2")
    answers = ("data.append(3)\nx = size()", "x = size()", "data = []\nx = size() + 2")
    assert [course.answered(q=one).score for one in answers] == [0, 1, 1]


def test_chance_goes_on_from_where_they_left_it(course):
    imported(course, "random.seed(3)\nfirst = random.random(), np.random.rand()")
    draws = "first, random.random(), np.random.rand(), np.random.default_rng().random()"
    assert shown(course, f"({draws})") == shown(course, f"({draws})", edit="\nmine = 1")


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("open('made.txt', 'w').write('1')", "x = int(open('made.txt').read())"),
        ("file = open('a.txt')", "x = int(file.read())"),
        ("import os\nout = os.path.abspath('out')", "x = open(out, 'w').write('a')"),
        ("import os\nplaces = [os.path.abspath('a.txt')]", "x = int(open(places[0]).read())"),
        ("import pathlib\nat = {1: pathlib.Path.cwd()}", "x = (at[1] / 'out').write_text('a')"),
        ("import os\nos.mkdir('in')\nos.chdir('in')", "x = int(os.getcwd().endswith('in'))"),
        (
            "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
            "pool.submit(int).result()",
            "x = pool.submit(int, 1).result(2)",
        ),
    ],
    ids=[
        "a new file",
        "an open file",
        "a path to write",
        "a path to read",
        "a path in a dict",
        "a folder",
        "a thread",
    ],
)
def test_what_they_leave_behind_is_there_for_each_student(course, given, answer):
    imported(course, given, answer, files={"a.txt": "1"})
    assert [course.answered(q=f"{answer}\nmine = {n}").score for n in (1, 2)] == [1, 1]


def test_an_error_in_a_given_function_has_its_place(course):
    imported(course, "def half(n):\n    return 1 / n")
    quick, own = (shown(course, "half(0)", edit=edit) for edit in ("", " # mine"))
    assert "ZeroDivisionError" in quick
    assert quick == own
