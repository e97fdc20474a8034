"""The student's notebook and the reference, from a master's cells."""

import json
from typing import Any

from grader.importing.history import python_of
from grader.importing.master import ANSWER_PROMPT, Cell, Master


def stub(master: Master, name: str, checked: dict[str, int]) -> str:
    """`checked` says below which cell each question gets one that runs its public checks."""
    kept = [cell for cell in master.cells if cell.stub is not None]
    placed = [(cell.number, _written(master, cell, cell.stub)) for cell in kept]
    placed += [
        (number, _check_cell(name, question, number)) for question, number in checked.items()
    ]
    return _notebook([cell for _, cell in sorted(placed, key=lambda pair: pair[0])])


def reference(master: Master) -> str:
    """It has each of `master.cells`, in the same order."""
    return _notebook([_written(master, cell, cell.solved) for cell in master.cells])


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
        return written | {"source": source, "execution_count": None, "outputs": []}
    shown = {name: data for name, data in original.get("attachments", {}).items() if name in source}
    return written | ({"attachments": shown} if shown and source != ANSWER_PROMPT else {})


def _check_cell(name: str, question: str, number: int) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "id": f"check-{number}",
        "metadata": {"tags": [f"question:{question}", "check"]},
        "source": f'from grader import check_notebook\ncheck_notebook("{name}", "{question}")',
        "execution_count": None,
        "outputs": [],
    }


def _notebook(cells: list[dict[str, Any]]) -> str:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells]
    document = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
