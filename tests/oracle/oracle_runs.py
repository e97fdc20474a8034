"""The marks that work gets when it is simply run: a script by Python, a notebook by nbclient."""

import contextlib
import io
import json
import os
import re
import runpy
import sys
from types import SimpleNamespace

from nbclient import NotebookClient
from nbformat import v4
from oracle_course import DATA, NOT_RUN, TASKS, check_name, checks
from support import write

# `%reset -f` does the same, but takes longer than a whole notebook.
FORGET = """__import__('sys').modules.pop('mine', None)
__import__('IPython').get_ipython().user_ns.clear()
__import__('IPython').get_ipython().init_user_ns()"""


def passing(exercise, question, names):
    """Which of a question's checks pass on these names. A kernel calls it too."""
    [task] = [task for task in TASKS[exercise] if task.question == question]
    passed = []
    for number in (0, 1):
        module = {}
        exec(checks(exercise, number).replace("@pytest", "# "), module)
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            module[check_name(task, number)](SimpleNamespace(**names))
            passed.append(check_name(task, number))
    return passed


class PlainRuns:
    """One kernel serves for all notebooks, and forgets its names after each."""

    def __init__(self, folder):
        self.folder = write(folder, DATA)
        self._client = NotebookClient(
            v4.new_notebook(cells=[v4.new_code_cell()]),
            timeout=60,
            allow_errors=True,
            extra_arguments=["--HistoryManager.enabled=False"],
            resources={"metadata": {"path": folder}},
        )

    @contextlib.contextmanager
    def started(self):
        paths = [str(self.folder), *sys.path]
        env = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONDONTWRITEBYTECODE": "1"}
        with self._client.setup_kernel(env=env):
            yield self

    def passed(self, work):
        """The names of the checks that pass, each where its answer is complete."""
        write(self.folder, work.modules)
        return set(self._script(work) if work.form == "script" else self._notebook(work))

    def _script(self, work):
        end = work.cells.index(work.last_cells["mean"]) + 1
        write(self.folder, {"script.py": "\n".join(cell.source for cell in work.cells[:end])})
        if work.modules:
            sys.modules["mine"] = SimpleNamespace(**runpy.run_path(str(self.folder / "mine.py")))
        with contextlib.redirect_stdout(io.StringIO()):
            names = runpy.run_path(str(self.folder / "script.py"))
        sys.modules.pop("mine", None)
        for question in work.last_cells:
            yield from passing(work.exercise, question, names)

    def _notebook(self, work):
        self._run(FORGET)
        for cell in work.cells:
            if cell.cell_type == "code" and not re.search(f"check_notebook|{NOT_RUN}", cell.source):
                self._run(cell.source)
            for question in (one for one, last in work.last_cells.items() if last is cell):
                call = f"passing({work.exercise!r}, {question!r}, globals())"
                printed = self._run(f"print(*__import__('oracle_runs').{call})")
                assert printed[0].output_type == "stream", json.dumps(printed)
                yield from "".join(output.text for output in printed).split()

    def _run(self, source):
        return self._client.execute_cell(v4.new_code_cell(source), 0).outputs
