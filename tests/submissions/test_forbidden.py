"""A forbidden name is found under any alias, and a namesake of the student's own is left alone."""

import pytest
from support import said, submission, verdicts

from grader.submissions.forbidden import forbidden_uses
from grader.submissions.program import Program

BANS = ["sorted", "list.sort", "numpy.mean", "sklearn"]


def use_in_f(source, **helpers):
    files = {"q.py": source} | {f"{name}.py": text for name, text in helpers.items()}
    return forbidden_uses(Program(submission(files), "q.py"), BANS).get("f")


@pytest.mark.parametrize(
    ("source", "ban", "line"),
    [
        ("def f(x):\n    return sorted(x)", "sorted", 2),
        ("s = sorted\ndef f(x):\n    return s(x)", "sorted", 3),
        ("sorted = sorted\ndef f(x):\n    return sorted(x)", "sorted", 3),
        ("def f(x, sorted=sorted):\n    return sorted(x)", "sorted", 1),
        ("f = sorted", "sorted", 1),
        ("f = lambda x: list(map(sorted, x))", "sorted", 1),
        ("import builtins as b\ndef f(x):\n    return getattr(b, 'sorted')(x)", "sorted", 3),
        ("def f(x):\n    return __builtins__['sorted'](x)", "sorted", 2),
        ("def f(x):\n    return eval('sorted(x)')", "sorted", 2),
        ("def g(x):\n    return sorted(x)\ndef f(x):\n    return g(x)", "sorted", 2),
        ("def f(x):\n    y = list(x)\n    y.sort()", "list.sort", 3),
        ("def f(x):\n    list.sort(x)", "list.sort", 2),
        ("import numpy as np\ndef f(x):\n    return np.mean(x)", "numpy.mean", 3),
        ("from numpy import mean as m\ndef f(x):\n    return m(x)", "numpy.mean", 3),
        ("from numpy import *\ndef f(x):\n    return mean(x)", "numpy.mean", 3),
        (
            "def f(x):\n    import numpy\n    n = numpy\n    return n._core.fromnumeric.mean(x)",
            "numpy.mean",
            4,
        ),
        ("def f(x):\n    return __import__('numpy').mean(x)", "numpy.mean", 2),
        ("from sklearn.cluster import KMeans\ndef f(x):\n    return KMeans()", "sklearn", 3),
    ],
)
def test_a_use_is_found(source, ban, line):
    assert use_in_f(source) == (ban, "q.py", line)


@pytest.mark.parametrize(
    "source", ["from mine import g as h\nf = h", "import mine\ndef f(x):\n    return mine.g(x)"]
)
def test_a_use_in_the_students_own_module_is_found(source):
    assert use_in_f(source, mine="def g(x):\n    return sorted(x)") == ("sorted", "mine.py", 2)


@pytest.mark.parametrize(
    "source",
    [
        "def f(x):\n    'not sorted(x)'\n    return x  # sorted(x), x.sort()",
        "def f(x):\n    return sorted(x)\ndef sorted(x):\n    return x",
        "def f(x):\n    sorted = []\n    return sorted",
        "def f(sorted):\n    return [sorted for sorted in sorted]",
        "def sort(x):\n    return x\ndef f(x):\n    return sort(x)",
        "class Mine:\n    def sort(self): pass\ndef f(x):\n    return Mine().sort()",
        "import numpy as np\ndef f(x):\n    y = np.array(x)\n    y.sort()\n    return np.sort(x), y.mean()",
        "from statistics import mean\ndef f(x):\n    return mean(x)",
        "def f(x):\n    return x\nassert f([1]) == sorted([1])\nimport sklearn",
        "def f(x):\n    return sorted(x)\ndef f(x):\n    return x",
        "def g(x):\n    return sorted(x)\ndef f(x):\n    g = x\n    return g",
    ],
)
def test_a_namesake_or_a_scratch_line_is_no_use(source):
    assert use_in_f(source) is None


def test_only_the_function_that_uses_it_earns_nothing(graded):
    checks = "def test_f(student):\n    assert student.f([2, 1]) == [1, 2]\ndef test_g(student):\n    assert student.g() == 1"
    g = "\ndef g():\n    return 1"
    openly, by_stealth = (
        "def f(x):\n    return sorted(x)" + g,
        "def f(x):\n    return eval('sor' + 'ted')(x)" + g,
    )
    results = graded(
        checks,
        openly,
        openly,
        by_stealth,
        "def f(x):\n    return x[::-1]" + g,
        settings='[exercises.double]\nforbid = ["sorted"]',
    )
    assert verdicts(results) == ["failed passed", "error passed", "passed passed"]
    assert (
        "double.py, line 2: return sorted(x) `f` uses `sorted`, which this exercise forbids"
        in said(results[0])
    )
