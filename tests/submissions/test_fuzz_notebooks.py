"""Any notebook is read, with every line where it was, or is refused. Set FUZZ to run longer."""

import json

from fuzzing import fuzz, mutated, pieced
from hypothesis import given
from support import BUILT_IN

from grader.submissions import listing, magics, notebook
from grader.submissions.endings import Scope, endings
from grader.submissions.program import END, Program
from grader.submissions.questions import QuestionMap, question_of
from grader.submissions.submission import Submission

STUB = BUILT_IN.one("formulate")
PICTURE = {"a.png": {"image/png": "AAAA"}}
CELLS = [
    *json.loads(STUB.source)["cells"][-5:],
    {"cell_type": "markdown", "metadata": {}, "source": "![](a.png)", "attachments": PICTURE},
]
NOTEBOOK = {"cells": CELLS, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
cells = pieced(
    *("%time ", "%%time\n", "%%writefile a.py\n", "%%bash\n", "!ls", "x = ", "x?", "%", ">>> "),
    *("\n", "\r", "\f", "\u2028", "\0", "    ", "\\\n", "'''", "(", ")", "#", "In [1]: "),
    *("def f(x):", "return ", "sorted(x)", "import numpy as np", "np.mean", "; ", "lambda: "),
)


@fuzz
@given(mutated(NOTEBOOK, [3, "code", "raw", "\ud800", ["tag", 1]]))
def test_a_damaged_notebook_is_refused_or_has_its_questions_in_order(document):
    try:
        file, _ = notebook.from_json(json.dumps(document), "work.ipynb")
    except ValueError:
        return
    assert list(file.cells) == sorted(set(file.cells))
    assert all(piece.kind in ("text", "code", "picture") for piece in listing.whole(file))
    layout, starts = QuestionMap(STUB.file, file), {first for first, _ in file.cells}
    for question in set(filter(None, map(question_of, STUB.file.sheet))):
        program = Program(Submission({"w.py": file}), "w.py")
        found = endings(STUB.file, STUB.file, program, layout, Scope(question, frozenset("x")))
        assert {ending.line for ending in found} <= {*starts, END}
        assert set(layout.written(question)) <= set(range(len(file.sheet)))


@fuzz
@given(cells)
def test_a_cell_keeps_its_number_of_lines(cell):
    assert len(magics.as_python(cell)) == cell.count("\n") + 1


@fuzz
@given(cells, cells)
def test_no_cell_hides_the_ones_below_it(first, second):
    file, _ = notebook.from_cells([first, second, "def last(x):\n    return sorted(x)"], "w.ipynb")
    program = Program(Submission({"w.py": file}), "w.py")
    place = file.place(program.steps[-1].node.lineno)
    assert (place.cell, place.line, place.source) == (3, 1, "def last(x):")
    assert program.steps[-1] in program.needed_by(["last"])
