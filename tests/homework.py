"""A small data-science course: a script with variables, and a notebook with questions."""

import json
import textwrap

from support import write

HEAD = "import numpy as np, pandas as pd, pytest\nfrom grader import *\n"
CSV = "g,y\na,1\na,2\nb,6\n"
OTHER_DATA = """
@pytest.fixture
def other_data(replace_data, rng):
    table = pd.DataFrame({"g": ["SECRET_GROUP", "SECRET_GROUP", "b"], "y": rng.integers(7000, 9000, 3)})
    replace_data({"data/t.csv": table})
"""
LOAD = 'import pandas as pd\nfrom tidy import cleaned\nt = cleaned(pd.read_csv("data/t.csv"))\n'
SCRIPT = LOAD + 'mean_y = t.y.mean()\nmeans = t.groupby("g").y.mean()\n'


def notebook(*cells):
    """Each cell is its code, or a tuple of its code and its tags."""
    made = []
    for number, cell in enumerate(cells):
        source, *tags = (cell,) if isinstance(cell, str) else cell
        made.append(
            {
                "cell_type": "code",
                "id": f"c{number}",
                "metadata": {"tags": tags},
                "source": textwrap.dedent(source),
                "outputs": [],
                "execution_count": None,
            }
        )
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def lab(first="x = t.y.sum()", second="x = t.y.max()", *more):
    return notebook(LOAD, (first, "question:total"), (second, "question:largest"), *more)


def course(root):
    files = {
        "exercises/course.toml": 'packages = ["pandas"]\n',
        "exercises/one/data/t.csv": CSV,
        "exercises/one/tidy.py": "def cleaned(table):\n    return table.dropna()\n",
        "exercises/one/summary.py": f'"""Summary"""\n{LOAD}mean_y = ...\nmeans = ...\n',
        "exercises/one/checks/test_summary.py": HEAD
        + """
def test_mean(student):
    assert_close(student.mean_y, 3)

def test_means(student):
    assert_close(student.means, pd.Series({"a": 1.5, "b": 6}))
""",
        "solutions/seed.txt": "seed",
        "solutions/one/summary/reference.py": SCRIPT,
        "solutions/one/summary/mistakes/median.py": '"""That is the median."""\nmean_y = t.y.median()\n',
        "solutions/one/summary/test_summary_hidden.py": HEAD
        + OTHER_DATA
        + """
def test_other_mean(student, reference, other_data):
    assert_close(student.mean_y, reference.mean_y)

def test_other_means(student, reference, other_data):
    assert_close(student.means, reference.means)
""",
        "exercises/one/lab.ipynb": lab("x = ...", "x = ...  # again"),
        "exercises/one/checks/test_lab.py": HEAD
        + """
@pytest.mark.question("total")
def test_total(student):
    assert_close(student.x, 9)

@pytest.mark.question("largest")
def test_largest(student):
    assert_close(student.x, 6)
""",
        "solutions/one/lab/reference.ipynb": lab(),
        "solutions/one/lab/test_lab_hidden.py": HEAD
        + OTHER_DATA
        + """
@pytest.mark.question("total")
@pytest.mark.points(2)
def test_other_total(student, reference, other_data):
    assert_close(student.x, reference.x)

@pytest.mark.question("largest")
@pytest.mark.points(3)
def test_other_largest(student, reference, other_data):
    assert_close(student.x, reference.x)
""",
    }
    return write(root, files)
