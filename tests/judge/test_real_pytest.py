"""A check means what it would in plain pytest, and nothing lasts from one run of it to the next."""

import pytest
from support import said, verdicts

pytestmark = pytest.mark.slow

RIGHT, WRONG = "def f(x):\n    return 2 * x\n", "def f(x):\n    return 0\n"


@pytest.mark.parametrize(
    "checks",
    [
        "XS = iter([1, 2])\ndef test_it(student):\n    student.f(0)\n    for x in XS:\n        assert student.f(x) == 2 * x",
        "XS = (x for x in [1, 2])\ndef test_it(student):\n    student.f(0)\n    for x in XS:\n        assert student.f(x) == 2 * x",
        "XS = [0, 0, 0, 1]\ndef test_it(student):\n    x = XS.pop()\n    assert student.f(x) == 2 * x",
        "N = 1\ndef test_it(student):\n    global N\n    x, N = N, 0\n    assert student.f(x) == 2 * x",
        "@pytest.mark.parametrize('xs', [[0, 0, 0, 1]])\ndef test_it(student, xs):\n    x = xs.pop()\n    assert student.f(x) == 2 * x",
        "def test_it(student, xs=[0, 0, 0, 1]):\n    x = xs.pop()\n    assert student.f(x) == 2 * x",
        "class TestIt:\n    xs = [0, 0, 0, 1]\n    def test_it(self, student):\n        x = self.xs.pop()\n        assert student.f(x) == 2 * x",
        "import functools\n@functools.cache\ndef xs():\n    return [0, 0, 0, 1]\ndef test_it(student):\n    x = xs().pop()\n    assert student.f(x) == 2 * x",
        "R = np.random.default_rng(0)\ndef test_it(student):\n    assert student.f(R.random()) == 2 * np.random.default_rng(0).random()",
        "def test_it(student, reference):\n    x = reference.XS.pop()\n    assert student.f(x) == 2 * x",
        "def test_it(student, reference):\n    xs = [1]\n    reference.empty(xs)\n    assert student.f(len(xs)) == 2 * len(xs)",
    ],
)
def test_nothing_lasts_from_one_run_to_the_next(graded, checks):
    reference = RIGHT + "XS = [0, 0, 0, 1]\ndef empty(xs):\n    xs.clear()"
    assert verdicts(graded(checks, reference, RIGHT, WRONG, WRONG, RIGHT)) == [
        "passed",
        "failed",
        "failed",
        "passed",
    ]


def test_the_built_in_checks_are_never_collected_again(judge, mark):
    files = [check.file for check in judge.checks["threshold"]]
    before = [file.items for file in files]
    mark(RIGHT)
    assert all(file.items is items for file, items in zip(files, before, strict=True))


CASES = {
    "reads a file": (
        "(tmp_path / 'in').write_text('3')\nassert student.f(tmp_path / 'in') == student.f(str(tmp_path / 'in')) == 3",
        "return int(open(x).read())",
        "return 0",
    ),
    "writes a file": (
        "student.f(tmp_path)\nassert (tmp_path / 'a/out').read_text() == 'hi'",
        "(x / 'a').mkdir(); (x / 'a/out').write_text('hi')",
        "pass",
    ),
    "returns a path": (
        "assert student.f(tmp_path).read_text()",
        "(x / 'a').write_text('hi'); return x / 'a'",
        "return x / '../../../..' / __import__('os').__file__",
    ),
    "current folder": (
        "monkeypatch.chdir(tmp_path)\nstudent.f(1)\nassert open('out').read() == '1'",
        "open('out', 'w').write('1')",
        "pass",
    ),
    "capsys": (
        "student.f(3000)\nassert capsys.readouterr() == ('x' * 3000 + '\\n', 'e\\n')",
        "print('x' * x); print('e', file=sys.stderr)",
        "print('x' * x, 'e')",
    ),
    "input": (
        "monkeypatch.setattr('builtins.input', lambda prompt='': '4')\nassert student.f(1) == 4",
        "return int(input('n? '))",
        "return 1",
    ),
    "stdin": (
        "monkeypatch.setattr('sys.stdin', io.StringIO('4\\n5\\n6\\n'))\nassert student.f(1) == '45\\n6\\n'\nassert capsys.readouterr().out == 'a\\nn? '",
        "print('a'); return input('n? ') + sys.stdin.read()",
        "return [input() for _ in range(4)]",
    ),
    "warns": (
        "with pytest.warns(RuntimeWarning, match='^small$'):\n    student.f(1)",
        "warnings.warn('small', RuntimeWarning)",
        "warnings.warn('small')",
    ),
    "no warning": (
        "with warnings.catch_warnings():\n    warnings.simplefilter('error')\n    student.f(0.0)",
        "return 0",
        "return np.log(x)",
    ),
    "library's class": (
        "with pytest.raises(np.linalg.LinAlgError):\n    student.f(1)",
        "np.linalg.inv([[0.0]])",
        "raise ValueError",
    ),
    "own class": (
        "with pytest.raises(student.Mine) as caught:\n    student.f(1)\nassert caught.value.code == 7 and isinstance(caught.value, ValueError)",
        "raise Finer('no')",
        "raise ValueError",
    ),
    "match": (
        "with pytest.raises(ValueError, match='^bad x$') as caught:\n    student.f(1)\nassert caught.type is ValueError and caught.value.args == ('bad x',)",
        "raise ValueError('bad x')",
        "raise ValueError('bad y')",
    ),
    "exit": (
        "with pytest.raises(SystemExit) as caught:\n    student.f(1)\nassert caught.value.code == 2",
        "sys.exit(2)",
        "sys.exit(1)",
    ),
    "container": (
        "bag = student.f(3)\nassert (len(bag), bag[1], list(bag), 2 in bag, bag._size) == (3, 1, [0, 1, 2], True, 3)\nassert isinstance(bag, student.Bag) and not callable(bag)",
        "return Bag(x)",
        "return Bag(2)",
    ),
    "generator": ("assert list(student.f(3)) == [0, 1, 2]", "yield from range(x)", "yield 0"),
    "annotations": (
        "assert student.f(1) is True and student.g.__annotations__['a'] is int",
        "return g.__annotations__['a'] is int",
        "return False",
    ),
    "signature": (
        "assert str(inspect.signature(student.g)) == '(a: int, b=2)' and student.f(1)",
        "return 1",
        "return 0",
    ),
    "source": (
        "assert 'for' not in inspect.getsource(student.f) and 'class' in inspect.getsource(student)",
        "return x",
        "return [x for _ in 'a']",
    ),
    "docstring": ("assert inspect.getdoc(student.f) == 'Mine.'", "'Mine.'", "pass"),
    "unchanged": (
        "assert assert_unchanged(student.f, [2, float('nan')], y=np.ones(2)) == 2",
        "return len(x)",
        "y[0] = 0; return 2",
    ),
    "arguments after": (
        "assert arguments_after(student.f, [2, 1]) == arguments_after(reference.f, [2, 1]) == ([1, 2],)",
        "x.sort()",
        "return sorted(x)",
    ),
}
SURROUNDING = """import sys, warnings
import numpy as np
class Mine(ValueError):
    def __init__(self, text):
        super().__init__(text)
        self.code = 7
class Finer(Mine):
    pass
class Bag:
    def __init__(self, size): self._size = size
    def __len__(self): return self._size
    def __getitem__(self, index): return range(self._size)[index]
def g(a: int, b=2): pass
def h(a: absent.Frame): pass
def f(x, y=None):
    """


@pytest.mark.parametrize("case", CASES)
def test_right_work_passes_and_wrong_work_does_not(graded, case):
    check, right, wrong = CASES[case]
    fixtures = [
        name for name in ("tmp_path", "capsys", "monkeypatch", "reference") if name in check
    ]
    checks = (
        f"import inspect, io, warnings\ndef test_it(student, {', '.join(fixtures)}):\n    "
        + check.replace("\n", "\n    ")
    )
    reference = SURROUNDING.replace("absent.Frame", "int") + right
    good, bad = verdicts(graded(checks, reference, SURROUNDING + right, SURROUNDING + wrong))
    assert (good, bad in ("failed", "error")) == ("passed", True)


def test_an_object_in_place_of_a_pair_is_told_what_to_return(graded):
    answer = "from dataclasses import make_dataclass\ndef f(x):\n    return make_dataclass('P', 'ab')(1, 2)"
    [result] = graded(
        "",
        "def f(x):\n    return 1, 2",
        answer,
        public="def test_it(student):\n    assert_close(student.f(1), (1, 2))",
    )
    assert "where a tuple or a list of 2 items is needed" in said(result)


def test_a_set_of_colliding_hashes_gets_a_verdict(graded):
    answer = "def f(x):\n    return set(range(0, 6000 * (2**61 - 1), 2**61 - 1))"
    [result] = graded(
        "",
        "def f(x):\n    return {1}",
        answer,
        public="def test_it(student):\n    assert student.f(1) == {1}",
    )
    assert "the same hash" in said(result)


@pytest.mark.parametrize(
    "inputs",
    [
        "student.f(424242)",
        "student.f(int(rng.integers(99))); student.f(424242)",
        "(tmp_path / 'a').write_text('424242'); student.f(tmp_path / 'a')",
        "monkeypatch.setattr('builtins.input', lambda: '424242'); student.f(None)",
    ],
)
def test_a_practice_run_never_hands_over_a_fixed_input(graded, inputs):
    checks = f"@pytest.mark.practice\ndef test_it(student, rng, tmp_path, monkeypatch):\n    {inputs}\n    assert student.g() == 1"
    spy = """
    seen = []
    def f(x):
        seen.append(input() if x is None else x if isinstance(x, int) else x.read_text())
    def g():
        raise ValueError(seen)
    """
    [result] = graded(checks, "def f(x): pass\ndef g(): return 1", spy)
    assert "424242" in result.exercises[0].checks[0].secret.message
    assert "424242" not in said(result)
