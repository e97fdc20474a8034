"""A forbidden name is found under any alias, and a namesake of the student's own is left alone."""

import pytest
from downloads import notebook
from support import said, verdicts

SETTINGS = '[exercises.double]\nforbid = ["sorted", "list.sort", "numpy.mean", "statistics"]'
CHECK = "def test_f(student):\n    assert list(student.f([2, 1])) == [1, 2]"
RIGHT = "def f(x):\n    return x[::-1]\n"


@pytest.fixture
def marked(graded):
    def marked(answer):
        return graded("", RIGHT, answer, public=CHECK, settings=SETTINGS)[0]

    return marked


@pytest.mark.parametrize(
    ("source", "ban", "line"),
    [
        ("def f(x):\n    return sorted(x)", "sorted", 2),
        ("s = sorted\ndef f(x):\n    return s(x)", "sorted", 3),
        ("sorted = sorted\ndef f(x):\n    return sorted(x)", "sorted", 3),
        ("def f(x, sorted=sorted):\n    return sorted(x)", "sorted", 2),
        ("f = sorted", "sorted", 0),
        ("f = lambda x: next(map(sorted, [x]))", "sorted", 1),
        ("import builtins as b\ndef f(x):\n    return getattr(b, 'sor' + 'ted')(x)", "sorted", 3),
        ("from builtins import sorted as s\ndef f(x):\n    return s(x)", "sorted", 3),
        ("def f(x):\n    s = __builtins__['sor' + 'ted']\n    return s(x)", "sorted", 3),
        ("def f(x):\n    return eval('sor' + 'ted(x)')", "sorted", 2),
        ("def f(x):\n    return eval(compile('sor' + 'ted(x)', 's', 'eval'))", "sorted", 2),
        ("def f(x):\n    return eval(b'sor' + b'ted(x)')", "sorted", 2),
        ("def g(x):\n    return sorted(x)\ndef f(x):\n    return g(x)", "sorted", 2),
        ("def f(x):\n    return sorted(x)\nold = f\ndef f(x):\n    return old(x)", "sorted", 2),
        ("def f(x):\n    x.sort()\n    return x", "list.sort", 2),
        ("def f(x):\n    list.sort(x)\n    return x", "list.sort", 2),
        (
            "class Mine:\n    def sort(self): pass\ndef f(x):\n    x.sort()\n    return x",
            "list.sort",
            4,
        ),
        (
            "class L(list):\n    def sort(self): super().sort()\ndef f(x):\n    L(x).sort()",
            "list.sort",
            2,
        ),
        ("import numpy as np\ndef f(x):\n    return np.mean(x)", "numpy.mean", 3),
        ("import numpy as np\ndef f(x):\n    return np.mean(x)\nnp = 10 * 0.5", "numpy.mean", 3),
        ("from numpy import mean as m\ndef f(x):\n    return m(x)", "numpy.mean", 3),
        ("from numpy import *\ndef f(x):\n    return mean(x)", "numpy.mean", 3),
        (
            "def f(x):\n    import numpy as n\n    return n._core.fromnumeric.mean(x)",
            "numpy.mean",
            3,
        ),
        ("def f(x):\n    return vars(__import__('numpy'))['me' + 'an'](x)", "numpy.mean", 2),
        ("from statistics import median as m\ndef f(x):\n    return m(x)", "statistics", 3),
        ("from statistics import *\ndef f(x):\n    return median(x)", "statistics", 3),
        ("from builtins import sorted as f", "sorted", 0),
        ("def f(x):\n    list.__dict__['sort'](x)", "list.sort", 2),
        ("def f(x):\n    x.__getattribute__('sort')()", "list.sort", 2),
        ("e = eval\ndef f(x):\n    return e('sorted(x)')", "sorted", 3),
        ("import statistics as s\ndef f(x):\n    return s.median(x)", "statistics", 3),
        ("import statistics as s\nf = lambda x: globals()['s'].median(x)", "statistics", 2),
        (
            "from importlib import import_module as m\nf = lambda x: m('statis' + 'tics').mode(x)",
            "statistics",
            2,
        ),
        (
            "import statistics, sys\nf = lambda x: sys.modules.get('statistics').mode(x)",
            "statistics",
            2,
        ),
        ("exec('import statistics as s')\nf = lambda x: s.mode(x)", "statistics", 2),
        (
            "import builtins, operator\ns = operator.attrgetter('sorted')(builtins)\nf = lambda x: s(x)",
            "sorted",
            3,
        ),
        (
            {
                "double.py": "import mine\nf = lambda x: mine.s.mode(x)",
                "mine.py": "import statistics as s",
            },
            "statistics",
            2,
        ),
    ],
)
def test_a_use_is_found(marked, source, ban, line):
    [check] = marked(source).exercises[0].checks
    assert check.status == "failed"
    assert f"`f` uses `{ban}`, which this exercise forbids" in check.evidence.message
    assert not line or [place.line for place in check.evidence.trace] == [line]


@pytest.mark.parametrize(
    "source", ["from mine import g as h\nf = h", "import mine\ndef f(x):\n    return mine.g(x)"]
)
def test_a_use_in_the_students_own_module_is_found(marked, source):
    result = marked({"double.py": source, "mine.py": "def g(x):\n    return sorted(x)"})
    assert "mine.py, line 2: return sorted(x) `f` uses `sorted`" in said(result)


@pytest.mark.parametrize(
    "source",
    [
        "def f(x):\n    'not sorted(x)'\n    return x[::-1]  # sorted(x), x.sort()",
        "def f(x):\n    return sorted(x)\ndef sorted(x):\n    return x[::-1]",
        "def f(x):\n    sorted = x[::-1]\n    return sorted",
        "def f(sorted):\n    return [sorted for sorted in sorted[::-1]]",
        "class Mine(list):\n    def sort(self): return self[::-1]\ndef f(x):\n    return Mine(x).sort()",
        "import numpy as np\ndef f(x):\n    y = np.array(x)\n    y.sort()\n    return y + 0 * y.mean()",
        f"{RIGHT}assert f([1]) == sorted([1])\nimport statistics",
        f"def f(x):\n    return sorted(x)\n{RIGHT}",
        "def g(x):\n    return sorted(x)\ndef f(x):\n    g = x[::-1]\n    return g",
        "def f(x):\n    return [x.index(1), 2]\nindex = sorted([2, 1])",
        f"{RIGHT}if __name__ == '__main__':\n    print(f([2, 1]) == sorted([2, 1]))",
        "class A:\n    def go(self, x): return x[::-1]\n    def slow(self, x): return sorted(x)\ndef f(x):\n    return A().go(x)",
        "def f(x):\n    y = x[::-1]\n    assert y == sorted(x)\n    print(sorted(x))\n    return y",
    ],
)
def test_a_namesake_or_a_scratch_line_is_no_use(marked, source):
    assert verdicts([marked(source)]) == ["passed"]


def test_eval_sees_the_students_names_under_a_ban(marked):
    source = "back = lambda x: x[::-1]\ndef f(x):\n    return eval('back(y)', None, {'y': x})"
    assert verdicts([marked(source)]) == ["passed"]


def test_their_own_module_may_have_a_forbidden_name(graded):
    files = {
        "double.py": "import statistics\ndef f(x): return statistics.g(x)",
        "statistics.py": "def g(x): return x[::-1]",
    }
    assert verdicts(graded(CHECK, RIGHT, files, settings=SETTINGS)) == ["passed"]


OWN_MEAN = "m = sum(x) / len(x)"


@pytest.mark.parametrize(
    ("cells", "statuses"),
    [
        (["m = np.mean(x)", OWN_MEAN, "o = [1, 2, 6]"], "passed passed"),
        ([OWN_MEAN, "o = [1, 2, 6]", "m = np.mean(x)"], "passed passed"),
        ([OWN_MEAN, "o = list(x)\no.sort()"], "passed failed"),
        ([OWN_MEAN, "o = list(x)\nprint(o.sort())"], "passed failed"),
        (["%time m = np.mean(x)", "o = [1, 2, 6]"], "failed passed"),
        (["%%time\nm = np.mean(x)", "o = [1, 2, 2 * m]"], "failed failed"),
    ],
)
def test_a_variable_is_marked_as_it_is_without_the_forbidden_lines(graded, cells, statuses):
    given = "import numpy as np\nx = sorted([1, 2, 6])[::-1]\n"
    checks = "def test_m(student):\n    assert student.m == 3\ndef test_o(student):\n    assert student.o == [1, 2, 6]"
    answer = {"double.ipynb": notebook(given, *cells)}
    reference, stub = f"{given}{OWN_MEAN}\no = x[::-1]", f"{given}m = ...\no = ..."
    assert verdicts(graded(checks, reference, answer, stub=stub, settings=SETTINGS)) == [statuses]


def test_the_function_that_uses_it_earns_nothing_in_any_check_and_no_other_is_charged(graded):
    checks = f"{CHECK}\ndef test_empty(student):\n    assert student.f([]) == []\ndef test_g(student):\n    assert student.g() == 1"
    source = "def f(x):\n    return sorted(x) if x else []\ndef g():\n    return 1"
    [result] = graded(checks, source, source, settings=SETTINGS)
    assert verdicts([result]) == ["failed failed passed"]
    assert "double.py, line 2: return sorted(x) if x else [] `f` uses `sorted`" in said(result)


def test_a_secret_run_does_not_choose_the_line_that_is_shown(graded):
    source = "def f(x):\n    if x[0] == 1: return sorted(x)\n    if x[0] == 2: return sorted(x)"
    [result] = graded(CHECK, RIGHT, source, settings=SETTINGS)
    assert [place.line for place in result.exercises[0].checks[0].evidence.trace] == [2]


def test_a_method_is_forbidden_on_an_object_and_under_a_classs_other_name(graded):
    settings = '[exercises.double]\nforbid = ["numpy.add.reduce", "sympy.Matrix.inv"]'
    uses = ("np.add.reduce(x)", "sympy.eye(2).inv()", "np.multiply.reduce(x)")
    answers = [
        f"import numpy as np, sympy\ndef f(x):\n    {one}\n    return [1, 2]" for one in uses
    ]
    results = graded("", RIGHT, *answers, public=CHECK, settings=settings)
    assert verdicts(results) == ["failed", "failed", "passed"]
