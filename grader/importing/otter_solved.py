"""otter's solution notebook and its tests, put back into the form of a master."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.course.exercise import read_source
from grader.errors import GraderError
from grader.importing import otter, otter_code, otter_test_files, supplies
from grader.importing.master import ANSWER_PROMPT, Master
from grader.importing.otter_test_files import TestFile
from grader.submissions.notebook import checked_by, read_notebook

NumberedCell = tuple[int, dict[str, Any]]

_MANUAL_MARK = re.compile(r"(?s)<!--\s*(BEGIN|END) QUESTION\b(.*?)-->\s*")
_POINTS = re.compile(r"_Points:_ (\d+\.?\d*)")
_OTTERS_OWN_PROSE = re.compile(r"(?s)## Submission\s+Make sure you have run|---\s+To double-check")


def is_solved(path: Path, notebook: dict[str, Any]) -> bool:
    has_tests = any(path.parent.glob("tests/*.py")) or otter_test_files.in_metadata(notebook)
    return bool(has_tests) and any("otter" in cell["source"] for cell in notebook["cells"])


def read(path: Path, notebook: dict[str, Any]) -> Master:
    tests, cells = otter_test_files.read(path, notebook), notebook["cells"]
    if not any(otter_code.has_solution(cell["source"]) for cell in cells):
        raise GraderError(
            f"{path} has otter's tests, but no `# SOLUTION` to say what students must not see. "
            "Import the instructor's notebook, with its solutions marked."
        )
    builder = _Builder(tests, {_words(cell["source"]) for cell in _students_cells(path)})
    try:
        settings = _settings_beside(path)
        for number, cell in enumerate(cells, 1):
            builder.take(number, cell)
        builder.finish(len(cells))
    except ValueError as error:
        raise GraderError(f"{path}: {error}") from None
    master = otter.read(path, [(0, settings), *builder.cells])
    master.settings_files += [*path.parent.glob("tests"), *path.parent.glob("otter_config.json")]
    master.ignored.append("tests")
    _share_out_files(master)
    for number, text in builder.faults:
        master.fault(number, text)
    for number, text in builder.notes:
        master.note(number, text)
    return master


def _share_out_files(master: Master) -> None:
    """The notebook no longer says whom each file is for, but the students' folder shows it."""
    folder, students_copy = master.path.parent, _students_copy(master.path)
    named = supplies.named_by_notebook(master)
    if not students_copy.is_file():
        for module in sorted({path.name for path in named if path.suffix == ".py"}):
            text = f"Students get {module}. If they were to write it, import the master instead"
            master.fault(0, f"{text}, or put otter's student/ folder beside this one.")
        return
    made_by_otter = {master.path, *master.settings_files, *folder.glob("*-autograder_*.zip")}
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        relative = file.relative_to(folder)
        if file in made_by_otter or relative.parts[0] == "tests" or file.name.startswith("."):
            continue
        if (students_copy.parent / relative).is_file():
            master.files.append(file)
        elif file in named:
            master.student_files.append(file)
        else:
            master.hidden_files.append(file)


class _Builder:
    """A question ends at its check cell, or at the comment that ends a manual one."""

    def __init__(self, tests: dict[str, TestFile], students_prose: set[str]) -> None:
        self.cells: list[NumberedCell] = []
        self.faults: list[tuple[int, str]] = []
        self.notes: list[tuple[int, str]] = []
        self._tests, self._students_prose = tests, students_prose
        self._waiting: list[NumberedCell] = []  # since the last question ended
        self._manual: dict[str, Any] | None = None  # the settings of the one that is open

    def take(self, number: int, cell: dict[str, Any]) -> None:
        source = cell["source"]
        if cell["cell_type"] == "markdown":
            for mark, settings in _MANUAL_MARK.findall(source):
                self._end_manual(number)
                if mark == "BEGIN":
                    self._flush()
                    self._manual = otter_code.settings(settings)
            source = _MANUAL_MARK.sub("", source)
            if not source.strip() or _OTTERS_OWN_PROSE.match(source):
                return
        name = checked_by(source) if cell["cell_type"] == "code" else ""
        if not name:
            self._waiting.append((number, cell | {"source": source}))
        about = cell.get("metadata", {}).get("otter")
        names = [name] if name else about.get("tests", []) if isinstance(about, dict) else []
        for name in (name for name in names if name in self._tests):
            self._add_question(number, name)

    def finish(self, number: int) -> None:
        """otter runs the tests that have no check cell at the notebook's end."""
        self._end_manual(number)
        self._flush()
        for name in list(self._tests):
            self._add_question(number, name)

    def _add_question(self, number: int, name: str) -> None:
        test_file, self._manual = self._tests.pop(name), None
        if self._waiting and not any(self._is_solution(cell) for _, cell in self._waiting):
            text = f"No solution of {name} is marked above it. Check what students get there."
            self.faults.append((number, text))
        tests = [(number, cell) for cell in test_file.cells]
        self._enclose(test_file.settings | {"name": name}, number, _block("TESTS", tests))

    def _end_manual(self, number: int) -> None:
        if self._manual is None:
            return
        settings, self._manual = self._manual, None
        prose = " ".join(cell["source"] for _, cell in self._waiting)
        first = self._waiting[0][0] if self._waiting else number
        points = settings.get("points", next(map(float, _POINTS.findall(prose)), None))
        if points is None:
            text = "This notebook does not say what this manual question is worth, so it gets 0."
            self.faults.append((first, f"{text} Write `_Points:_ 2` in it, or import the master."))
        name = settings.get("name", f"written_{first}")
        self._enclose({"name": name, "manual": True, "points": points}, number, [])

    def _enclose(self, settings: dict[str, Any], number: int, tests: list[NumberedCell]) -> None:
        """The question begins with the prose above its first answer."""
        answers = [n for n, (_, cell) in enumerate(self._waiting) if self._is_answer(cell)]
        start = answers[0] if answers else len(self._waiting)
        if start and self._waiting[start - 1][1]["cell_type"] == "markdown":
            start -= 1
        inside = [part for one in self._waiting[start:] for part in self._in_its_block(*one)]
        del self._waiting[start:]
        self._flush()
        opening = _raw(f"# BEGIN QUESTION\n{json.dumps(settings)}")
        first = inside[0][0] if inside else number
        self.cells += [(first, opening), *inside, *tests, (number, _raw("# END QUESTION"))]

    def _flush(self) -> None:
        """Outside a question, the reader takes out what is marked as a solution in code."""
        for number, cell in self._waiting:
            if cell["cell_type"] == "code" or not self._is_solution(cell):
                self.cells.append((number, cell))
            else:
                self.notes.append((number, "It is a solution, so students do not get it."))
        self._waiting = []

    def _in_its_block(self, number: int, cell: dict[str, Any]) -> Iterator[NumberedCell]:
        if self._is_solution(cell):
            yield from _block("SOLUTION", [(number, cell)])
        elif self._is_answer(cell):
            yield from _block("PROMPT", [(number, cell)])
        else:
            yield number, cell

    def _is_answer(self, cell: dict[str, Any]) -> bool:
        is_prompt = "otter_answer_cell" in _tags(cell) or cell["source"].strip() == ANSWER_PROMPT
        return is_prompt or self._is_solution(cell)

    def _is_solution(self, cell: dict[str, Any]) -> bool:
        if "otter_assign_solution_cell" in _tags(cell):
            return True
        if cell["cell_type"] == "code":
            return otter_code.has_solution(cell["source"])
        is_withheld = self._students_prose and _words(cell["source"]) not in self._students_prose
        return bool(is_withheld or otter.WRITTEN_SOLUTION.search(cell["source"]))


def _settings_beside(path: Path) -> dict[str, Any]:
    """As the cell that a master has for them."""
    config = path.with_name("otter_config.json")
    lines = [f"generate: {' '.join(read_source(config).split())}"] if config.is_file() else []
    generate = otter_code.settings("".join(lines)).get("generate") or {}
    if variable := generate.get("seed_variable"):
        copy = "\n".join(cell["source"] for cell in _students_cells(path))
        theirs = re.findall(rf"(?m)^{re.escape(str(variable))} *= *(\d+)$", copy)
        seed = {"variable": variable, "autograder_value": generate.get("seed")}
        lines.append(f"seed: {json.dumps(seed | {'student_value': int([*theirs, 1][0])})}")
    if path.with_name("requirements.txt").is_file():
        lines.append("requirements: requirements.txt")
    return _raw("\n".join(["# ASSIGNMENT CONFIG", *lines]))


def _students_copy(path: Path) -> Path:
    """Where otter puts it."""
    return path.resolve().parent.parent / "student" / path.name


def _students_cells(path: Path) -> list[dict[str, Any]]:
    try:
        return list(read_notebook(read_source(_students_copy(path)))["cells"])
    except (OSError, ValueError):
        return []


def _words(source: str) -> str:
    return " ".join(_MANUAL_MARK.sub("", source).split())


def _tags(cell: dict[str, Any]) -> list[str]:
    tags: list[str] = cell.get("metadata", {}).get("tags", [])
    return tags


def _block(name: str, cells: list[NumberedCell]) -> list[NumberedCell]:
    if not cells:
        return []
    return [(cells[0][0], _raw(f"# BEGIN {name}")), *cells, (cells[-1][0], _raw(f"# END {name}"))]


def _raw(source: str) -> dict[str, Any]:
    return {"cell_type": "raw", "source": source}
