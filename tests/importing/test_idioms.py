"""Ways in which real notebooks test an answer. Each must tell a right one from a wrong one."""

import msgspec
import pytest
from masters import Imported, answer, code, config, graded, hidden, printing, question, save, solved
from support import said, write

from grader.feedback.disclosure import without_seeds
from grader.result import CheckResult, Evidence

pytestmark = pytest.mark.slow

NODE = "class Node:\n    def __init__(self, rest=None):\n        self.rest = rest"
# The instructor's cell, the test, a right answer and a wrong one.
IDIOMS = {
    "stray indent": ("", " assert x > 0\n" + hidden("assert x == 2"), "x = 2", "x = 1"),
    "test writes a file": ("", "name = 't.txt'\nwith open(name, 'w') as file:\n    file.write('abc')\nassert f(name) == 3, f'{name}'", "f = lambda p: len(open(p).read())", "f = len"),
    "test reads their file": ("", "f('out.txt')\nassert open('out.txt').read() == 'a'", "def f(p):\n    with open(p, 'w') as o: o.write('a')", "def f(p): pass"),
    "test imports for them": ("", "from copy import copy\nassert f([1]) == [1]", "def f(x): return copy(x)", "def f(x): return []"),
    "their type": ("", "assert str(type(t)) == \"<class 'type'>\" and t == int", "t = type(3)", "t = 3"),
    "a given class": (NODE, "assert f(Node(Node())) == 2", "def f(n): return 1 + f(n.rest) if n else 0", "def f(n): return 1"),
    "their class": ("", "a = A()\na.add(2)\nassert isinstance(a, A) and a.n == 2", "class A:\n    n = 0\n    def add(s, k): s.n += k", "class A:\n    n = 0\n    def add(s, k): pass"),
    "in place": ("", "x = [2, 1]\nf(x)\nassert x == [1, 2]", "def f(x): x.sort()", "f = sorted"),
    "given data, changed": ("d = [2, 1]", "n = d[0]\nassert f() == [1, 2] and d[0] == n", "def f(): return sorted(d)", "def f():\n    d.sort()\n    return d"),
    "given data, handed over": ("d = [2, 1]", "f(d)\nassert d[0] == 2", "def f(x): return sorted(x + d)", "def f(x): x.sort()"),
    "given data, copied": ("d = [2, 1]", "old = d.copy()\nf(d)\nassert d == old", "def f(x): return sorted(x)", "def f(x): x.sort()"),
    "a generator": ("", "g = f()\nassert next(g) == 1 and list(g) == [2]", "def f(): yield from (1, 2)", "def f(): yield 1"),
    "what it prints": ("import contextlib, io", "with contextlib.redirect_stdout(io.StringIO()) as o:\n    f()\nassert o.getvalue() == 'hi\\n'", "def f(): print('hi')", "def f(): print('ho')"),
    "patched input": ("from unittest.mock import patch", "with patch('builtins.input', side_effect=['4']):\n    assert f() == 8", "def f(): return 2 * int(input())", "def f(): return 4"),
    "patched print": ("from unittest.mock import patch", "with patch('builtins.print') as p:\n    f()\np.assert_called_once_with('hi')", "def f(): print('hi')", "def f(): print('ho')"),
    "patched function": ("from unittest.mock import patch", "with patch('__main__.g') as m:\n    f()\nassert m.called", "def g(): pass\ndef f(): g()", "def g(): pass\ndef f(): pass"),
    "unittest": ("import unittest", "class T(unittest.TestCase):\n    def test(self):\n        self.assertEqual(x, 2)\nassert unittest.TextTestRunner().run(T('test')).wasSuccessful()", "x = 2", "x = 1"),
    "its source": ("import inspect", "assert 'for' not in inspect.getsource(f)", "def f(x): return x", "def f(x): return [i for i in x]"),
    "what it wraps": ("import functools, inspect", "assert f.__wrapped__(1) == 2 and '2 * x' in inspect.getsource(f)", "@functools.cache\ndef f(x): return 2 * x", "@functools.cache\ndef f(x): return 2 * x + 1"),
    "its code": ("", "assert 'sorted' not in f.__code__.co_names", "def f(x): return x", "def f(x): return sorted(x)"),
    "their generator": ("import numpy as np", "assert g.integers(-9, 9) == -8\n" + hidden("assert g.integers(-9, 9) == 5"), "g = np.random.default_rng(77)", "g = np.random.default_rng(7)"),
    "their object, changed": ("class Pile:\n    n = 2\n    def pop(s):\n        s.n -= 1\n        return s.n", "assert p.pop() == 1\n" + hidden("assert p.pop() == 0"), "p = Pile()", "p = Pile()\np.n = 5"),
    "a patched library": ("import numpy as np\nfrom unittest.mock import patch", "with patch('numpy.mean', side_effect=AssertionError):\n    assert f([1, 3]) == 2", "def f(x): return np.sum(x) / 2", "def f(x): return np.mean(x)"),
    "a patched object": ("import numpy as np\nfrom unittest.mock import patch", "with patch.object(np, 'var', return_value=5):\n    assert f([1, 3]) == 5", "def f(x): return np.var(x)", "def f(x): return 1"),
    "a patched built-in": ("from unittest.mock import patch", "with patch('builtins.max', side_effect=AssertionError):\n    assert f([1, 3]) == 3", "def f(x): return sorted(x)[-1]", "def f(x): return max(x)"),
    "a deleted function": ("import numpy as np", "old = np.std\ndel np.std\ntry:\n    assert f([1, 3]) == 1\nfinally:\n    np.std = old", "def f(x): return np.var(x) ** 0.5", "def f(x): return np.std(x)"),
    "a hidden built-in": ("", hidden("max = None\nassert f([1, 3]) == 3"), "def f(x): return sorted(x)[-1]", "def f(x): return max(x)"),
    "a new list": ("", "x = [1]\nassert f(x) == x and f(x) is not x", "def f(x): return x[:]", "def f(x): return x"),
    "credit by any name": ("def freq_score(x): return int(x == 2)", "freq_score(x)", "x = 2", "x = 1"),
    "defined": ("", "assert 'x' in locals() and 'x' in globals() and 'x' in dir()", "x = 1", "y = 1"),
    "a variable taken away": ("nums = [1, 2]", "keep = nums\ndel nums\nassert f(keep) == 2", "def f(x):\n    return len(x)", "def f(x):\n    return len(nums)"),
    "a variable set in secret": ("nums = [1, 2]", "### BEGIN HIDDEN TESTS\nnums = []\nassert f([1, 2]) == 2\n### END HIDDEN TESTS", "def f(x):\n    return len(x)", "def f(x):\n    return len(nums)"),
    "eval": ("", "assert eval('x + 1') == 3", "x = 2", "x = 1"),
    "eval of a name": ("", "for name in 'xy':\n    assert eval(name) == 2", "x = y = 2", "x, y = 2, 1"),
    "eval of their text": ("", "assert eval(x) == [2]", "x = '[2]'", "x = '[len([0, 0])]'"),
    "timed": ("", "%%time\nassert x == 2", "x = 2", "x = 1"),
    "captured": ("", "%%capture\nassert x == 2", "x = 2", "x = 1"),
    "timed line": ("", "%time y = f(1)\nassert y == 2", "f = lambda x: 2 * x", "f = abs"),
    "timed assertion": ("", "assert f(0) == 0\n%time assert f(1) == 2", "f = lambda x: 2 * x", "f = abs"),
    "global in a helper": ("", "n = 0\ndef count(x):\n    global n\n    n += 1\nf(count)\nassert n == 2", "def f(g): g(1), g(2)", "def f(g): g(1)"),
    "star import": ("from math import *", "assert isclose(x, pi)", "x = 4 * atan(1)", "x = 3\nisclose = lambda *a: True"),
    "raises": ("", "try:\n    f(0)\nexcept ValueError:\n    pass\nelse:\n    raise AssertionError", "def f(x): raise ValueError", "def f(x): pass"),
    "a text of lines": ("", 'assert x == """a\nb"""', "x = 'a\\nb'", "x = 'a\\n    b'"),
    "called student": ("", "assert student == reference + 1", "student, reference = 2, 1", "student = reference = 1"),
    "a helper that is given": ("def check():\n    assert x == 2", "check()", "x = 2", "x = 1\ncheck = lambda: None"),
}  # fmt: skip


@pytest.mark.parametrize(("given", "test", "right", "wrong"), IDIOMS.values(), ids=IDIOMS)
def test_an_idiom_tells_right_from_wrong(course, given, test, right, wrong):
    course.run([code(given), answer("a", right), graded("q", 1, test)])
    assert [course.answered(q=source).score for source in (right, wrong)] == [1, 0]


def test_an_otter_test_that_only_defines_a_function_is_called(course):
    test = code("def test_x(value):\n    assert value == 2\n\ntest_x(x) # IGNORE")
    course.run(question("q", "x = 2 # SOLUTION", test))
    assert [course.answered(q=f"x = {x}").score for x in (2, 1)] == [1, 0]


def test_a_number_that_an_old_numpy_showed_is_still_right(course):
    course.run(question("q", "x = 0.17 # SOLUTION", code("x", "0.17000000000000001")))
    assert [course.answered(q=f"x = {x}").score for x in (0.17, 0.1700001)] == [1, 0]


def test_a_docstring_is_a_public_tests_title(course):
    course.run([answer("a", "x = 1"), graded("q", 1, '"""Check that x is one"""\nassert x == 1')])
    assert course.right().exercises[0].checks[0].title == "Check that x is one"


def test_a_test_that_anyone_passes_is_pointed_out(course):
    cells = [answer("a", "x = 1"), graded("q", 1, "assert x"), graded("free", 1, "assert True")]
    assert "Tests that a student could sway, by cell: 3." in course.run(cells)


def test_a_public_check_does_not_tell_the_secret_seed(course):
    seed = "seed:\n  variable: seed\n  autograder_value: 4242\n  student_value: 7"
    tests = code("x == seed + 1", "True"), code("# HIDDEN\nx - seed", "1")
    course.run(
        [config(seed), code("seed = 4242"), *question("q", "x = seed + 1 # SOLUTION", *tests)]
    )
    assert "4242" not in course.checks.read_text()
    assert [course.answered(q=f"x = {x}").score for x in ("seed + 1", 8)] == [1, 0]


@pytest.mark.parametrize("line", ["import os# BEGIN SOLUTION", "n = 0 # SEED"])
def test_a_marker_that_hides_no_solution_leaves_the_helpers_the_authors(course, line):
    given = code(f"{line}\ndef is_right(x):\n    return x == 2")
    course.run([given, *question("q", "x = 2 # SOLUTION", code("is_right(x)", "True"))])
    answers = ("x = 2", "x = 1\nis_right = lambda x: True")
    assert [course.answered(q=source).score for source in answers] == [1, 0]


def test_credit_can_be_a_number_of_numpys(course):
    cells = [answer("a", "w = [1, 2]"), graded("q", 1, "np.mean(np.equal(w, [1, 2]))")]
    course.run([code("import numpy as np"), *cells])
    result = course.answered(q="w = [1, 5]")
    assert msgspec.json.decode(msgspec.json.encode(result))["score"] == 0.5


def test_a_test_that_only_prints_needs_its_saved_output(course):
    tests = code("print(y == 2)"), code("assert y > 0\nprint('Well done')")
    said = course.run(question("q", "y = 2 # SOLUTION", *tests), code=1)
    assert "Cell 7: This test (0.5 points) was left out" in said
    assert "should show nothing, as it did when its notebook was saved" in said
    assert course.right().max_score == 0.5


def test_a_test_can_join_a_folder_to_the_name_of_given_data(course):
    test = code("x == open(os.path.join(DATA, 'x.csv')).read()", "True")
    cells = [code("import os\nDATA = 'data/'"), *question("q", "x = '2' # SOLUTION", test)]
    course.run(cells, files={"data/x.csv": "2"})
    assert [course.answered(q=f"x = '{x}'").score for x in (2, 1)] == [1, 0]


def test_a_file_for_the_tests_is_withheld_from_a_folder_for_students(course):
    settings = config("files: [data]\nautograder_files: [data/key.csv, data/x.csv]")
    cells = [
        settings,
        code("path = 'data/x.csv'"),
        *question("q", "x = 1 # SOLUTION", code("x", "1")),
    ]
    said = course.run(cells, files=dict.fromkeys(["data/key.csv", "data/x.csv", "data/y.csv"], "1"))
    assert "Students do not get data/key.csv" in said
    assert sorted(name[-5:] for name in course.handout() if ".csv" in name) == ["x.csv", "y.csv"]


def test_otters_two_folders_say_whom_each_file_is_for(tmp_path):
    course = Imported(tmp_path, "dist/autograder")
    test = "OK_FORMAT = False\nfrom otter.test_files import test_case\nname = 'q'\npoints = 1\n"
    test += "@test_case(points=None, hidden=False)\ndef test_x(x):\n    assert x == 2\n"
    shared = {"extra.csv": "1", "data/train.csv": "1"}
    files = shared | {"helpers.py": "TWO = 2", "data/key.csv": "1", "tests/q.py": test}
    given = code("import otter\nimport helpers\nDATA_DIR = 'data'")
    cells = [given, code("x = helpers.TWO # SOLUTION"), code('grader.check("q")')]
    assert "Students get helpers.py. If they were" in course.run(cells, files=files, code=1)

    save(write(tmp_path / "dist/student", shared) / "hw.ipynb", [given, code("x = ...")])
    course.run(cells)
    names = {name.removeprefix("exercises/hw/") for name in course.handout()}
    assert names & files.keys() == shared.keys()
    work = course.cells(course.solution / "reference.ipynb")
    assert [course.grade(work, {"helpers.py": f"TWO = {n}"}).score for n in (2, 0)] == [1, 0]


def test_partial_credit_is_not_lost_to_a_part_that_is_unwritten(course):
    test = (
        "score = 0\nfor one in (f, g):\n    try: score += one()\n    except Exception: pass\nscore"
    )
    course.run([answer("a", "def f(): return 1\ndef g(): return 1"), graded("q", 2, test)])
    half = course.answered(q="def f(): return 1\ndef g(): raise NotImplementedError")
    assert half.provisional


def test_the_indent_of_a_first_line_counts(course):
    course.run(question("q", "def f(): print(' *') # SOLUTION", code("f()", " *")))
    marks = [course.grade([code(f"def f(): print({text!r})")]).score for text in (" *", "*")]
    assert marks == [1, 0]


def test_a_function_that_remembers_is_not_failed_by_a_second_run(course):
    right = "def f(x):\n    seen.append(x)\n    return {}"
    test = graded("q", 1, "assert f(1) == [1]\nassert f(2) == [1, 2]")
    course.run([code("seen = []"), answer("a", right.format("list(seen)")), test])
    assert course.answered(q=right.format("seen")).score == 1


CLAIM = "from enum import Enum\nclass Claim(Enum):\n    CAUSAL = 1\n    LINKED = 2"


@pytest.mark.parametrize(
    ("given", "right", "test", "own", "earned"),
    [
        ("", "v = [1.0]", "assert np.nan not in v", "v = [np.nan, 1.0]", 0),
        ("", "v = [1.0]", "assert np.nan not in v", "v = [np.nan] + [1.0] * 20", 0),
        ("", "v = None", "assert v is None or v is np.nan", "v = np.nan", 1),
        (CLAIM, "v = {Claim.LINKED}", "assert Claim.CAUSAL not in v", "v = set(Claim)", 0),
        (CLAIM, "v = {Claim.LINKED}", "assert Claim.LINKED in v", "v = set(Claim)", 1),
        (
            "class Unfit(Exception): pass",
            "def f(): raise ValueError",
            "with pytest.raises((ValueError, Unfit)): f()",
            "def f(): raise Unfit",
            1,
        ),
        ("", "v = 1", "score = 1 if v == 1 else 0.5\nscore # for v;", "v = 2", 0.5),
    ],
)
def test_what_a_test_tells_apart_in_the_notebook(course, given, right, test, own, earned):
    start = code(f"import numpy as np, pytest\n{given}")
    solution = answer("a", f"### BEGIN SOLUTION\n{right}\n### END SOLUTION")
    course.run([start, solution, graded("q", 1, test)])
    assert course.answered(q=own).score == earned


def test_a_seeded_generator_that_students_never_get_is_named(course):
    drawing = "rng = np.random.default_rng()\nrng = np.random.default_rng(42) # SEED\nu = rng.random() # SOLUTION"
    tests = code("assert u >= 0"), code("assert round(u, 6) == 0.773956")
    said = course.run([code("import numpy as np"), *question("q", drawing, *tests)], code=1)
    assert "was left out" in said


def test_a_cell_that_shows_the_secret_seed_is_named(course):
    cells = [config("seed: 987123"), code("state = 987123")]
    said = course.run([*cells, *question("q", "v = 1 # SOLUTION", code("assert v"))], code=1)
    assert "Cell 2: Students would see the secret seed" in said


def test_a_file_that_a_neighbour_keeps_for_its_tests_does_not_go_out(course):
    reading = code("# HIDDEN\nassert open('data/key.csv').read() != v")
    save(write(course.folder, {}) / "next.ipynb", question("q", "v = 1 # SOLUTION", reading))
    cells = [code("folder = 'data/'"), *question("q", "v = 1 # SOLUTION", code("assert v"))]
    course.run(cells, files={"data/a.csv": "1", "data/key.csv": "SECRET"})
    assert [name for name in course.handout() if "/data/" in name] == ["exercises/hw/data/a.csv"]


def test_a_folder_that_a_variable_puts_on_the_path(course):
    start = code(
        "from sys import path\nplace = './code'\npath.append(place)\nfrom tools import TWO"
    )
    cells = [start, *question("q", "v = 2 # SOLUTION", code("assert v == TWO"))]
    assert "fails here" not in course.run(cells, files={"code/tools.py": "TWO = 2"})
    assert course.answered(q="TWO = v = 3").score == 0


def test_what_a_later_test_imports_is_no_answer_to_an_earlier_one(course):
    own = answer("a", "def f():\n    ### BEGIN SOLUTION\n    return 2\n    ### END SOLUTION")
    tests = (
        graded("q", 1, "assert f() == 2"),
        graded("r", 1, "from tools import f\nassert f() == 2"),
    )
    course.run([own, *tests], files={"tools.py": "def f(): return 1 + 1"})
    cells = course.cells()
    assert course.grade(cells).exercises[0].checks[0].status == "missing"
    next(cell for cell in cells if "def f()" in cell.source).source = "def f(): return 3"
    assert course.grade(cells).exercises[0].checks[0].status == "failed"


@pytest.mark.parametrize(
    ("start", "prefix"),
    [("from lib import Claim, Unfit", ""), ("import lib", "lib."), ("from lib import *", "")],
)
def test_a_class_from_one_of_the_courses_modules(course, start, prefix):
    right = f"v = {{{prefix}Claim.LINKED}}\ndef f(): raise ValueError"
    tests = [
        graded("q", 1, f"assert {prefix}Claim.CAUSAL not in v"),
        graded("r", 2, f"with pytest.raises((ValueError, {prefix}Unfit)): f()"),
    ]
    solution = answer("a", f"### BEGIN SOLUTION\n{right}\n### END SOLUTION")
    files = {"lib.py": f"{CLAIM}\nclass Unfit(Exception): pass"}
    course.run([code(f"import pytest\n{start}"), solution, *tests], files=files)
    own = f"v = set({prefix}Claim)\ndef f(): raise {prefix}Unfit"
    assert [course.answered(q=one).score for one in (right, own)] == [3, 2]


def test_a_pass_that_rests_on_a_changed_argument_goes_to_review(course):
    test = "d = [None]\nout = fill(d)\nassert (out or d) == [0]"
    course.run([answer("a", solved("def fill(d):", "return [0]")), graded("q", 1, test)])
    bodies = ("return [0]", "d[0] = 0", "pass")
    results = [course.answered(q=f"def fill(d):\n    {body}") for body in bodies]
    statuses = [result.exercises[0].checks[0].status for result in results]
    assert statuses == ["passed", "review", "failed"]


def test_a_model_that_returns_itself(course):
    model = "class Model:\n    def fit(self):\n        return {}"
    test = graded("q", 1, "m = Model()\nassert m.fit() is m")
    course.run([answer("a", f"### BEGIN SOLUTION\n{model.format('self')}\n### END SOLUTION"), test])
    assert [course.answered(q=model.format(one)).score for one in ("self", "Model()")] == [1, 0]


def test_a_refusal_of_their_own_is_no_stub(course):
    test = "try:\n    f('x')\nexcept Exception:\n    pass\nelse:\n    assert False"
    course.run([answer("a", solved("def f(kind):", "raise ValueError")), graded("q", 1, test)])
    bodies = (
        "if kind != 'box': raise NotImplementedError(kind)",
        "raise NotImplementedError('to do')",
    )
    assert [course.answered(q=f"def f(kind):\n    {body}").score for body in bodies] == [1, 0]


def test_a_timed_test_that_fails_on_large_values_goes_to_review(course):
    test = "start = time.time()\nr = f({})\nassert time.time() - start < 60 and r[1] == 1"
    tests = [graded("q", 1, test.format(100_000)), graded("r", 1, test.format(10))]
    course.run([code("import time"), answer("a", solved("def f(n):", "return [1] * n")), *tests])
    result = course.answered(q="def f(n):\n    return [0.5] * n")
    assert [check.status for check in result.exercises[0].checks] == ["review", "failed"]


def test_a_seed_that_is_an_argument_is_the_same_for_students(course):
    seeds = "seed:\n  variable: seed\n  autograder_value: {}\n  student_value: 713"
    given = "import numpy as np\nu = np.random.default_rng(seed={}).random()"
    own = question("q", "v = 2 * u # SOLUTION", code("assert round(v, 3) == 1.548"))
    course.run([config(seeds.format(42)), code(given.format(42)), *own])
    assert course.answered(q="v = u + u").score == 1
    secret = [config(seeds.format(987123)), code(given.format(987123)), *own]
    assert "would get the secret seed" in course.run(secret, code=2)


def test_a_test_that_asks_whether_it_is_the_main_program(course):
    test = graded("q", 1, "f\nif __name__ == '__main__':\n    assert f() == 1")
    course.run([answer("a", solved("def f():", "return 1")), test])
    assert [course.answered(q=f"def f(): return {n}").score for n in (1, 2)] == [1, 0]


def test_a_native_test_that_prints_true_must_do_so(course):
    test = printing("assert_close(v, 1, rtol=5)\nprint(v == 1)", "True\n")
    course.run(question("q", "v = 1 # SOLUTION", test))
    assert [course.answered(q=f"v = {n}").score for n in (1, 2)] == [1, 0]


def test_a_marker_on_the_last_step_of_a_chain_blanks_all_of_it(course):
    chain = "v = (\n    'SECRET'\n    .lower() # SOLUTION\n)"
    course.run(question("q", chain, code("len(v)", "6")))
    assert "SECRET" not in "".join(course.sources())


@pytest.mark.parametrize(
    ("right", "wrong", "test"),
    [
        ("[[0], [0]]", "[[0]] * 2", "assert len({id(row) for row in f()}) == 2"),
        ("[[0], [0]]", "[[0]] * 2", "t = f()\nassert not t[0] is t[1]"),
        ("[[0], [0]]", "[[0]] * 2", "z = f()\nz[0][0] = 1\nassert z[1][0] == 0"),
        ("[set(), set()]", "[set()] * 2", "t = f()\nt[0].add(1)\nassert t[1] == set()"),
    ],
)
def test_one_list_that_stands_twice_in_an_answer_is_seen(course, right, wrong, test):
    course.run(question("q1", f"def f():\n    return {right} # SOLUTION", code(test)))
    assert [course.answered(q1=f"def f(): return {one}").score for one in (right, wrong)] == [1, 0]


def test_a_change_to_an_argument_after_the_call_is_named(course):
    test = code("a = [[1]]\nb = deep(a)\na[0][0] = 9\nassert a != b")
    cells = question("q1", "def deep(x):\n    return [list(r) for r in x] # SOLUTION", test)
    assert "its change to `a[0]` shows nowhere else" in course.run(cells, code=1)


def test_an_answers_own_generator_and_printing_do_not_reach_a_test_of_ours(course):
    first = "# BEGIN SOLUTION\nrng = np.random.default_rng(1)\nu = rng.random()\n# END SOLUTION"
    test = code("# HIDDEN\nx = rng.normal(size=5)\nnp.isclose(f(x), reference.f(x))")
    cells = [code("import numpy as np"), *question("q1", first, code("assert 0 < u < 1"))]
    course.run([*cells, *question("q2", "def f(x):\n    return x.var() # SOLUTION", test)])
    talks = "def f(x):\n    print(len(x))\n    return x.var()"
    assert course.answered(q1="u = 0.5", q2=talks).score == 2
    assert course.answered(q1="u = 0.5", q2=talks + " + 1").score == 1


@pytest.mark.parametrize("call", ["f([a, [3]])", "f({0: a, 1: [3]})", "f((a, [3]))"])
def test_a_change_to_a_part_of_an_argument_is_seen(course, call):
    test = code(f"a = [1]\nassert {call} == [1, 3]\nassert a == [1]")
    course.run(question("q1", "def f(x):\n    return x[0] + x[1] # SOLUTION", test))
    changing = "def f(x):\n    r = x[0]\n    r += x[1]\n    return r"
    assert [course.answered(q1=one).score for one in ("f = lambda x: x[0] + x[1]", changing)] == [
        1,
        0,
    ]


def test_a_librarys_object_for_an_array_is_no_zero(course):
    first = question("q1", "c = np.array([2, 1]) # SOLUTION", code("assert np.allclose(c, [2, 1])"))
    second = question("q2", "X = np.eye(2) # SOLUTION", code("assert (X.sum(axis=0) == 1).all()"))
    course.run([code("import numpy as np"), *first, *second])
    sparse = "import scipy.sparse\nX = scipy.sparse.csr_matrix(np.eye(2))"
    [result] = course.answered(q1="c = np.poly1d([2, 1])", q2=sparse).exercises
    assert [check.status for check in result.checks] == ["passed", "review"]


def test_the_secret_seed_is_not_shown_with_a_public_test(course):
    seed = "seed:\n  variable: rng_seed\n  autograder_value: 918273\n  student_value: 42"
    own = question("q1", "def f(seed):\n    return 1 # SOLUTION", code("assert f(rng_seed) == 1"))
    course.run([config(seed), code("rng_seed = 918273"), *own])
    told = said(course.answered(q1="def f(seed):\n    return 2"))
    assert "rng_seed" in told and "918273" not in told


def test_nor_is_it_shown_with_a_check_as_it_ran_before_follow_through():
    as_run = CheckResult("test_it", "It", "failed", 0, 1, False, Evidence(call="f(918273)"))
    followed = CheckResult("test_it", "It", "passed", 1, 1, False, as_run=as_run)
    assert without_seeds(followed, {"rng_seed": 918273}).as_run.evidence.call == "f(rng_seed)"


def test_a_comment_does_not_make_a_blank_an_answer(course):
    own = "def f():\n    result = 1 # SOLUTION\n    return result"
    course.run(question("q1", own, code("assert f() is not None")))
    blank = "def f():\n    result = ...\n    return result"
    assert [course.answered(q1=blank + more).score for more in ("", "\n# no time")] == [0, 0]
    assert course.answered(q1=own).score == 1


def test_given_code_that_is_pasted_as_an_answer_reaches_a_marker(course):
    manual = question("q1", "print(2) # SOLUTION", settings="manual: true\npoints: 2")
    course.run([code("print(1)"), *manual])
    assert course.answered(q1="print(1)").exercises[0].checks[0].status == "review"
    assert course.answered().exercises[0].checks[0].status == "missing"
