"""Reading an otter master notebook, in the present format or the older v0."""

import re
from pathlib import Path
from typing import Any

from grader.importing import otter_code, otter_config
from grader.importing.master import (
    ANSWER_PROMPT,
    Cell,
    Manual,
    Master,
    Remark,
    Test,
    is_points,
    question_name,
)

Notebook = list[dict[str, Any]]

_MARKER = re.compile(
    r"(?i)\s*#\s*(?:(begin|end)\s+(question|prompt|solution|tests)|assignment\s+config)\b"
)
_NEAR_MARKER = re.compile(r"(?i)\s*#*\s*(begin|end)\b")
_FENCED = re.compile(r"(?is)\s*```\s*otter\s*\n(.*?)```\s*")
_OLD_MARKER = re.compile(r"(?is)```[ \t]*\n\s*BEGIN (QUESTION|ASSIGNMENT)\b(.*?)```")
_OLD_TEST = re.compile(r"(?i)#+\s*(hidden\s*)?test\b|.*# BEGIN TEST CONFIG")
_WRITTEN_SOLUTION = re.compile(r"(?i)\s*(<strong>|\*\*)solution:?(</strong>|\*\*)")
_IGNORED = re.compile(r"(?i)#+\s*ignore\b")


def is_master(cells: Notebook) -> bool:
    return any(_MARKER.match(_marker_text(cell)) or _old_marker(cell) for cell in cells)


def read(path: Path, cells: Notebook) -> Master:
    reader = _Reader(Master(path))
    is_old = any(map(_old_marker, cells))
    for reader.number, cell in enumerate(cells, 1):
        try:
            if not _is_ignored(cell):
                (reader.take_old if is_old else reader.take)(cell)
        except ValueError as error:
            raise reader.master.error(reader.number, str(error)) from None
    if is_old:
        reader.end_question()
    for block, number in reversed(reader.open.items()):
        raise reader.master.error(number, f"`# BEGIN {block}` is never ended. Add `# END {block}`.")
    return reader.master


class _Reader:
    def __init__(self, master: Master) -> None:
        self.master = master
        self.number = 0  # of the cell in hand
        self.open: dict[str, int] = {}  # the blocks that it lies in, each with its first cell
        self.config: dict[str, Any] = {}
        self.question: dict[str, Any] = {}
        self.names: set[str] = set()
        self.stated_points: list[Any] = []  # by the tests of this question
        self.has_prompt = False

    @property
    def name(self) -> str:
        return question_name(self.question["name"]) if self.question else ""

    def take(self, cell: dict[str, Any]) -> None:
        text = _marker_text(cell)
        if marker := _MARKER.match(text):
            self._follow(marker, text.strip().partition("\n")[2])
        elif _NEAR_MARKER.match(text):
            raise ValueError(
                f"`{text.strip().splitlines()[0]}` is no marker of otter's. "
                "Write `# BEGIN` or `# END`, and then QUESTION, PROMPT, SOLUTION or TESTS."
            )
        elif cell["cell_type"] == "markdown" and _is_unfenced_marker(cell["source"]):
            raise ValueError("this marker is in a Markdown cell. Make it a raw cell.")
        elif "TESTS" in self.open:
            self._add_test(cell)
        else:
            self._add_cell(cell, is_solution="SOLUTION" in self.open)

    def take_old(self, cell: dict[str, Any]) -> None:
        """A question is its statement, one cell for the answer, and then its tests."""
        has_answer = any(one.is_answer and one.question == self.name for one in self.master.cells)
        if marker := _old_marker(cell):
            self.end_question()
            if marker[1].upper() == "QUESTION":
                self._begin_question(marker[2])
            else:
                self._configure(marker[2])
            if statement := cell["source"].replace(marker[0], "").strip():
                self._add_cell(cell | {"source": statement}, is_solution=False)
        elif cell["cell_type"] == "code" and _OLD_TEST.match(cell["source"].lstrip()):
            if not self.question:
                raise ValueError("this test follows no question. Move it below an answer cell.")
            self._add_test(cell)
        else:
            if has_answer:
                self.end_question()
            is_prompt = cell["cell_type"] != "code" and not _WRITTEN_SOLUTION.match(cell["source"])
            self._add_cell(cell, is_solution=bool(self.question) and not is_prompt)

    def _follow(self, marker: re.Match[str], settings: str) -> None:
        if not marker[1]:
            self._configure(settings)
            return
        block, inner = marker[2].upper(), next(reversed(self.open), "")
        if marker[1].upper() == "END":
            if block != inner:
                remedy = f"Add `# END {inner}`" if block in self.open else f"Add `# BEGIN {block}`"
                raise ValueError(f"`# END {block}` cannot stand here. {remedy} above it.")
            if block == "QUESTION":
                self.end_question()
            self.open.pop(block, None)
        elif inner != ("" if block == "QUESTION" else "QUESTION"):
            remedy = f"Add `# END {inner}`" if inner else "Add `# BEGIN QUESTION`"
            raise ValueError(f"`# BEGIN {block}` cannot stand here. {remedy} above it.")
        elif block == "QUESTION":
            self._begin_question(settings)
        else:
            self.open[block] = self.number
            self.has_prompt |= block == "PROMPT"

    def _configure(self, settings: str) -> None:
        config = otter_code.settings(settings)
        self.config = otter_config.configure(self.master, self.number, config)

    def _begin_question(self, settings: str) -> None:
        self.question = otter_code.settings(settings)
        if self.question.get("name") is None or self.name in self.names:
            raise ValueError("a question needs a name of its own. Add a line such as `name: q1`.")
        self.names.add(self.name)
        self.open["QUESTION"] = self.number
        self.stated_points, self.has_prompt = [], False

    def end_question(self) -> None:
        if not self.question:
            return
        master, number = self.master, self.open.pop("QUESTION")
        total = self.question.get("points")
        tests = [test for test in master.tests if test.question == self.name]
        try:
            points = otter_config.shares(total, self.stated_points)
        except ValueError as error:
            raise master.error(number, str(error)) from None
        for test, share in zip(tests, points, strict=True):
            test.points = share
        left = round(total - sum(points), 6) if is_points(total) else 0 if tests else 1
        if self.question.get("manual") and left:
            master.manual.append(Manual(self.name, left))
        elif self.question.get("manual"):
            text = f"{self.name} is manual, but has no points left for a person to give."
            master.remarks.append(Remark(number, text))
        elif total and left:
            text = f"No test gives {left:g} of the points of {self.name}, here or in otter."
            master.remarks.append(Remark(number, f"{text} Add a test, or `manual: true`."))
        if self.question.get("all_or_nothing"):
            master.all_or_nothing.add(self.name)
        self.question = {}

    def _add_cell(self, cell: dict[str, Any], *, is_solution: bool) -> None:
        solved = otter_code.without_ignored(cell["source"])
        stub: str | None = solved
        tags = cell.get("metadata", {}).get("tags", [])
        if cell["cell_type"] == "code":
            stub = self._with_student_seed(otter_code.without_solutions(solved))
            is_solution |= otter_code.has_solution(solved)
        elif (is_solution and "otter_include" not in tags) or _WRITTEN_SOLUTION.match(solved):
            is_asked = self.question.get("manual") and not self.has_prompt
            stub = ANSWER_PROMPT if is_asked else None
            self.has_prompt = True
        is_answer = is_solution or "PROMPT" in self.open
        self.master.cells.append(Cell(self.number, cell, stub, solved, self.name, is_answer))

    def _with_student_seed(self, source: str) -> str:
        value = otter_config.student_seed(self.config)
        for name in self.master.pinned if value is not None else ():
            source = re.sub(rf"(?m)^(\s*{re.escape(name)}\s*=)(?!=).*", rf"\1 {value}", source)
        return source

    def _add_test(self, cell: dict[str, Any]) -> None:
        if cell["cell_type"] != "code" or not cell["source"].strip():
            return
        config, source = otter_code.split_test(cell["source"].lstrip("\n"))
        source = otter_code.without_ignored(source)
        shows: str | None = otter_code.saved_output(cell, source)
        if otter_config.is_exception_format(self.config) or otter_code.is_uncalled(source):
            source, shows = otter_code.with_its_call(source), None
        self.stated_points.append(config.get("points"))
        test = Test(
            self.number,
            self.name,
            f"{self.name}_{len(self.stated_points)}",
            source,
            hidden=bool(config.get("hidden")),
            shows=shows,
            advice=str(config.get("failure_message") or ""),
        )
        self.master.tests.append(test)


def _marker_text(cell: dict[str, Any]) -> str:
    if cell["cell_type"] == "raw":
        return str(cell["source"])
    fenced = _FENCED.fullmatch(cell["source"]) if cell["cell_type"] == "markdown" else None
    return fenced[1] if fenced else ""


def _is_unfenced_marker(source: str) -> bool:
    found = _MARKER.match(source)
    return bool(found and found[0].isupper() and found[0].strip() == source.strip().split("\n")[0])


def _old_marker(cell: dict[str, Any]) -> re.Match[str] | None:
    return _OLD_MARKER.search(cell["source"]) if cell["cell_type"] == "markdown" else None


def _is_ignored(cell: dict[str, Any]) -> bool:
    tags = cell.get("metadata", {}).get("tags", [])
    return "otter_ignore" in tags or bool(_IGNORED.match(cell["source"]))
