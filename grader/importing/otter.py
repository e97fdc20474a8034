"""Reading an otter master notebook, in the present format or the older v0."""

import re
from pathlib import Path
from typing import Any

from grader.importing import otter_code, otter_config, otter_markers
from grader.importing.master import ANSWER_PROMPT, READ_ONLY, SHORTEST_SEED, Cell, Master, Numbered
from grader.importing.otter_markers import Marker
from grader.importing.otter_question import Question

WRITTEN_SOLUTION = re.compile(r"(?im)^\s*(<strong>|\*\*)solution:?(</strong>|\*\*)")
_OLD_TEST = re.compile(r"(?i)#+\s*(hidden\s*)?test\b|.*# BEGIN TEST CONFIG")
_OTTERS_OWN_LINE = re.compile(
    r"(?m)^(?:# Initialize Otter|import otter|grader *= *otter\.Notebook\(.*\)"
    r"|grader\.(?:check|check_all|export|to_pdf)\(.*\))[ \t]*$\n?"
)


def is_master(cells: list[dict[str, Any]]) -> bool:
    return any(map(otter_markers.has_marker, cells))


def read(path: Path, cells: Numbered) -> Master:
    cells = list(cells)
    is_old = any(otter_markers.old_marker(cell) for _, cell in cells)
    reader = _Reader(Master(path), is_old=is_old)
    for reader.number, cell in cells:
        try:
            for part in otter_markers.parts_of(cell):
                if not reader.drops(part):
                    (reader.take_old if is_old else reader.take)(part)
        except ValueError as error:
            raise reader.master.error(reader.number, str(error)) from None
    if is_old:
        reader.end_question()
    for block, number in reversed(reader.open.items()):
        raise reader.master.error(number, f"`# BEGIN {block}` is never ended. Add `# END {block}`.")
    otter_config.conclude(reader.master, reader.config, reader.number + 1)
    return reader.master


class _Reader:
    def __init__(self, master: Master, *, is_old: bool) -> None:
        self.master, self.is_old = master, is_old
        self.number = 0  # of the cell in hand
        self.open: dict[str, int] = {}  # the blocks that it lies in, each with its first cell
        self.config: dict[str, Any] = {}
        self.question: Question | None = None
        self.names: set[str] = set()

    def drops(self, cell: dict[str, Any]) -> bool:
        line = otter_markers.ignoring_line(cell)
        if line.strip("# ").lower() not in ("", "ignore"):
            self.master.note(self.number, f"It is dropped, as in otter, since it begins `{line}`.")
        if line and cell["cell_type"] == "code":
            self.master.dropped_code.append(cell["source"])
        return bool(line)

    def take(self, cell: dict[str, Any]) -> None:
        inner = next(reversed(self.open), "")
        if marker := otter_markers.marker_in(cell):
            self._follow(marker, inner)
        elif self.question and inner == "TESTS":
            self.question.add_test(self.number, cell)
        elif self.question and inner == "HINTS":
            self.master.hints.append((self.number, self.question.name, cell["source"]))
        elif self.question and inner == "MISTAKE":
            self.question.add_to_mistake(cell)
        else:
            self._add_cell(cell, is_solution=inner == "SOLUTION")

    def take_old(self, cell: dict[str, Any]) -> None:
        """A question is its statement, one cell for the answer, and then its tests."""
        if marker := otter_markers.old_marker(cell):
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
            heading = cell["source"].lstrip().partition("\n")[0]
            if re.match(r"(?i)#+ *test +(?:set|data|sample|split)", heading):
                self.master.fault(self.number, "It begins `# Test`, so it is taken for a test.")
            self.question.add_test(self.number, cell)
        else:
            if self.question and any(one.is_answer for one in self.question.cells):
                self.end_question()
            is_prompt = cell["cell_type"] != "code" and not WRITTEN_SOLUTION.search(cell["source"])
            self._add_cell(cell, is_solution=bool(self.question) and not is_prompt)

    def _follow(self, marker: Marker, inner: str) -> None:
        block = marker.block
        if not block:
            self._configure(marker.settings)
        elif not marker.begins:
            if block != inner:
                remedy = f"Add `# END {inner}`" if block in self.open else f"Add `# BEGIN {block}`"
                raise ValueError(f"`# END {block}` cannot stand here. {remedy} above it.")
            if block == "QUESTION":
                self.end_question()
            self.open.pop(block, None)
        elif inner != ("" if block == "QUESTION" else "QUESTION"):
            remedy = f"Add `# END {inner}`" if inner else "Add `# BEGIN QUESTION`"
            raise ValueError(f"`# BEGIN {block}` cannot stand here. {remedy} above it.")
        elif self.question:
            self.open[block] = self.number
            self.question.begin(self.number, marker)
        else:
            self._begin_question(marker.settings)
        if marker.settings.strip() and block and not marker.begins:
            self.master.note(self.number, f"The text below `# END {block}` is dropped.")

    def _configure(self, settings: str) -> None:
        config = otter_code.settings(settings)
        self.config |= otter_config.configure(self.master, self.number, config)

    def _begin_question(self, settings: str) -> None:
        self.question = Question(self.master, self.number, settings, self.config)
        if self.question.name in ("", *self.names):
            raise ValueError("a question needs a name of its own. Add a line such as `name: q1`.")
        self.names.add(self.question.name)
        self.open["QUESTION"] = self.number

    def end_question(self) -> None:
        if self.question:
            self.question.end()
            del self.open["QUESTION"]
        self.question = None

    def _add_cell(self, cell: dict[str, Any], *, is_solution: bool) -> None:
        question, solved = self.question, otter_code.without_ignored(cell["source"])
        if "# BEGIN PLUGIN" in solved:
            self.master.fault(self.number, "Its call of an otter plugin is dropped.")
            solved = otter_code.without_plugins(solved)
        stub: str | None = solved
        tags, is_unmarked = cell.get("metadata", {}).get("tags", []), False
        if cell["cell_type"] == "code":
            if _OTTERS_OWN_LINE.search(solved):  # the handout has check cells of our own
                solved = _OTTERS_OWN_LINE.sub("", solved)
                if not otter_code.has_code(solved):
                    return
            solved = otter_code.without_seed_calls(solved)
            stub = self._with_student_seed(otter_code.without_solutions(solved))
            if is_solution and (line := otter_code.misspelt_marker(solved)):
                raise ValueError(f"otter would hand out `{line}`. Write `SOLUTION` there.")
            if line := otter_code.below_a_lone_marker(
                solved
            ) or otter_code.body_below_a_marked_head(solved):
                remedy = "End each line with `# SOLUTION`, or use `# BEGIN SOLUTION`."
                raise ValueError(f"students would get `{line}`. {remedy}")
            if question and (line := otter_code.misspelt_marker(solved)):
                self.master.fault(self.number, f"Students get `{line}`. Mark it, or reword it.")
            if otter_code.is_hidden_test(solved):
                self.master.fault(self.number, "It lies outside the tests, so students get it.")
            is_marked = otter_code.has_solution(solved)
            is_unmarked = is_solution and not is_marked and otter_code.has_code(solved)
            if is_solution and not (is_marked or is_unmarked) and len(solved.split()) > 6:
                self.master.fault(self.number, "Students get its comments, which are not marked.")
            is_solution |= is_marked
        elif (is_solution and "otter_include" not in tags) or self._is_written_solution(solved):
            stub = ANSWER_PROMPT if question and question.wants_prompt() else None
        is_answer = is_solution or "PROMPT" in self.open
        new = Cell(self.number, cell, stub, solved, question.name if question else "", is_answer)
        new.is_unmarked = is_unmarked
        if question and not is_answer:
            new.protection = READ_ONLY
        self.master.cells.append(new)

    def _is_written_solution(self, text: str) -> bool:
        """That is how v0 marked one. Outside a question, it now begins a worked example."""
        is_solution = bool(WRITTEN_SOLUTION.search(text) and (self.is_old or self.question))
        if is_solution and not self.is_old:
            self.master.note(self.number, "A line begins `Solution`, so students do not get it.")
        return is_solution

    def _with_student_seed(self, source: str) -> str:
        value = otter_config.student_seed(self.config)
        for name, secret in self.master.pinned.items() if value is not None else ():
            assignment = rf"(?m)((?:^|;)\s*{re.escape(name)}\s*(?:: *int *)?=)(?!=)"
            # A keyword argument on a line of its own keeps its comma, and may pass the variable on.
            assigned = rf"(?!\s*{re.escape(name)}\b)(?:\s*\d+(?= *[,)])|[^;\n]*)"
            source = re.sub(assignment + assigned, rf"\1 {value}", source)
            as_argument = rf"\b{re.escape(name)}\s*(?:: *int *)?= *{secret}\b"
            if secret != value and secret >= SHORTEST_SEED and re.search(as_argument, source):
                raise ValueError(f"students would get the secret seed. Write `{name}={name}`.")
            among_others = rf"(?m)^[\w, ]*\b{re.escape(name)}\b[\w, ]* = .*\b{secret}\b"
            if secret != value and re.search(among_others, source):
                raise ValueError(f"students would get the secret seed. Write `{name} = ` alone.")
        return source
