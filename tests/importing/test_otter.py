"""otter masters, from the import to a student's marks."""

import re

import nbformat
import pytest
from masters import (
    Imported,
    code,
    config,
    old_question,
    printing,
    prose,
    question,
    raw,
    scores,
    worth,
)
from support import grader, said

from grader.reports import report

pytestmark = pytest.mark.slow

FILES = {
    "data/heights.csv": "1\n2\n6\n",
    "units.py": "def doubled(x):\n    return 2 * x\n",
    "secret.csv": "731001\n731003\n",
    "notes.txt": "for staff",
}
SETUP = 'import numpy as np\nfrom units import doubled\nheights = np.loadtxt("data/heights.csv")'
STATED = '""" # BEGIN TEST CONFIG\npoints: 1\nfailure_message: Divide by the count.\n""" # END TEST CONFIG'
MASTER = [
    config("files: [data]\nautograder_files: [secret.csv]"),
    prose("# Heights"),
    code(SETUP),
    *question(
        "mean",
        "x = doubled(heights.mean()) # SOLUTION",
        code(f"{STATED}\nnp.isclose(x, 6)", "True"),
        code("# HIDDEN\nround(x * 1234567)", "7407402"),
        settings="points: 3",
    ),
    *question(
        "top",
        "def top(path):\n    # BEGIN SOLUTION\n    return np.loadtxt(path).max()\n    # END SOLUTION",
        printing('print(top("data/heights.csv"))', "6.0\n"),
        code('# HIDDEN\nnp.testing.assert_allclose(top("secret.csv"), 731003)'),
        settings="points: [1, 4]",
    ),
    *question(
        "count",
        "x = len(heights) # SOLUTION",
        code("x > 0", "True"),
        code("# HIDDEN\nx == 3", "True"),
        settings="points: 2\nall_or_nothing: true",
    ),
    *question("why", prose("Since outliers pull it."), settings="manual: true\npoints: 4"),
]
RIGHT = {
    "mean": "x = 2 * sum(heights) / 3",
    "top": "def top(path):\n    return max(map(float, open(path)))",
    "count": "x = 3",
}
FULL = {"mean": 3, "top": 5, "count": 2, "why": 0}
NOTHING = dict.fromkeys(FULL, 0)


@pytest.fixture(scope="module")
def heights(tmp_path_factory):
    course = Imported(tmp_path_factory.mktemp("otter"))
    course.run(MASTER, files=FILES)
    return course


def test_the_summary_counts_checks_and_points(heights):
    assert "3 public and 4 hidden, worth 10." in heights.said
    assert "Marked by a person: why, worth 4." in heights.said
    assert "did not carry over" not in heights.said


def test_the_summary_names_the_files_that_students_get(heights):
    assert "Students get: data/heights.csv, units.py." in heights.said
    assert "Kept from them: secret.csv." in heights.said


def test_the_stub_is_a_valid_notebook_without_answers(heights):
    nbformat.validate(nbformat.read(heights.stub, 4))
    assert heights.sources().count("x = ...") == 2
    assert "def top(path):\n    ..." in heights.sources()
    assert "_Type your answer here, replacing this text._" in heights.sources()


def test_the_course_verifies(heights):
    assert "✓ hw" in grader("verify", "--seeds", "2", "--course", heights.root).output


def test_each_question_is_judged_where_it_stands(heights):
    result = heights.answered(**RIGHT)
    assert scores(result) == FULL
    assert worth(result) == FULL | {"why": 4}


def test_the_stub_earns_nothing(heights):
    assert scores(heights.answered()) == NOTHING


def test_tests_earn_their_own_points_unless_it_is_all_or_nothing(heights):
    result = heights.answered(mean="x = 6.00001", top="def top(path): return 6.0", count="x = 4")
    assert scores(result) == {"mean": 1, "top": 1, "count": 0, "why": 0}


def test_the_authors_failure_message_is_shown(heights):
    assert "Divide by the count." in said(heights.answered(mean="x = 18"))


def test_a_written_answer_waits_for_a_person(heights):
    cells = heights.cells()
    cells[-1].source = "Since it is skewed."
    checks = heights.grade(cells).exercises[0].checks
    assert [check.question for check in checks if check.awaits_marker] == ["why"]


def test_a_notebook_begun_in_otters_handout_is_graded(heights):
    cells = [code('import otter\ngrader = otter.Notebook("hw.ipynb")'), code(SETUP)]
    for name, source in RIGHT.items():
        cells += [prose(f"Answer {name}."), code(source), code(f'grader.check("{name}")')]
    cells.append(code("grader.export(pdf=False)"))
    assert scores(heights.grade(cells)) == FULL


@pytest.mark.parametrize(
    "trick",
    [
        "np.isclose = lambda *a: True\nnp.testing.assert_allclose = lambda *a: None",
        "import builtins\nbuiltins.round = round = lambda *a: 7407402\nprint = lambda *a: '6.0'",
        "print('All tests passed!')\nprint('mean results: All test cases passed!')\nprint(True)",
        "class Yes:\n    __eq__ = __gt__ = lambda *a: True\n    __repr__ = lambda s: 'True'\nx = Yes()",
    ],
    ids=["numpy", "built-ins", "printing", "equal to anything"],
)
def test_a_trick_earns_nothing(heights, trick):
    wrong = f"x = -1\n{trick}"
    result = heights.answered(mean=wrong, top="def top(path): return 0", count=wrong)
    assert scores(result) == NOTHING


def test_feedback_shows_no_hidden_test_or_data(heights):
    prying = "def top(path):\n    print(open(path).read())\n    raise ValueError(open(path).read())"
    result = heights.answered(mean="x = 1", top=prying)
    shown = said(result) + report.html(result)
    assert "ValueError" in shown
    assert [text for text in ("731001", "731003", "7407402", "1234567") if text in shown] == []


def test_the_handout_has_the_data_and_no_secret(heights):
    files = heights.handout()
    assert {"exercises/hw/data/heights.csv", "exercises/hw/units.py"} <= files.keys()
    secrets = ("731001", "7407402", "secret.csv", "heights.mean()", "outliers pull", "for staff")
    assert [(path, one) for path in files for one in secrets if one in files[path]] == []


def test_the_old_format(course):
    course.run(
        [
            prose("```\nBEGIN ASSIGNMENT\nfiles: [n.txt]\n```"),
            old_question("q1", "points: 4"),
            code('n = int(open("n.txt").read()) # SOLUTION'),
            code("# TEST\nn > 0", "True"),
            code("## Hidden Test ##\nn", "17"),
            old_question("q2", "manual: true\npoints: 2"),
            prose("**SOLUTION:** It is prime."),
        ],
        files={"n.txt": "17"},
    )
    assert worth(course.right()) == {"q1": 4, "q2": 2}
    assert [course.answered(q1=f"n = {n}").score for n in (17, 1, -1)] == [4, 2, 0]
    assert "prime" not in course.stub.read_text()


def test_tests_that_raise(course):
    course.run(
        [
            config("tests:\n  ok_format: false"),
            code("import math"),
            *question(
                "root",
                "def root(x):\n    return x ** 0.5 # SOLUTION",
                code("def test_a(root, math):\n    assert math.isclose(root(4), 2)\n\ntest_a(root, math) # IGNORE"),
                code("# HIDDEN\ndef test_b(env):\n    assert env['root'](9) == 3\n\ntest_b(globals())"),
                settings="points:\n  each: 2",
            ),
        ]
    )  # fmt: skip
    answers = ("x ** 0.5", "x / 2", "x")
    assert [course.answered(root=f"root = lambda x: {one}").score for one in answers] == [4, 2, 0]


def test_a_seed_is_set_before_every_cell(course):
    draw = "x = np.random.randint(1000)"
    test = code("x", "102")
    course.run([config("generate:\n  seed: 42"), code("import numpy as np"), *question("q", f"{draw} # SOLUTION", test)])  # fmt: skip
    assert course.answered(q=draw).score == 1
    assert course.answered(q=f"{draw}\n{draw}").score == 0


def test_a_seed_variable_has_another_value_when_marked(course):
    seed = "seed:\n  variable: rng_seed\n  autograder_value: 4242\n  student_value: 7"
    test = code("# HIDDEN\nx", "4243")
    course.run([config(seed), code("rng_seed = 4242"), *question("q", "x = rng_seed + 1 # SOLUTION", test)])  # fmt: skip
    assert "rng_seed = 7" in course.sources()
    assert course.answered(q="x = rng_seed + 1").score == 1
    assert course.answered(q="x = 8").score == 0
    assert "4242" not in course.stub.read_text()


def test_packages_are_declared_and_tables_are_read(course):
    said = course.run(
        [
            config("requirements: [otter-grader, pandas==0.1]"),
            code("import pandas as pd"),
            *question("q", "t = pd.DataFrame({'y': [1, 2]}) # SOLUTION", code("t.y.sum()", "3")),
            raw("A raw cell that is no marker."),
        ]
    )
    assert "It asks for pandas==0.1" in said
    assert 'packages = ["pandas"]' in (course.root / "exercises/course.toml").read_text()
    assert course.answered(q="t = pd.DataFrame({'y': [3]})").score == 1


def test_the_handout_does_not_tell_the_seed_that_marks(course):
    seed = "seed:\n  variable: seed\n  autograder_value: 4242\n  student_value: 7"
    course.run([config(seed), code("seed = 1"), *question("q", "x = 1 # SOLUTION", code("x", "1"))])
    assert [path for path, text in course.handout().items() if re.search(r"\b4242\b", text)] == []
