"""Work that runs at home is loaded as it runs there."""

import json

import pytest
from downloads import notebook, write_folder
from support import BUILT_IN, right, said, verdicts

from grader.submissions.matching import read_submission

CHECKS = "def test_it(student):\n    assert student.f(3) == 6"
RIGHT = "def f(x):\n    return 2 * x\n"
TWO = "def f(x):\n    return two * x\n"
SLEEP = "import time\ntime.sleep(20)\n"
OLD_FORMAT = {
    "nbformat": 3,
    "nbformat_minor": 0,
    "metadata": {},
    "worksheets": [
        {
            "cells": [
                {
                    "cell_type": "code",
                    "input": [RIGHT],
                    "language": "python",
                    "outputs": [],
                    "metadata": {},
                }
            ]
        }
    ],
}
WORKS = {
    "package": {"src/double.py": f"from src.util import two\n{TWO}", "src/util.py": "two = 2"},
    "relative import": {
        "my work/src/double.py": f"from .util import two\n{TWO}",
        "my work/src/util.py": "two = 2",
    },
    "data above": {
        "code/double.py": f"two = int(open('../data/two.txt').read())\n{TWO}",
        "data/two.txt": "2",
    },
    "data from the top": {
        "code/double.py": f"two = int(open('data/two.txt').read())\n{TWO}",
        "data/two.txt": "2",
    },
    "data by __file__": {
        "a:b/code/double.py": f"import pathlib\ntwo = int((pathlib.Path(__file__).parent.parent / 'two.txt').read_text())\n{TWO}",
        "a:b/two.txt": "2",
    },
    "old copy": {"double.py": RIGHT, "old/double.py": "def f(x):\n    return 0"},
    "rebound": {"a.ipynb": notebook(RIGHT, "f = f(3)")},
    "built-in hidden": {"a.ipynb": notebook("def f(x):\n    return sum([x, x])", "sum = 3")},
    "module hidden": {
        "a.ipynb": notebook(
            "import numpy as np\ndef f(x):\n    return np.add(x, x)", "np = 3", "del f"
        )
    },
    "constant below": {"double.py": "def f(x):\n    return max * x\nmax = 2"},
    "decorated below": {
        "double.py": "def f(x):\n    return x\ndef twice(g):\n    return lambda x: 2 * g(x)\nf = twice(f)"
    },
    "timed": {"a.ipynb": notebook("two = %time 1 + 1", TWO)},
    "continued": {"a.ipynb": notebook(f"!pip install \\\n    numpy\n{RIGHT}")},
    "run": {"a.ipynb": notebook("%run helper.py", TWO), "helper.py": "two = 2"},
    "writefile": {
        "a.ipynb": notebook("%%writefile mine.py\nn = 2", "from mine import n as two", TWO)
    },
    "exported": {
        "double.py": f"# In[1]:\nget_ipython().run_cell_magic('time', '', 'two = 2\\n')\n# In[2]:\noops(\n# In[3]:\n{TWO}"
    },
    "magic in a script": {"double.py": f"!pip install x\n%matplotlib inline\n{RIGHT}"},
    "format 3": {"a.ipynb": json.dumps(OLD_FORMAT)},
    "future": {
        "double.py": "from __future__ import annotations\ndef f(x: int):\n    return 2 * x if f.__annotations__['x'] == 'int' else 0"
    },
}


@pytest.mark.parametrize("case", WORKS)
def test_it_gets_its_marks(graded, case):
    assert verdicts(graded(CHECKS, RIGHT, WORKS[case])) == ["passed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "status"),
    [
        (
            f"import time\ndef train():\n    time.sleep(0.6)\n    return 2\ntwo = train()\n{TWO}",
            "passed",
        ),
        (f"{SLEEP * 4}two = int('2')\n{TWO}", "passed"),
        (f"import time\ntwo = time.sleep(20) or 2\n{TWO}", "review"),
        (
            "import time\nT = []\ndef fill():\n    time.sleep(20)\n    T.append(2)\nfill()\ndef f(x):\n    return sum(T) * x",
            "review",
        ),
        (f"{SLEEP}def f(x):\n    return 0", "failed"),
        (f"two = int(open('C:/mine/two.txt').read())\n{TWO}", "review"),
        (f"two = 1 / 0\n{TWO}", "error"),
    ],
    ids=["slow", "scratch", "needed", "filled", "wrong anyway", "file at home", "own fault"],
)
def test_a_skipped_line_never_costs_a_right_function_its_marks(graded, source, status):
    assert verdicts(
        graded(CHECKS, RIGHT, source, settings="[limits]\nseconds = 0.4\nload_seconds = 1")
    ) == [status]


@pytest.mark.parametrize(
    "source",
    [
        "def f(x):\n    import absent.part\n    return 2 * x",
        "import absent as a\ndef f(x):\n    return a.double(x)",
        "from absent import *\ndef f(x):\n    return double(x)",
    ],
)
def test_a_package_that_the_machine_lacks_is_named_for_review(graded, source):
    [result] = graded(CHECKS, RIGHT, source)
    assert verdicts([result]) == ["review"]
    assert "`absent`, which the marking machine does not have" in said(result)


def test_a_package_that_the_course_does_not_declare_gets_a_warning(graded):
    for settings, warned in (("", True), ('packages = ["PyYAML>=6"]', False)):
        [result] = graded(CHECKS, RIGHT, f"import os, yaml\n{RIGHT}", settings=settings)
        assert ("`yaml` is not among the course's packages" in said(result)) == warned


def test_a_made_up_missing_package_carries_no_secret(graded):
    [result] = graded(CHECKS, RIGHT, "def f(x):\n    __import__(f'leak{x}')")
    assert (verdicts([result]), "leak3" in said(result)) == (["error"], False)


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_one_file_can_hold_exercises_that_share_names(judge_of, tmp_path, order):
    scripts = [one for one in BUILT_IN.exercises if not one.is_notebook]
    source = "\n\n".join(right(one.name) for one in scripts[::order])
    work = read_submission(write_folder(tmp_path, {"hw1.py": source}), BUILT_IN.stubs)
    result = judge_of(BUILT_IN.root).grade(work)
    assert [one.name for one in result.exercises if one.score < one.max_score] == ["formulate"]
