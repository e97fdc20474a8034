"""Checking from inside a notebook."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.errors import GraderError
from grader.reports import report
from grader.result import Result


class Report:
    """Jupyter shows it as a page, and a console as text."""

    def __init__(self, result: Result) -> None:
        self.result = result

    def __repr__(self) -> str:
        return report.text(self.result)

    def _repr_html_(self) -> str:
        return report.html(self.result, "inline.html")


def check_notebook(exercise: str) -> Report:
    """Check an exercise's functions as they stand, by running again the cells that were run."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        raise GraderError(f"This works in a notebook. Elsewhere, run: grader check -e {exercise}")
    history = shell.history_manager.input_hist_raw[1:]
    cells = [{"cell_type": "code", "metadata": {}, "source": source} for source in history]
    with tempfile.TemporaryDirectory() as folder:
        for path in (*Path().glob("*.py"), *Path().glob("*.csv")):
            if path.stem != exercise:
                shutil.copy(path, folder)
        Path(folder, f"{exercise}.ipynb").write_text(
            json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}), "utf-8"
        )
        # In another process, so that nothing which the notebook has done can touch the judge.
        command = ["-m", "grader", "check", folder, "-e", exercise, "--format=json", "--unconfined"]
        run = subprocess.run([sys.executable, *command], capture_output=True, check=False)
    if not run.stdout:
        raise GraderError(run.stderr.decode(errors="replace").strip().removeprefix("Error: "))
    result = msgspec.json.decode(run.stdout, type=Result)
    # The history holds old versions and scratch cells, which are no part of the saved notebook.
    exercises = tuple(
        replace(one, notes=tuple(note for note in one.notes if note.about_limit))
        for one in result.exercises
    )
    return Report(replace(result, exercises=exercises, notes=()))
