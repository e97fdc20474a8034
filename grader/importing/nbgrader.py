"""Reading an nbgrader source notebook."""

import contextlib
import re
from fnmatch import fnmatch
from itertools import count
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.importing import nbgrader_config, notebooks
from grader.importing.master import (
    READ_ONLY,
    Cell,
    Manual,
    Master,
    Test,
    in_regions,
    is_points,
    question_name,
    without_regions,
)
from grader.importing.nbgrader_config import Config
from grader.importing.notebook_file import read_file

AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED +)?AUTOTEST +(.+)")
_GENERATED_ID = re.compile(r"(cell-)?[0-9a-f-]{12,}")


def is_master(cells: list[dict[str, Any]]) -> bool:
    return any(_about(cell).get(kind) for cell in cells for kind in ("grade", "solution", "task"))


def read(path: Path, cells: list[dict[str, Any]], numbered: dict[str, str]) -> Master:
    config = nbgrader_config.config_around(path)
    if any("checksum" in _about(cell) for cell in cells) and _is_released(cells, config.values):
        raise Master(path).error(0, "this is the students' version. Import the one under source/.")
    master = _read_cells(path, cells, config, numbered)
    master.ignored = config.values["ignore"]
    master.settings_files += config.folder.glob(nbgrader_config.FILE)
    master.seconds = min(max(config.values["timeout"], 30), 3600)
    if path.resolve().parent.parent == config.folder / config.values["source_directory"]:
        _take_folder(master, config)
    if config.idle:
        master.note(0, f"These settings have no effect here: {', '.join(config.idle)}.")
    for setting in config.changing:
        master.fault(0, f"The setting {setting} has no effect here, so marks may differ.")
    if any(AUTOTEST.search(test.source) for test in master.tests):
        master.note(0, "Each AUTOTEST is a hidden comparison, and autotests.yml is not read.")
    return master


def _read_cells(
    path: Path, cells: list[dict[str, Any]], config: Config, questions: dict[str, str]
) -> Master:
    master = Master(path, tests_share_names=True, numbered=dict(questions))
    header, footer = (_included(master, config, part) for part in ("header", "footer"))
    numbered = [(0, cell) for cell in header]
    numbered += [*enumerate(cells, 1), *((len(cells) + 1, cell) for cell in footer)]
    for number, cell in numbered:
        try:
            _take(master, number, cell, config.values)
        except ValueError as error:
            raise master.error(number, str(error)) from None
    return master


def _included(master: Master, config: Config, part: str) -> list[dict[str, Any]]:
    """The cells of the course's header or footer."""
    if not config.values[part]:
        return []
    path = config.folder / config.values[part]
    if not path.is_file():
        raise master.error(0, f"its {part} {path} is missing. Put it there, or remove the setting.")
    master.settings_files.append(path)
    return list(read_file(path)["cells"])


def _take_folder(master: Master, config: Config) -> None:
    """nbgrader hands out the whole of an assignment's folder."""
    folder = master.path.resolve().parent
    master.assignment = folder.name
    master.due = nbgrader_config.due_date(config, folder.name)
    for path in sorted(folder.rglob("*")):
        is_included = any(fnmatch(path.name, pattern) for pattern in config.values["include"])
        if path.is_file() and path.suffix != ".ipynb" and is_included:
            master.files.append(path)
    editable = config.values["exclude_overwriting"].get(folder.name, [])
    master.student_files = [folder / name for name in editable if folder / name in master.files]
    for path in sorted(set(folder.glob("*.ipynb")) - {master.path.resolve()}):
        if not any(fnmatch(path.name, pattern) for pattern in master.ignored):
            try:
                other = _read_cells(path, read_file(path)["cells"], config, {})
            except GraderError as error:
                master.note(0, f"Another notebook of its assignment is not handed out. {error}")
                continue
            if other.tests or other.manual:
                master.siblings.append(path)
            else:
                master.made_files[path.name] = notebooks.unmarked(other).encode()
    master.settings_files.append(folder)


def _take(master: Master, number: int, cell: dict[str, Any], config: dict[str, Any]) -> None:
    about, is_code = _about(cell), cell["cell_type"] == "code"
    prompt = config["code_stub" if is_code else "text_stub"]
    source = _cut(cell["source"], config, "mark_scheme")
    visible = _cut(source, config, "test")
    stub = _cut(visible, config, "solution", prompt)
    if about.get("solution") and stub == visible:
        stub = prompt
    new = Cell(
        number, cell, stub, visible, is_answer=stub != visible or bool(about.get("solution"))
    )
    new.is_restored = not new.is_answer and bool(about.get("grade") or about.get("locked"))
    if new.is_restored or (config["lock_all_cells"] and not new.is_answer):
        new.protection = READ_ONLY
    elif about.get("solution"):
        new.protection = {"deletable": False}
    is_test = is_code and about.get("grade") and not (about.get("solution") or about.get("task"))
    scheme = in_regions(cell["source"], *_delimiters(config, "mark_scheme"))
    if is_test:
        markers = "|".join(map(re.escape, _delimiters(config, "test")))
        _add_tests(master, new, re.sub(rf"(?m)^.*(?:{markers}).*\n?", "", source), _points(about))
    elif about.get("grade") or about.get("task"):
        question = _new_question(master, about)
        new.question = "" if about.get("task") else question  # a task's answer may be anywhere
        if about.get("task"):
            scheme = f"{stub}\n\n{scheme}".strip()
        master.manual.append(Manual(number, question, _points(about), scheme=scheme))
    elif scheme:
        master.note(number, "Its marking scheme is dropped, since no person marks this cell.")
    if visible != source and not is_test:
        master.note(number, "Its hidden tests are dropped, since it is no cell of tests.")
    master.cells.append(new)


def _points(about: dict[str, Any]) -> float:
    points = about.get("points")
    if isinstance(points, str):
        with contextlib.suppress(ValueError):
            points = float(points)
    if not is_points(points):
        raise ValueError("its points are not a number, 0 or more. Set them in its toolbar.")
    return points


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
    name = str(about.get("grade_id") or cell.number)
    has_hidden_part = visible.split() != source.split()
    if has_hidden_part and "assert" in visible:
        master.tests.append(Test(cell.number, cell.question, f"{name}_visible", visible, False))
    master.tests.append(
        Test(cell.number, cell.question, name, source, has_hidden_part, points, gives_credit=True)
    )


def _new_question(master: Master, about: dict[str, Any]) -> str:
    taken = {one.question for one in master.tests} | {one.question for one in master.manual}
    name = question_name(about.get("grade_id") or "")
    if name and name not in taken and not _GENERATED_ID.fullmatch(name):
        return name
    # Students' notebooks carry the number, so a question keeps the one that it was first given.
    known = master.numbered.get(name)
    if known and known not in taken:
        return known
    options = (f"Question {number}" for number in count(len(taken) + 1))
    new = next(one for one in options if one not in {*taken, *master.numbered.values()})
    if name:
        master.numbered.setdefault(name, new)
    return new


def _cut(source: str, config: dict[str, Any], region: str, replacement: str = "") -> str:
    return without_regions(source, *_delimiters(config, region), replacement)


def _delimiters(config: dict[str, Any], region: str) -> tuple[str, str]:
    return config[f"begin_{region}_delimeter"], config[f"end_{region}_delimeter"]


def _about(cell: dict[str, Any]) -> dict[str, Any]:
    about = cell.get("metadata", {}).get("nbgrader")
    return about if isinstance(about, dict) else {}


def _is_released(cells: list[dict[str, Any]], config: dict[str, Any]) -> bool:
    answers = [cell["source"] for cell in cells if _about(cell).get("solution")]
    prompt = config["code_stub"].strip().partition("\n")[0].strip("# ") or "YOUR CODE HERE"
    is_solved = any(config["begin_solution_delimeter"] in answer for answer in answers)
    return not is_solved and any(prompt in answer for answer in answers)
