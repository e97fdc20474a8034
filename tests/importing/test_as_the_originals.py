"""What students get, and their marks, are as in otter and in nbgrader."""

import json
import subprocess

import pytest
from masters import (
    Imported,
    answer,
    block,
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
    solved,
    tagged,
    worth,
)
from support import GRADER, gradebook, grader, said, verdicts, write

from grader.course.course import load_course

pytestmark = pytest.mark.slow

ONE = question("q", "x = 1 # SOLUTION", code("x", "1"))
SOURCE = [answer("a", "x = 1"), graded("q", 1, "assert x == 1")]


@pytest.fixture
def nbgrader(tmp_path):
    return Imported(tmp_path, "nb/source/ps1")


def configure(course, text):
    write(course.folder.parents[1], {"nbgrader_config.py": f"c = get_config()\n{text}\n"})


# otter


@pytest.mark.parametrize(
    ("given", "test"),
    [
        ("from mine import twice", "twice(3)"),
        ("import mine", "mine.twice(3)"),
        ("from mine import *", "twice(3)"),
        ("", "import mine\nmine.twice(3)"),
        ("", "def six():\n    from mine import twice\n    return twice(3)\nsix()"),
    ],
)
def test_a_student_file_is_the_students_to_write(course, given, test):
    cells = [config("student_files: [mine.py]"), code(given), *question("q", "", code(test, "6"))]
    course.run(cells, files={"mine.py": "def twice(x):\n    return 2 * x  # MODEL\n"})
    assert "Students write: mine.py" in course.said
    assert [
        name for name, text in course.handout().items() if "mine.py" in name or "MODEL" in text
    ] == []
    own = ["def twice(x): return x + x", "def twice(x): return x"]
    assert [course.grade(course.cells(), {"mine.py": text}).score for text in own] == [1, 0]
    assert "✓ hw" in grader("verify", "--seeds", "2", "--course", course.root).output


def test_a_class_that_changes_only_its_own_files_has_work(course, tmp_path):
    test = code("open('n.txt').read().strip() == '6'", "True")
    course.run([config("student_files: [n.txt]"), *question("q", "", test)], files={"n.txt": "6"})
    for who, text in (("ada", "6\n"), ("bo", "7")):
        save(write(tmp_path / "class" / who, {"n.txt": text}) / "hw.ipynb", course.cells())
    grader("grade", tmp_path / "class", "--out", tmp_path / "out", "--course", course.root, "-j1")
    assert [row["total"] for row in gradebook(tmp_path / "out").values()] == ["1", "0"]


def test_a_module_that_only_the_solution_imports_is_not_handed_out(course):
    cells = question("q", "from key import x # SOLUTION", code("x", "41"))
    assert "Only the solution names key.py" in course.run(cells, files={"key.py": "x = 41"}, code=1)
    assert not any("key.py" in name for name in course.handout())
    assert [course.answered(q=one).score for one in ("x = 41", "from key import x")] == [1, 0]


def test_a_public_test_that_needs_an_autograder_file_is_marked_and_hidden(course):
    cells = [
        config("autograder_files: [key.py]"),
        *question("q", "x = 41 # SOLUTION", code("import key\nx == key.x", "True")),
    ]
    assert "Cell 8: It is hidden here" in course.run(cells, files={"key.py": "x = 41"})
    assert [course.answered(q=f"x = {x}").score for x in (41, 4)] == [1, 0]


@pytest.mark.parametrize(
    "source", ["x = sum(\n    [40, 1]\n)  # SOLUTION", "x = sum(  # SOLUTION\n    [40, 1]\n)"]
)
def test_a_marker_at_either_end_blanks_a_whole_statement(course, source):
    course.run(
        [
            prose("**Solution:** An example."),
            code("y = 1  # solution"),
            *question("q", source, code("x", "41")),
        ]
    )
    assert course.sources()[:4] == [
        "**Solution:** An example.",
        "y = 1  # solution",
        "Answer q.",
        "x = ...",
    ]


def test_students_get_just_the_files_that_their_notebook_names(course):
    files = dict.fromkeys(
        [
            "data/a.csv",
            "data/key.csv",
            "data/b.csv",
            "raw/a.csv",
            "raw/key.csv",
            "book.txt",
            "m.save",
        ],
        "1",
    )
    given = "import os\ndata = open(file='data/a.csv').read()\nlen(data), os.listdir('raw'), open('m.save')"
    test = code("# HIDDEN\nx == int(open('raw/key.csv').read())", "True")
    course.run(
        [prose("See [the book](book.txt)."), code(given), *question("q", "x = 1 # SOLUTION", test)],
        files=files,
    )
    assert load_course(course.root).one("hw").given_files == (
        "book.txt",
        "data/a.csv",
        "m.save",
        "raw/a.csv",
    )


def test_a_markdown_cell_is_split_at_each_fence(course):
    def fence(text):
        return f"```otter\n{text}\n```"

    opening = fence("# BEGIN QUESTION\nname: why\nmanual: true\npoints: 2")
    parts = [
        "Before.",
        opening,
        "Why?",
        fence("# BEGIN SOLUTION"),
        "MODEL",
        fence("# END SOLUTION"),
    ]
    course.run([prose("\n".join([*parts, fence("# END QUESTION"), "After."])), *ONE])
    assert course.sources()[:4] == [
        "Before.",
        "Why?",
        "_Type your answer here, replacing this text._",
        "After.",
    ]
    assert worth(course.right()) == {"why": 2, "q": 1}
    assert len({cell.id for cell in course.cells()}) == len(course.cells())


def test_a_cell_is_ignored_just_where_otter_ignores_it(course):
    cells = [
        code("# IGNORED: answer key\nkey = 1"),
        prose("## Ignore missing values"),
        prose("## ignore ##\nNo"),
    ]
    assert "Cell 1: It is dropped, as in otter" in course.run([*cells, *ONE])
    assert course.sources()[:2] == ["## Ignore missing values", "Answer q."]


def test_a_cell_tagged_otter_ignore_is_handed_out_and_not_run(course):
    spoiling = tagged(code("k = 5"), "otter_ignore")
    course.run([code("k = 1"), spoiling, *question("q", "x = k # SOLUTION", code("x + k", "2"))])
    assert course.cells()[1].metadata.tags == ["otter_ignore"]
    assert course.answered(q="x = k").score == 1


def test_a_manual_question_without_points_has_none(course):
    said = course.run([*ONE, *question("why", prose("Because."), settings="manual: true")])
    assert "why is manual, but has no points" in said
    assert course.right().max_score == 1


def test_a_test_of_the_last_value_shown_is_named_as_unsupported(course):
    said = course.run([*ONE, *question("r", "1 + 1 # SOLUTION", code("_", "2"))], code=1)
    assert "Cell 16: This test (1 point) was left out. It reads `_`" in said
    assert "not supported" in said


@pytest.mark.parametrize("folder", ["./code", "../shared"])
def test_a_module_on_an_added_path_is_the_courses_own(course, folder):
    given = code(f"import sys\nsys.path.append({folder!r})\nfrom units import metre")
    cells = [given, *question("q", "x = 2 * metre() # SOLUTION", code("x == 2 * metre()", "True"))]
    course.folder.mkdir()
    said = course.run(
        cells, files={f"{folder}/units.py": "def metre(): return 100", f"{folder}/key.txt": ""}
    )
    assert "pip install" not in said and "key.txt" not in said
    assert [course.answered(q=f"x = {x}").score for x in (200, 2)] == [1, 0]


def test_the_settings_that_change_the_handout_are_honoured(course):
    settings = (
        "show_question_points: true\ncheck_all_cell: true\nexport_cell:\n  instructions: Zip it."
    )
    cells = question(
        "q", "x = 1 # SOLUTION", code("x", "1"), settings="points: 2\ncheck_cell: false"
    )
    course.run([config(settings), code("import otter\ngrader = otter.Notebook()"), *cells])
    assert course.sources() == [
        "Answer q.\n\n_Points:_ 2",
        "x = ...",
        "## Submission\n\nZip it.",
        'from grader import check_notebook\ncheck_notebook("hw")',
    ]
    assert course.cells()[0].metadata.editable is False


@pytest.mark.parametrize(
    ("cells", "status", "message"),
    [
        (
            [config("solutions_pdf: true"), *ONE],
            0,
            "Cell 1: These settings have no effect here: `solutions_pdf`",
        ),
        (
            [config("generate:\n  score_threshold: 0.5"), *ONE],
            1,
            "Cell 1: The setting `score_threshold` has no",
        ),
        ([config("autograder_file: [a]"), *ONE], 1, "Did you mean 'autograder_files'?"),
        (
            question("q", "x = 1 # SOLUTION", code("x", "1"), settings="pionts: 3"),
            1,
            "Cell 1: The setting `pionts`",
        ),
        (
            question("q", "x = 1 # SOLUTION", configured("hiden: true", "x == 1")),
            1,
            "Cell 7: The setting `hiden`",
        ),
        (
            question("q", "x = 1 # SOLUTION", configured("success_message: Good", "x == 1")),
            0,
            "Cell 7: Its `success",
        ),
        (
            [code("# BEGIN PLUGIN\nplugin: a.B\n# END PLUGIN"), *ONE],
            1,
            "Cell 1: Its call of an otter plugin",
        ),
        (
            question("q", "x = 1", code("x", "1")),
            1,
            "Cell 4: It is a solution, but has no `# SOLUTION`",
        ),
        (
            question("q", "x = 1 # solution", code("x", "1")),
            2,
            "cell 4: otter would hand out `x = 1 # solution`",
        ),
        (
            [prose("```otter\n# BEGIN QUESTION"), *ONE],
            2,
            "cell 1: its ```otter block is never closed",
        ),
        (
            question(
                "q", "x = 1 # SOLUTION", code("# Note\n" + configured("hidden: true", "x").source)
            ),
            2,
            "cell 7: otter reads",
        ),
        (
            [*ONE, *question("p", "print(2)", settings="manual: true\npoints: 1")],
            1,
            "Cell 13: It is a solution, but",
        ),
        ([*ONE, code("# HIDDEN\nx == 1")], 1, "Cell 10: It lies outside the tests"),
        (
            [*ONE[:2], code("y = 2  # solution"), *ONE[2:]],
            1,
            "Cell 3: Students get `y = 2 # solution`",
        ),
        (
            [
                answer("a", "x = 1"),
                graded("q", 1, "import numpy\nwith numpy.errstate(all='raise'):\n    assert x"),
            ],
            1,
            "Cell 2: How it sets numpy",
        ),
        (
            [answer("a", "x = [1]\ny = [1]"), graded("q", 1, "assert y == x\nassert y is not x")],
            1,
            "Cell 2: It gets copies, so it cannot tell whether `y` is `x`",
        ),
        (
            [
                answer("a", "x = 1"),
                graded("q", 1, "import sys\nsys.setrecursionlimit(999)\nassert x"),
            ],
            1,
            "Cell 2: Its recursion limit",
        ),
    ],
)
def test_whatever_is_not_honoured_is_named_by_its_cell(course, cells, status, message):
    assert message in course.run(cells, code=status)


OK_TEST = {
    "name": "q1",
    "points": 3,
    "suites": [
        {
            "cases": [
                {"code": ">>> f(1)\n2\n>>> y = f(2)\n>>> print(y)\n4\n", "hidden": False},
                {"code": ">>> f(4321)\n8642\n", "hidden": True, "points": 2},
            ],
            "type": "doctest",
        }
    ],
}
RAISING_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = "q2"
points = 2
@test_case(points=None, hidden=True)
def test_n(n):
    assert n == 17
"""
SOLUTION_NOTEBOOK = [
    code('# Initialize Otter\nimport otter\ngrader = otter.Notebook("hw.ipynb")'),
    prose("Double it."),
    code("def f(x):\n    return 2 * x # SOLUTION"),
    code('grader.check("q1")'),
    prose("<!-- BEGIN QUESTION -->\n\nWhy?\n\n_Points:_ 4"),
    tagged(prose("MODEL"), "otter_assign_solution_cell"),
    prose("<!-- END QUESTION -->\n\nCount."),
    code("n = 17 # SOLUTION"),
    code('grader.check("q2")'),
    code("grader.export()"),
]


def test_otters_solution_notebook_is_imported_with_its_tests(course):
    tests = {"tests/q1.py": f"OK_FORMAT = True\ntest = {OK_TEST!r}", "tests/q2.py": RAISING_TEST}
    course.run(SOLUTION_NOTEBOOK, files=tests)
    assert list(worth(course.right()).values()) == [3, 4, 2]
    answers = ["f = lambda x: x + x", "f = lambda x: 2 * x % 10", "f = lambda x: 4"]
    assert [course.answered(q1=one, q2="n = 17").score for one in answers] == [5, 3, 2]
    handout = "".join(course.handout().values())
    assert "Double it." in handout
    assert [text for text in ("8642", "MODEL", "import otter", "2 * x") if text in handout] == []


def test_a_solution_notebook_does_not_hand_out_the_seed_that_marks(course):
    files = {
        "tests/q1.py": f"test = {OK_TEST!r}",
        "otter_config.json": '{"seed": 987654, "seed_variable": "sd"}',
    }
    course.run([code("sd = 987654"), *SOLUTION_NOTEBOOK[:4]], files=files)
    assert not any("987654" in text for text in course.handout().values())


def test_a_notebook_with_tests_and_no_marked_solution_is_refused(course):
    cells = [SOLUTION_NOTEBOOK[0], code("def f(x): return 2 * x"), SOLUTION_NOTEBOOK[3]]
    said = course.run(cells, files={"tests/q1.py": f"test = {OK_TEST!r}"}, code=2)
    assert "no `# SOLUTION` to say what students must not see" in said


# nbgrader


def test_ignored_files_and_backups_are_never_handed_out(nbgrader):
    configure(
        nbgrader, "c.CourseDirectory.ignore = ['*.key']\nc.CourseDirectory.ignore.append('private')"
    )
    names = ["a.key", "private/b.csv", "hw.ipynb~", "stub.py.bak", "#hw.py#", "data.csv"]
    nbgrader.run([prose("See (a.key)."), *SOURCE], files=dict.fromkeys(names, "1"))
    write(nbgrader.stub.parent, {"hw.py.bak": "x = 1"})
    given = {
        name
        for name in nbgrader.handout()
        if name.startswith("exercises/hw/") and "checks/" not in name
    }
    assert given == {"exercises/hw/hw.ipynb", "exercises/hw/data.csv"}


def test_a_setting_that_keeps_secrets_and_cannot_be_read_stops_the_import(nbgrader):
    configure(nbgrader, "c.CourseDirectory.ignore = usual + ['*.key']")
    assert "nbgrader_config.py, line 2: `ignore`" in nbgrader.run(SOURCE, code=2)


def test_the_courses_own_stub_header_and_limit_are_used(nbgrader):
    settings = [
        "ClearSolutions.code_stub = '# TODO'",
        "IncludeHeaderFooter.header = 'top.ipynb'",
        "Execute.timeout = 90",
    ]
    configure(nbgrader, "\n".join(f"c.{setting}" for setting in settings))
    save(nbgrader.folder.parents[1] / "top.ipynb", [prose("Read this first.")])
    nbgrader.run(SOURCE)
    assert nbgrader.sources()[:2] == ["Read this first.", "# TODO"]
    assert load_course(nbgrader.root).one("hw").seconds == 90


def test_a_late_penalty_of_nbgraders_is_named(nbgrader):
    configure(
        nbgrader, "c.LateSubmissionPlugin.penalty_method = 'zero'\nc.LimitOutput.max_lines = 5"
    )
    said = nbgrader.run(SOURCE, code=1)
    assert (
        "LateSubmissionPlugin.penalty_method has no effect" in said
        and "LimitOutput.max_lines" in said
    )


def test_a_file_that_nbgrader_does_not_overwrite_is_the_students(nbgrader):
    configure(nbgrader, "c.Autograde.exclude_overwriting = {'ps1': ['mine.py']}")
    nbgrader.run(
        [code("import mine"), graded("q", 1, "assert mine.k == 2")], files={"mine.py": "k = 2"}
    )
    assert "exercises/hw/mine.py" in nbgrader.handout()
    assert [
        nbgrader.grade(nbgrader.cells(), {"mine.py": f"k = {k}"}).score for k in ("1 + 1", 3)
    ] == [1, 0]


def test_a_marking_scheme_reaches_the_marker_and_no_student(course):
    scheme = "Prove it.\n=== BEGIN MARK SCHEME ===\nOne for induction.\n=== END MARK SCHEME ==="
    course.run([*SOURCE, marked(prose(scheme), "proof", task=True, points=2)])
    assert "One for induction." in (course.solution / "test_hw_hidden.py").read_text()
    assert not any("induction" in text for text in course.handout().values())


def test_a_given_draw_is_the_notebooks_own(course):
    seeding, drawing = (
        code("import numpy as np\nrng = np.random.default_rng(1)"),
        code("x = rng.normal(size=3)"),
    )
    course.run(
        [
            seeding,
            drawing,
            answer("a", "m = x.mean()"),
            graded("q", 1, hidden("assert m == x.mean()")),
        ]
    )
    cells = course.cells()
    cells.insert(1, code("rng.normal()"))
    for source, score in (("m = np.mean(x)", 1), ("m = x[0]", 0)):
        cells[3].source = source
        assert course.grade(cells).score == score


def test_a_test_sees_what_the_notebook_did_to_given_data(course):
    test = graded("q", 1, hidden("assert middle() == 2\nassert data == [3, 1, 2]"))
    course.run(
        [
            code("data = [3, 1, 2]"),
            answer("a", solved("def middle():", "return sorted(data)[1]")),
            test,
        ]
    )
    answers = [
        "middle = lambda: sorted(data)[1]",
        "data.sort()\nmiddle = lambda: data[1]",
        "middle = lambda: data.sort() or 2",
    ]
    assert [course.answered(q=one).score for one in answers] == [1, 0, 0]


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("x = 3\ntolerance = 10", "review"),
        ("x = 3\nglobals()['tolerance'] = 10", "review"),
        ("x = 1\ntolerance = 10", "passed"),
        ("x = 3\ncase.assertLess = lambda *_: None", "failed"),
    ],
)
def test_a_pass_that_rests_on_a_change_to_given_data_is_no_mark(course, source, verdict):
    given = code("import unittest\ntolerance, case = 0.1, None\ncase = unittest.TestCase()")
    tests = (
        graded("q", 1, hidden("assert abs(x - 1) < tolerance")),
        graded("r", 1, hidden("case.assertLess(x, 2)")),
    )
    course.run([given, answer("a", "x = 1"), *tests])
    [statuses] = verdicts([course.answered(q=source)])
    assert statuses.split()[-1 if "case" in source else 0] == verdict


def test_a_locked_cell_is_run_as_the_course_wrote_it(course):
    given = marked(code("rate = 2"), "rate", locked=True)
    course.run(
        [
            given,
            answer("a", solved("def f(x):", "return rate * x")),
            graded("q", 1, hidden("assert f(3) == 6")),
        ]
    )
    cells = course.cells()
    cells[0].source = "rate = 5"
    for source, score in (("f = lambda x: rate * x", 1), ("f = lambda x: rate * x - 9", 0)):
        cells[1].source = source
        result = course.grade(cells)
        assert result.score == score
    assert "Cell 1 is locked" in said(result)


def test_an_answer_that_was_made_markdown_is_run(course):
    course.run(SOURCE)
    cells = course.cells()
    cells[0] = marked(prose("x = 1"), "a")
    assert course.grade(cells).score == 1


def test_a_word_hands_out_no_folder(course):
    given = code(
        "import os\nabout = {'data': 1}\nn = open(os.path.join('data', 'train.csv')).read()"
    )
    course.run([given, *ONE], files={"data/train.csv": "1", "data/labels.csv": "2"})
    assert load_course(course.root).one("hw").given_files == ("data/train.csv",)


def test_a_function_may_read_what_a_test_cell_sets(course):
    tests = (
        graded("q", 1, hidden("n = 4\nassert f(n) == 8")),
        graded("r", 1, hidden("wanted = 2\nassert f(1) == wanted")),
    )
    course.run([answer("a", solved("def f(x):", "return 2 * x")), *tests])
    results = [course.answered(q=f"def f(x): return {one}") for one in ("2 * n", "wanted")]
    assert [verdict.split()[n] for n, verdict in enumerate(verdicts(results))] == [
        "passed",
        "review",
    ]
    assert "`wanted`, which only the test's own cell sets" in said(results[1])


@pytest.mark.parametrize("asked", ["Plant", "Plant()"])
def test_dir_gives_the_students_own_names(course, asked):
    course.run(
        [
            answer("a", "class Plant:\n    def grow(self): pass"),
            graded("q", 1, f"assert 'grow' in dir({asked})"),
        ]
    )
    assert [
        course.answered(q=f"class Plant:\n    {body}").score for body in ("grow = 1", "pass")
    ] == [1, 0]


def test_a_submodule_that_another_import_loaded_is_there_when_work_is_graded(course, tmp_path):
    """In new processes, since this one may have it already."""
    given = code("import xml\nfrom xml.dom import minidom")
    master = save(
        course.folder / "hw.ipynb",
        [
            given,
            answer("a", "x = 1"),
            graded("q", 1, "assert xml.dom.minidom.Node.ELEMENT_NODE == x"),
        ],
    )
    subprocess.run([*GRADER, "import", master], cwd=course.root, check=True)
    check = [
        *GRADER,
        "check",
        course.solution / "reference.ipynb",
        "--format",
        "json",
        "--unconfined",
    ]
    assert (
        json.loads(subprocess.run(check, cwd=course.root, capture_output=True).stdout)["score"] == 1
    )


def test_our_own_blocks_reach_no_student(course):
    mistake = block("MISTAKE", prose("Too small."), raw("x = -77"), settings="name: small")
    course.run([*ONE[:-1], *block("HINTS", prose("Count.")), *mistake, ONE[-1]])
    assert not any(text in course.stub.read_text() for text in ("-77", "Too small", "Count."))
    assert load_course(course.root).one("hw").hints == {"x": ["Count."]}


def test_a_test_that_uses_a_name_of_an_earlier_one_does_not_fail_with_it(course):
    tests = [
        graded("t1", 1, "for m in range(1, 4):\n    assert f(m) == m"),
        graded("t2", 2, "assert g(m) == -m"),
    ]
    course.run(
        [
            answer("a", solved("def f(x):", "return x")),
            answer("b", solved("def g(x):", "return -x")),
            *tests,
        ]
    )
    for f, g, expected in (("x", "-x", 3), ("0", "-x", 2), ("1 / 0", "-x", 2), ("0", "x", 0)):
        cells = course.cells()
        cells[0].source, cells[1].source = f"def f(x): return {f}", f"def g(x): return {g}"
        assert course.grade(cells).score == expected


def test_a_seed_that_is_set_twice_and_a_change_to_given_data_are_seen(course):
    draws = "np.random.seed(0)\na = f()\nnp.random.seed(0)\nassert f() == a"
    keeps = "before = data.copy()\nassert g() == 3\nassert data == before"
    solution = "def f():\n    return np.random.rand()\ndef g():\n    return max(data)"
    given = code("import numpy as np\ndata = [3, 1]")
    course.run([given, answer("a", solution), graded("q", 1, draws), graded("r", 2, keeps)])
    sorts = solution.replace("return max(data)", "data.sort()\n    return data[-1]")
    assert [course.answered(q=one).score for one in (solution, sorts)] == [3, 1]


def test_a_written_solution_may_begin_on_a_later_line(course):
    course.run([*ONE[:2], prose("Your answer:\n\n**SOLUTION:** It is SKEWED."), *ONE[2:]])
    assert not any("SKEWED" in content for content in course.handout().values())


def test_a_later_change_to_an_earlier_argument_or_result_is_seen(course):
    solution = (
        "def f(x, seen=None):\n    return [x]\n"
        "class Model:\n    def __init__(self, x): self.x = x\n    def fit(self): self.x = self.x - 1\n"
    )
    kept = "a = f(1)\nb = f(2)\nassert a[-1] == 1 and b[-1] == 2"
    unchanged = "x = np.ones(2)\nm = Model(x)\nm.fit()\nassert x.sum() == 2 and m.x.sum() == 0"
    tests = [graded("q", 1, kept), graded("r", 2, unchanged)]
    course.run([code("import numpy as np"), answer("a", solution), *tests])
    shares = solution.replace("None):\n    return [x]", "[]):\n    seen.append(x)\n    return seen")
    in_place = solution.replace("self.x = self.x - 1", "self.x -= 1")
    assert [course.answered(q=one).score for one in (solution, shares, in_place)] == [3, 2, 1]


@pytest.mark.parametrize(
    "test",
    [
        "for v in (1, 2):\n    expect(f(v), v * v)",
        "assert f(0) == 0\nif f(2) != 4:\n    print('Wrong')",
        "from unittest.mock import patch\n"
        "with patch('matplotlib.pyplot.ishold', create=True, side_effect=AssertionError):\n    f(2)",
    ],
)
def test_a_test_fails_by_what_it_prints_or_by_a_patch_of_pyplot(course, test):
    expect = "def expect(got, right):\n    if got != right:\n        print('Wrong')"
    solution = "def f(x):\n    return x * x # SOLUTION"
    course.run(
        [code(f"import matplotlib.pyplot as plt\n{expect}"), *question("q", solution, code(test))]
    )
    wrong = "def f(x):\n    getattr(plt, 'ishold', int)()\n    return 0"
    assert [course.answered(q=one).score for one in (solution, wrong)] == [1, 0]


def test_an_imported_master_that_repeats_a_whole_solution_is_not_released(course, tmp_path):
    solution = "def f(x):\n    return sum(x) / (len(x) - 1)"
    course.run([*question("q", f"{solution} # SOLUTION", code("f([1, 3])", "4.0")), code(solution)])
    said = grader("release", "--out", tmp_path / "handout", "--course", course.root, code=2).output
    assert "Nothing was released" in said
