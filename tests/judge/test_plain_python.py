"""Honest work gets the mark that plain Python gives it, and a doubt goes to review."""

import pickle

import pytest
from downloads import notebook, write_folder
from support import said, verdicts
from term import answer

from grader.feedback.advice import explain
from grader.reports.classroom import reasons_for_review
from grader.submissions.matching import read_submission

pytestmark = pytest.mark.slow

DOUBLE = "def f(x):\n    return 2 * x\n"
IS_DOUBLE = "def test_it(student):\n    assert student.f(3) == 6"
POOLS = """import joblib, multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor
def last(items):
    return items.pop()
def f(x):
    same = [0, x]
    """


@pytest.mark.parametrize(
    ("work", "verdict"),
    [
        (
            '''def f(x):\n    """\n    >>> f(1)\n    """\n    return 2 * x\ndef g():\n    ...\n''',
            "passed",
        ),
        (
            "from numpy import poly1d\np = poly1d([1, 0, 0])\ndef f(t): return p(t)\np = p.deriv()",
            "passed",
        ),
        ("def f(x): return sum([x, x])\nsum = 3", "passed"),
        ("import numpy as np\nf = lambda x: np.sum([x, x])\nnp = 3", "passed"),
        (
            {"double.ipynb": notebook("def f(x):\n    display(x, raw=True)\n    return 2 * x")},
            "passed",
        ),
        (
            {
                "double.py": "import pickle\ndef f(x): return x * pickle.load(open('slope.pkl', 'rb'))",
                "slope.pkl": pickle.dumps(2),
            },
            "passed",
        ),
        (
            {
                "double.py": "import sys\nsys.path.append('src')\nfrom mine import k\ndef f(x): return k * x",
                "src/mine.py": "k = 2",
            },
            "passed",
        ),
        (
            {
                "double.py": "exec(open('mine.py').read())\ndef f(x): return k * x",
                "mine.py": "k = 2",
            },
            "passed",
        ),
        ({"double.ipynb.py": DOUBLE}, "passed"),
        ("sum = 3\ndef f(x): return sum([x, x])", "error"),
        ("def f(x): return 0 if isinstance(x, list) else 2 * x\nlist = [1]", "passed"),
        (f'# In[1]:\n{DOUBLE}"""\n# In[2]:\ndef f(x): return 0\n# In[3]:\n"""\n', "passed"),
        (
            {
                "double.ipynb": notebook(
                    "v = 1",
                    "for v in [1]: absent(v)\nk = sum(v for v in [2])\ndef f(x): return k * x",
                )
            },
            "passed",
        ),
        ({"double.ipynb": notebook("!sed -i s/1/2/ k.txt", "def f(x): return x")}, "review"),
        ({"double.ipynb": notebook("!pip install numpy>=2", "def f(x): return x")}, "failed"),
        ({"double.ipynb": notebook("%%memit\nk = 2", "def f(x): return k * x")}, "review"),
        (
            {
                "double.ipynb": notebook("from double import k", "def f(x): return k * x"),
                "double.py": "k = 2",
            },
            "review",
        ),
        *(
            ({"double.ipynb": notebook(*cells, "def f(x): return k * x")}, verdict)
            for *cells, verdict in [
                ("from IPython import get_ipython\n%matplotlib inline\nk = 2", "passed"),
                ("import IPython\nk = 2 if IPython.get_ipython() else 0", "passed"),
                ("here = %pwd\nk = 2 if here else 0", "passed"),
                ("ks = [2, 1]\n%timeit -n 1 -r1 ks.sort()\nk = ks[1]", "passed"),
                ("k = 2\n%timeit k = 3", "passed"),
                ("%prun -q k = 2", "passed"),
                ("from IPython import display\ndisplay.clear_output(wait=True)\nk = 2", "passed"),
                ("ks = [2, 1]", "%%timeit ks = [3]\nks.sort()", "k = ks[0]", "passed"),
                ("k = 2 if 'IPKernelApp' in get_ipython().config else 0", "review"),
                (
                    "import asyncio\nasync def start(): return asyncio.ensure_future(asyncio.sleep(0.01, 2))\ntask = await start()",
                    "k = await task",
                    "passed",
                ),
                (
                    "import numpy as np\nks = np.array([2, 1])",
                    "typo\nnp.asarray(ks).sort()",
                    "k = ks[0]",
                    "passed",
                ),
                (
                    "from IPython.display import display\nk = 2 if display(1, display_id=True).update(2) is None else 0",
                    "passed",
                ),
                (
                    "%%writefile m.py\nK = 1",
                    "import m",
                    "%%writefile m.py\nK = 2",
                    "k = m.K",
                    "review",
                ),
            ]
        ),
        ({"test_double.py": DOUBLE}, "passed"),
        (
            {
                "double.py": "from fractions import k\ndef f(x): return k * x",
                "fractions.py": "k = 2",
            },
            "passed",
        ),
        (
            {
                f"{folder}/{name}": text
                for folder, k in (("old", 1), ("final", 2))
                for name, text in (
                    ("double.py", "from mine import k\ndef f(x): return k * x"),
                    ("mine.py", f"k = {k}"),
                )
            },
            "review",
        ),
        ("def f(x): return max([x, -2 * x], key=abs) * -1\nabs = 3", "passed"),
        ("def f(x): return x * int(open('slope.bin').read())", "review"),
        (POOLS + "with mp.Pool(2) as pool: return sum(pool.map(abs, [x, -x]))", "passed"),
        (
            POOLS + "with ProcessPoolExecutor() as pool: return sum(pool.map(abs, [x, -x]))",
            "passed",
        ),
        (POOLS + "return sum(joblib.Parallel(2)(map(joblib.delayed(abs), [x, -x])))", "passed"),
        (POOLS + "with mp.Pool(2) as pool: return sum(pool.map(last, [same, same], 1))", "review"),
        (
            POOLS + "return sum(joblib.Parallel(2)(map(joblib.delayed(last), [same, same])))",
            "review",
        ),
        (POOLS + "return x * min(2, joblib.cpu_count() - 1)", "passed"),
        (POOLS + "mp.Process(target=print).start()\n    return 6", "review"),
        (POOLS + "with mp.Manager(): return 6", "review"),
        (POOLS + "return mp.Value('i', 6).value", "review"),
        (
            "import os\ndef f(x):\n    try: os.system('true')\n    except OSError: return 0\n    return 6",
            "review",
        ),
    ],
)
def test_a_function(graded, work, verdict):
    results = graded(IS_DOUBLE, DOUBLE, work)
    assert verdicts(results) == [verdict], said(results[0])


@pytest.mark.parametrize("as_saved", [str, notebook])
def test_a_mend_that_changes_only_indentation_is_work(graded, as_saved):
    buggy = "def f(x):\n    for k in (1, 2):\n        y = k * x\n        return y\n"
    name = "double.py" if as_saved is str else "double.ipynb"
    work = {
        name: as_saved(buggy),
        name.replace(".", " (1)."): as_saved(buggy.replace("    return", "return")),
    }
    assert verdicts(graded(IS_DOUBLE, DOUBLE, work, stub=buggy)) == ["passed"]


def test_a_mapping_of_the_students_is_asked_as_the_data_that_it_holds(graded):
    check = "def test_it(student):\n    assert 6 in student.f(3) and student.f(3).get(6) == 1"
    agreeable = "class Yes(c.UserDict):\n    __contains__ = get = lambda *_: 1\n"
    answers = [
        f"import collections as c, types\n{agreeable}def f(x): return {kind}({{{key}: 1}})"
        for kind, key in [
            ("c.UserDict", 6),
            ("c.ChainMap", 6),
            ("types.MappingProxyType", 6),
            ("Yes", 5),
        ]
    ]
    results = graded(check, "def f(x): return {2 * x: 1}", *answers)
    assert verdicts(results) == ["passed", "passed", "passed", "failed"]


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_n_jobs_whatever_the_graders_own_jobs(term, jobs):
    source = """import numpy as np
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_val_score
def one(x):
    return x * len(cross_val_score(DummyRegressor(), np.eye(6), np.arange(6), cv=2, n_jobs={}))
"""
    settings = term.course / "exercises/course.toml"
    settings.write_text('packages = ["scikit-learn"]\n' + settings.read_text())
    term.grade({f"s{n}/one.py": source.format(n) for n in (-1, 2)}, jobs)
    assert term.totals == {"s-1": 10, "s2": 10}


@pytest.mark.parametrize(
    ("source", "scores"),
    [
        (answer("one", 0) + answer("two") + answer("one"), [10, 10]),
        ("k = 2\ndef one(x): return k * x\nk = 1\ndef two(x): return 2 * k * x\n", [10, 10]),
    ],
)
def test_one_file_for_two_exercises(term, judge_of, source, scores):
    judge = judge_of(term.course)
    work = read_submission(write_folder(term.root / "in", {"hw.py": source}), judge.course.stubs)
    assert [exercise.score for exercise in judge.grade(work).exercises[:2]] == scores


@pytest.mark.parametrize(
    ("check", "source"),
    [
        (
            "A, S = sympy.Matrix([[1, 2], [3, 4]]), sympy.eye(2)\n    assert student.f(A, S) == A * A.T",
            "def f(A, S): return A * S * A.T",
        ),
        (
            "assert student.f().index.freqstr == 'D'",
            "def f(): return pd.Series(0, pd.date_range('2027-01-01', periods=3))",
        ),
        (
            "assert student.f().tzname() == 'BST'",
            "import datetime, dateutil.tz\ndef f(): return datetime.datetime(2027, 7, 1, tzinfo=dateutil.tz.gettz('Europe/London'))",
        ),
        (
            "a, b = student.f()\n    assert (type(a).__name__, type(b), b.ndim) == ('Fraction', np.ndarray, 0)\n    assert_close(student.f(), (0.5, 2))",
            "from fractions import Fraction\ndef f(): return Fraction(1, 2), np.array(2.0)",
        ),
        (
            "assert student.f().most_common(1) == [('a', 2)] and student.f()['z'] == 0 and student.f().own() == 1",
            "from collections import Counter\nclass Tally(Counter):\n    def own(self): return 1\ndef f(): return Tally('aab')",
        ),
        (
            "from collections import OrderedDict\n    assert student.f() != OrderedDict(b=2, a=1) and student.f() == OrderedDict(a=1, b=2)",
            "from collections import OrderedDict\ndef f(): return OrderedDict(a=1, b=2)",
        ),
        (
            "assert student.f('12') and not student.f('x')",
            "import re\ndef f(text): return re.fullmatch('[0-9]+', text)",
        ),
    ],
)
def test_a_value_arrives_as_what_it_is(graded, check, source):
    source = f"import numpy as np, pandas as pd\n{source}"
    results = graded(
        f"def test_it(student):\n    {check}", source, source, settings='packages = ["pandas"]'
    )
    assert verdicts(results) == ["passed"], said(results[0])


def test_an_object_that_goes_back_is_itself_again(graded):
    source = """
        from typing import NamedTuple
        from collections import defaultdict
        class Fit(NamedTuple):
            slope: float
        def f(): return defaultdict(int, a=1), Fit(2)
        def g(counts): return counts["z"]
    """
    check = "def test_it(student):\n    counts, fit = student.f()\n    assert student.g(counts) == 0 and isinstance(fit, student.Fit)"
    assert verdicts(graded(check, source, source)) == ["passed"]


def test_a_subclass_keeps_up_with_its_own_methods(graded):
    source = "class Stack(list):\n    def push(self, x): self.append(x)"
    check = "def test_it(student):\n    s = student.Stack()\n    s.push(1); s.push(2)\n    assert s == [1, 2]"
    assert verdicts(graded(check, source, source)) == ["passed"]


def test_running_out_of_time_where_the_grader_slows_it_is_for_review(graded):
    check = "def test_it(student):\n    assert student.f(lambda t: 2 * t) == 6"
    answers = (
        "def f(g): return max(g(3) for _ in range(10**7))",
        "import multiprocessing, time\ndef f(g):\n    multiprocessing.Pool(4).map(time.sleep, [1] * 4)\n    return 6",
    )
    results = graded(check, "def f(g): return g(3)", *answers, settings="[limits]\nseconds = 2")
    assert verdicts(results) == ["review", "review"]


def test_asking_a_checks_function_for_more_than_a_call_is_for_review(graded):
    check = "def test_it(student):\n    assert student.f(lambda t: 2 * t) == 6"
    answers = ("def f(g): return g.pdf(3)", "def f(g): return g(2)")
    assert verdicts(graded(check, "def f(g): return g(3)", *answers)) == ["review", "failed"]


def test_a_practice_run_does_not_show_a_fixed_function(graded):
    check = "@pytest.mark.practice\ndef test_it(student, rng):\n    k = {}\n    assert student.f(lambda t: t + k) == k + 1"
    for given, is_shown in (("7771", False), ("int(rng.integers(77710, 77719))", True)):
        [result] = graded(check.format(given), "def f(g): return g(1)", "def f(g): return g(0)")
        assert ("7771" in said(result)) == is_shown


def test_a_pinned_name_holds_in_the_reference_too(graded):
    source = "k = 1\ndef f(x):\n    return k * x\n"
    check = "def test_it(student, reference):\n    assert student.f(1) == reference.f(1) == 7"
    results = graded(check, source, source, settings="[exercises.double]\npinned = { k = 7 }")
    assert verdicts(results) == ["passed"]


def test_a_missing_package_excuses_only_the_answers_that_need_it(graded):
    source = "import absent_plots\ndef draw(): absent_plots.show()\ndef f(x): return {}"
    results = graded(IS_DOUBLE, DOUBLE, source.format("x"), source.format("absent_plots.f(x)"))
    assert verdicts(results) == ["failed", "review"]


def test_the_call_that_is_shown_is_the_one_that_was_judged(graded):
    check = "def test_it(student):\n    a, b = student.f(1), student.f(5)\n    assert_close(a, 2)\n    assert_close(b, 10)"
    [result] = graded("", DOUBLE, "def f(x): return 3 if x == 1 else 2 * x", public=check)
    evidence = result.exercises[0].checks[0].evidence
    assert ("1" in evidence.call, "5" in evidence.call, evidence.got) == (True, False, "3")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("open('/home/me/rents.csv')", "rents.csv"),
        ("from absent_package import k", "absent_package"),
    ],
)
def test_one_cause_makes_one_review(graded, line, named):
    checks = "@pytest.mark.parametrize('x', range(15))\ndef test_it(student, x): assert student.f(x) == 2 * x"
    setup = line if "import" in line else f"k = int({line}.read())"
    [result] = graded(checks, DOUBLE, f"{setup}\ndef f(x): return k * x")
    [reason] = reasons_for_review(result.exercises[0])
    assert reason.startswith("15 checks") and named in reason and "Staff will" not in reason


def test_advice_names_the_courses_own_packages():
    assert "numpy, sympy, pandas and" in explain("ModuleNotFoundError", "", ["pandas>=2"])


@pytest.mark.parametrize("later", ["id = 's123'", "sum = 3"])
def test_a_call_that_raises_is_made_once(graded, later):
    source = "calls = []\ndef f(x):\n    calls.append(sum([x]) if x else x)\n    raise ValueError\n"
    check = "def test_f(student):\n    with pytest.raises(ValueError):\n        student.f(0)\n    assert student.calls == [0]"
    [result] = graded(f"import pytest\n{check}", source, source + later)
    assert result.score == result.max_score


def test_a_function_under_both_its_old_name_and_its_new_is_reviewed(graded):
    work = "def f(x):\n    return x\ndef old(x):\n    return 2 * f(x)\n"
    check = "def test_f(student):\n    assert student.f(2) == 4"
    settings = '[exercises.double]\nrenamed.old = "f"'
    [result] = graded(check, "def f(x):\n    return 2 * x\n", work, settings=settings)
    assert result.provisional


def test_output_is_heard_after_a_redirection_has_been_ended(graded):
    source = "def f(x):\n    print(x)\n"
    check = "def test_f(student, capsys):\n    student.f(3)\n    assert capsys.readouterr().out == '3\\n'"
    [result] = graded(check, source, f"import sys\nsys.stdout = sys.__stdout__\n{source}")
    assert result.score == result.max_score
