"""Reading an nbgrader source notebook."""

import ast
import contextlib
import re
from pathlib import Path
from typing import Any

from grader.course.exercise import read_source
from grader.importing.master import (
    Cell,
    Manual,
    Master,
    Test,
    is_points,
    question_name,
    without_regions,
)

# nbgrader's own names for its settings, with its spelling.
_DEFAULTS: dict[str, Any] = {
    "begin_solution_delimeter": "BEGIN SOLUTION",
    "end_solution_delimeter": "END SOLUTION",
    "begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "end_test_delimeter": "END HIDDEN TESTS",
    "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "end_mark_scheme_delimeter": "END MARK SCHEME",
    "code_stub": {"python": "# YOUR CODE HERE\nraise NotImplementedError()"},
    "text_stub": "YOUR ANSWER HERE",
}
AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED +)?AUTOTEST +(.+)")
_GENERATED_ID = re.compile(r"(cell-)?[0-9a-f-]{12,}")


def is_master(cells: list[dict[str, Any]]) -> bool:
    return any(_about(cell).get(kind) for cell in cells for kind in ("grade", "solution", "task"))


def read(path: Path, cells: list[dict[str, Any]]) -> Master:
    master = Master(path, tests_share_names=True)
    config = _DEFAULTS | _course_config(path)
    if any("checksum" in _about(cell) for cell in cells) and _is_released(cells, config):
        raise master.error(1, "this is the students' version. Import the one under source/.")
    for number, cell in enumerate(cells, 1):
        try:
            _take(master, number, cell, config)
        except ValueError as error:
            raise master.error(number, str(error)) from None
    if path.resolve().parents[1].name == "source":  # nbgrader hands out the whole folder
        master.files = [one for one in sorted(path.parent.iterdir()) if one.suffix != ".ipynb"]
    return master


def _take(master: Master, number: int, cell: dict[str, Any], config: dict[str, Any]) -> None:
    about, is_code = _about(cell), cell["cell_type"] == "code"
    prompt = config["code_stub"].get("python", "") if is_code else config["text_stub"]
    source = _cut(cell["source"], config, "mark_scheme")
    visible = _cut(source, config, "test")
    stub = _cut(visible, config, "solution", prompt)
    if about.get("solution") and stub == visible:
        stub = prompt
    new = Cell(
        number, cell, stub, visible, is_answer=stub != visible or bool(about.get("solution"))
    )
    if about.get("grade") or about.get("task"):
        points = about.get("points")
        if isinstance(points, str):
            with contextlib.suppress(ValueError):
                points = float(points)
        if not is_points(points):
            raise ValueError("its points are not a number, 0 or more. Set them in its toolbar.")
        if about.get("task"):  # the answer may be anywhere
            master.manual.append(Manual(_new_question(master, about), points))
        elif about.get("solution") or not is_code:
            new.question = _new_question(master, about)
            master.manual.append(Manual(new.question, points))
        else:
            _add_tests(master, new, source, points)
    master.cells.append(new)


def _add_tests(master: Master, cell: Cell, source: str, points: float) -> None:
    """A question is a run of test cells, with the answers above them."""
    about = _about(cell.original)
    above = next((one for one in reversed(master.cells) if one.is_code and one.solved), None)
    cell.question = above.question if above and above.is_test else _new_question(master, about)
    cell.is_test = True
    for one in master.cells:
        if one.is_answer and not one.question:
            one.question = cell.question
    cell.stub = cell.solved = visible = AUTOTEST.sub("", cell.stub or "")
    name, has_hidden_part = str(about.get("grade_id") or cell.number), visible != source
    if has_hidden_part and "assert" in visible:
        master.tests.append(Test(cell.number, cell.question, f"{name}_visible", visible, False))
    source = re.sub(r"(?m)^.*(BEGIN|END) HIDDEN TESTS.*\n?", "", source)
    master.tests.append(
        Test(cell.number, cell.question, name, source, has_hidden_part, points, gives_credit=True)
    )


def _new_question(master: Master, about: dict[str, Any]) -> str:
    taken = {one.question for one in master.tests} | {one.question for one in master.manual}
    name = question_name(about.get("grade_id") or "")
    is_telling = name and name not in taken and not _GENERATED_ID.fullmatch(name)
    return name if is_telling else f"Question {len(taken) + 1}"


def _cut(source: str, config: dict[str, Any], region: str, replacement: str = "") -> str:
    begin, end = config[f"begin_{region}_delimeter"], config[f"end_{region}_delimeter"]
    return without_regions(source, begin, end, replacement)


def _about(cell: dict[str, Any]) -> dict[str, Any]:
    about = cell.get("metadata", {}).get("nbgrader")
    return about if isinstance(about, dict) else {}


def _is_released(cells: list[dict[str, Any]], config: dict[str, Any]) -> bool:
    answers = [cell["source"] for cell in cells if _about(cell).get("solution")]
    is_solved = any(config["begin_solution_delimeter"] in answer for answer in answers)
    return not is_solved and any("YOUR CODE HERE" in answer for answer in answers)


def _course_config(path: Path) -> dict[str, Any]:
    """The plain values in the nearest nbgrader_config.py, which is read and never run."""
    files = [folder / "nbgrader_config.py" for folder in path.resolve().parents[:4]]
    source = next((read_source(file) for file in files if file.is_file()), "")
    config = {}
    with contextlib.suppress(SyntaxError):
        for node in ast.parse(source).body:
            match node:
                case ast.Assign([ast.Attribute(attr=name)], value) if name in _DEFAULTS:
                    with contextlib.suppress(ValueError):
                        config[name] = ast.literal_eval(value)
    return config
