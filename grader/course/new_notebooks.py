"""The parts of a notebook that the grader writes for students."""

import json
from collections.abc import Mapping
from typing import Any

Cell = dict[str, Any]
UNRUN: Cell = {"cell_type": "code", "execution_count": None, "outputs": []}
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def check_cell(exercise: str, question: str = "") -> Cell:
    """It runs the public checks of the exercise, or of one question."""
    names = [json.dumps(name, ensure_ascii=False) for name in (exercise, question) if name]
    source = f"from grader import check_notebook\ncheck_notebook({', '.join(names)})"
    return UNRUN | {"metadata": {}, "source": source}


def notebook_text(cells: list[Cell], metadata: Mapping[str, Any] = {}) -> str:
    """Each cell must have an id. Its source is saved line by line, as Jupyter saves it."""
    document = {
        "cells": [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells],
        "metadata": {"kernelspec": _KERNEL, **metadata},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"
