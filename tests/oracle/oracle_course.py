"""The course that generated students take: a script of functions, and a notebook of questions."""

from typing import NamedTuple

import nbformat
from nbformat import v4
from support import write


class Task(NamedTuple):
    """Its answers are expressions, which `oracle_habits` dresses up."""

    question: str
    name: str
    parameters: str | None  # None for a variable
    rights: list[str]
    slips: list[str]
    checks: list[str]  # a public one and a hidden one; `s` is the student
    junk: str = "0"
    banned: tuple[str, ...] = ()  # right answers that use a forbidden name


SPREAD = [
    Task(
        "mean",
        "mean",
        "xs",
        ["sum(xs) / len(xs)", "float(np.sum(xs)) / len(xs)", "sum([v / len(xs) for v in xs])"],
        ["sum(xs) / (len(xs) - 1)", "sum(xs[1:]) / len(xs)", "np.median(xs)"],
        ["near(s.mean([1, 2, 6]), 3)", "near(s.mean([4, 5, 9, 22]), 10)"],
    ),
    Task(
        "var",
        "var",
        "xs",
        ["sum([(v - mean(xs)) ** 2 for v in xs]) / (len(xs) - 1)", "np.var(xs, ddof=1)"],
        ["sum([(v - mean(xs)) ** 2 for v in xs]) / len(xs)", "np.var(xs)"],
        ["near(s.var([1, 2, 6]), 7)", "near(s.var([4, 5, 9, 22]), 206 / 3)"],
    ),
    Task(
        "se",
        "se",
        "xs",
        ["(var(xs) / len(xs)) ** 0.5", "math.sqrt(var(xs)) / math.sqrt(len(xs))"],
        ["var(xs) / len(xs)", "var(xs) ** 0.5 / len(xs)"],
        ["near(s.se([1, 2, 6]), (7 / 3) ** 0.5)", "near(s.se([4, 5, 9, 22]), (206 / 12) ** 0.5)"],
    ),
    Task(
        "top",
        "top",
        "xs, k",
        [
            "heapq.nlargest(k, xs)",
            "[xs[i] for i in np.argsort(xs)[::-1][:k]]",
            "[xs.pop(xs.index(max(xs))) for _ in range(k)]",
        ],
        ["heapq.nsmallest(k, xs)", "xs[:k]", "heapq.nlargest(k, set(xs))"],
        ["near(s.top([3, 9, 4], 2), [9, 4])", "near(s.top([5, 1, 8, 8], 3), [8, 8, 5])"],
        junk="[]",
        banned=("BANNED(xs)[::-1][:k]", "BANNED(xs, reverse=True)[:k]"),
    ),
]
LAB = [
    Task(
        "centre",
        "m",
        None,
        ["sum(x) / len(x)", "np.mean(x)", "t.y.mean()"],
        ["np.median(x)", "sum(x) / (len(x) - 1)"],
        ["4 < s.m < 9", "near(s.m, 6)"],
    ),
    Task(
        "deviations",
        "dev",
        None,
        ["[v - m for v in x]", "list(np.array(x) - m)"],
        ["[m - v for v in x]", "[abs(v - m) for v in x]"],
        ["len(s.dev) == 5", "near(s.dev, [-2, -5, 8, -3, 2])"],
        junk="[]",
    ),
    Task(
        "order",
        "ordered",
        None,
        ["sorted(x)", "list(np.sort(x))"],
        ["sorted(x, reverse=True)", "list(x)"],
        ["len(s.ordered) == 5", "near(s.ordered, [1, 3, 4, 8, 14])"],
        junk="[]",
    ),
    Task(
        "complete",
        "clean",
        None,
        ["t.dropna()", "t[t.y.notna()]"],
        ["t.fillna(0)", "t.copy()"],
        ["list(s.clean.columns) == ['g', 'y']", "near(s.clean.y, [4, 1, 14, 3, 8])"],
    ),
    Task(
        "largest",
        "result",
        None,
        ["max(x)", "t.y.max()"],
        ["x[-1]", "len(x)"],
        ["s.result > 0", "near(s.result, 14)"],
    ),
    Task(
        "total",
        "result",
        None,
        ["sum(x)", "t.y.sum()"],
        ["sum(x[1:])", "sum(x) + len(x)"],
        ["s.result > 0", "near(s.result, 30)"],
    ),
    Task(
        "spread",
        "sd",
        None,
        ["(sum([d * d for d in dev]) / len(x)) ** 0.5", "np.var(x) ** 0.5"],
        ["sum([d * d for d in dev]) / len(x)", "np.var(x)"],
        ["s.sd > 0", "near(s.sd, 21.2**0.5)"],
        banned=("BANNED(x)", "float(BANNED(np.array(x)))"),
    ),
    Task(
        "scale",
        "scaled",
        "v",
        ["v / max(x)", "v * (1 / np.max(x))"],
        ["v * max(x)", "v / len(x)"],
        ["near(s.scaled(7), 0.5)", "near(s.scaled(28), 2)"],
    ),
]
TASKS = {"spread": SPREAD, "lab": LAB}
BANNED = {"spread": "sorted", "lab": "np.std"}
NOT_RUN = "  # with the library"  # ends a draft that a ban takes out of the run
GIVEN = {
    "spread": "import heapq\nimport math\n\nimport numpy as np",
    "lab": "import numpy as np\nimport pandas as pd\n\n"
    't = pd.read_csv("data/t.csv")\nx = t.y.dropna().tolist()',
}
DATA = {"data/t.csv": "g,y\na,4\na,1\nb,\nb,14\nb,3\na,8\n"}
NEAR = """
import numpy as np, pytest

def near(got, wanted):
    return np.shape(got) == np.shape(wanted) and np.allclose(got, wanted)
"""
SETTINGS = """packages = ["pandas"]
[exercises.spread]
forbid = ["sorted", "list.sort"]
[exercises.lab]
forbid = ["numpy.std"]
"""


def plainly(task, expression):
    if task.parameters is None:
        return f"{task.name} = {expression}"
    return f"def {task.name}({task.parameters}):\n    return {expression}"


def blank(task):
    return plainly(task, "...").replace("return ...", "raise NotImplementedError")


def check_name(task, number):
    return f"test_{task.question}_{number}"


def checks(exercise, number):
    parts = [NEAR]
    for task in TASKS[exercise]:
        if exercise == "lab":
            parts.append(f"@pytest.mark.question({task.question!r})")
        parts.append(f"def {check_name(task, number)}(student):")
        parts.append(f"    s = student\n    assert {task.checks[number]}\n")
    return "\n".join(parts)


def script(answer):
    return "\n\n\n".join(['"""Spread"""', GIVEN["spread"], *map(answer, SPREAD)]) + "\n"


def notebook(answer):
    cells = [v4.new_markdown_cell("# Lab"), v4.new_code_cell(GIVEN["lab"])]
    for task in LAB:
        cells.append(v4.new_markdown_cell(f"## {task.question}\n\nWork out the {task.question}."))
        tags = {"tags": [f"question:{task.question}"]}
        cells.append(v4.new_code_cell(answer(task), metadata=tags))
    return nbformat.writes(v4.new_notebook(cells=cells))


def make_course(root):
    def right(task):
        return plainly(task, task.rights[0])

    files = {
        "exercises/course.toml": SETTINGS,
        "solutions/seed.txt": "seed",
        "exercises/one/spread.py": script(blank),
        "exercises/one/lab.ipynb": notebook(blank),
        "solutions/one/spread/reference.py": script(right),
        "solutions/one/lab/reference.ipynb": notebook(right),
    }
    for exercise in TASKS:
        files[f"exercises/one/checks/test_{exercise}.py"] = checks(exercise, 0)
        files[f"solutions/one/{exercise}/test_{exercise}_hidden.py"] = checks(exercise, 1)
    write(root / "exercises/one", DATA)
    return write(root, files)
