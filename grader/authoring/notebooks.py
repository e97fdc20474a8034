"""The notebooks of a handout, with the cells that check them."""

import ast
import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from grader.course import answers
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.course.new_notebooks import UNRUN, check_cell, notebook_text
from grader.judge.suite.checks import Check
from grader.submissions.notebook import STAMP, read_notebook
from grader.submissions.questions import question_of


def from_stub(course: Course, exercise: Exercise) -> bytes:
    """The statement, a cell for the imports, one for each function, and one that checks them."""
    tree, lines = ast.parse(exercise.source), exercise.source.split("\n")
    body = answers.without_docstring(tree)
    functions = [node for node in body if isinstance(node, ast.FunctionDef)]
    starts = [min([one.lineno, *(line.lineno for line in one.decorator_list)]) for one in functions]
    starts = sorted({body[0].lineno, *starts, len(lines) + 1})
    code = ["\n".join(lines[a - 1 : b - 1]).strip() for a, b in pairwise(starts)]
    advice = "Run your cells, then the one below. To hand in, save this notebook."
    cells: list[dict[str, Any]] = [
        {"cell_type": "markdown", "source": course.reading(exercise.name)},
        *({**UNRUN, "source": source} for source in code),
        {"cell_type": "markdown", "source": f"## Check your work\n\n{advice}"},
        check_cell(exercise.name),
    ]
    numbered = [{"id": f"cell-{n}", "metadata": {}, **cell} for n, cell in enumerate(cells)]
    return notebook_text(numbered, {STAMP: {"exercise": exercise.name}}).encode()


def with_check_cells(exercise: Exercise, checks: Sequence[Check]) -> bytes:
    """A notebook stub, with a check cell after each question that lacks one, and its stamp."""
    notebook, sheet = read_notebook(exercise.source), exercise.file.sheet
    last_cells = {question_of(cell): index for index, cell in enumerate(sheet) if question_of(cell)}
    checked = {cell.checks for cell in sheet}
    public = dict.fromkeys(one.question for one in checks if not (one.hidden or one.manual))
    below: dict[int, list[dict[str, Any]]] = {}  # the new cells, by the index of the one above
    for number, question in enumerate(public):
        if not question or question not in checked:
            new = check_cell(exercise.name, question)
            if notebook["nbformat_minor"] >= 5:
                new["id"] = f"checking-{number}"
            below.setdefault(last_cells.get(question, len(sheet) - 1), []).append(new)
    cells = []
    for index, cell in enumerate(notebook["cells"]):
        cells.append(cell | UNRUN if cell["cell_type"] == "code" else cell)
        cells += below.get(index, [])
    stamp = notebook["metadata"].get(STAMP, {}) | {"exercise": exercise.name}
    metadata = notebook["metadata"] | {STAMP: stamp}
    return json.dumps(notebook | {"cells": cells, "metadata": metadata}, indent=1).encode()
