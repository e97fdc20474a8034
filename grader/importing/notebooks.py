"""The student's notebook and the reference, from a master's cells."""

from typing import Any

from grader.course.new_notebooks import UNRUN, check_cell, notebook_text
from grader.importing.history import python_of
from grader.importing.master import ANSWER_PROMPT, Cell, Master
from grader.submissions.notebook import STAMP


def stub(master: Master, name: str, checked: dict[str, int]) -> str:
    """`checked` says below which cell each question gets one that runs its public checks."""
    kept = [cell for cell in master.cells if cell.stub is not None]
    placed = [(cell.number, _written(master, cell, cell.stub)) for cell in kept]
    placed += [
        (number, _check_cell(name, question, number)) for question, number in checked.items()
    ]
    cells = [cell for _, cell in sorted(placed, key=lambda pair: pair[0])]
    return notebook_text(cells, {STAMP: {"exercise": name, "master": master.path.name}})


def reference(master: Master) -> str:
    """It has each of `master.cells`, in the same order."""
    return notebook_text([_written(master, cell, cell.solved) for cell in master.cells])


def _written(master: Master, cell: Cell, source: str | None) -> dict[str, Any]:
    """Of its metadata, only what finds the cell again is kept. Outputs would give answers away."""
    original, source = cell.original, source or ""
    has_place = any(
        one.is_answer or one.is_test for one in master.cells if one.question == cell.question
    )
    tags = [f"question:{cell.question}"] if cell.question and has_place else []
    metadata: dict[str, Any] = {"tags": [*tags, "check"] if cell.is_test else tags}
    if grade_id := original.get("metadata", {}).get("nbgrader", {}).get("grade_id"):
        metadata["nbgrader"] = {"grade_id": grade_id}
    written = {
        "cell_type": original["cell_type"],
        "id": original.get("id") or f"cell-{cell.number}",
        "metadata": metadata,
        "source": source,
    }
    if cell.is_code:
        source = python_of(source) if "nose.tools" in source else source
        return written | UNRUN | {"source": source}
    shown = {name: data for name, data in original.get("attachments", {}).items() if name in source}
    return written | ({"attachments": shown} if shown and source != ANSWER_PROMPT else {})


def _check_cell(name: str, question: str, number: int) -> dict[str, Any]:
    tags = [f"question:{question}", "check"]
    return check_cell(name, question) | {"id": f"check-{number}", "metadata": {"tags": tags}}
