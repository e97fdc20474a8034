"""Finding the masters of a whole course, and choosing each one's name and chapter."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from grader.course import masters
from grader.course.course import Course
from grader.course.exercise import read_source, why_unusable
from grader.course.masters import Link
from grader.errors import GraderError
from grader.importing import nbgrader_config, otter_code
from grader.importing.reading import NoMaster, read_master
from grader.submissions import names
from grader.submissions.notebook import read_notebook

MAX_NOTEBOOKS = 2000
# The folders in which the two tools keep copies that are no masters.
_COPIES = ("release", "submitted", "autograded", "feedback", "source_with_tests", "student")


class Plan(NamedTuple):
    links: list[Link]
    assignments: dict[str, list[Link]]  # by name
    skipped: dict[Path, str]  # the other notebooks, each with the reason


def plan(folder: Path, course: Course) -> Plan:
    folder = folder.resolve()
    config = nbgrader_config.config_around(folder / "any.ipynb")
    source = config.folder / config.values["source_directory"]
    source = source if folder.is_relative_to(source) else folder / config.values["source_directory"]
    is_course = (folder / nbgrader_config.FILE).is_file() and source.is_dir()
    top = source if is_course else folder
    found, skipped = _masters_in(top, source, course, config)
    imported = {link.master: link for link in masters.links(course.root)}
    taken = {exercise.name.casefold() for exercise in course.exercises}
    in_folder = Counter(path.parent for path in found)
    of_stem = Counter(path.stem for path in found)
    result = Plan([], {}, skipped)
    chapters = {link.master.parent: link.chapter for link in imported.values()}
    used = {exercise.chapter for exercise in course.exercises}
    for path in found:
        is_nbgraders = path.parent.parent == source
        group = chapters.get(path.parent) or _free(as_name(path.parent.name), used)
        if is_nbgraders and in_folder[path.parent] == 1:
            name = group
        elif is_nbgraders or of_stem[path.stem] > 1:
            home = path.parents[1] if path.parent.name == "autograder" else path.parent
            name = as_name(f"{group if is_nbgraders else home.name}_{path.stem}")
        else:
            name = as_name(path.stem)
        link = imported.get(path)
        if link is None:
            name = _free(name, taken if is_nbgraders else taken | used)
            link = Link(course.root, group if is_nbgraders else name, name, path)
        if is_nbgraders:
            chapters[path.parent] = link.chapter
        used.add(link.chapter)
        taken.add(link.name.casefold())
        result.links.append(link)
        if is_nbgraders or (in_folder[path.parent] > 1 and path.parent != top):
            result.assignments.setdefault(_assignment_of(path, found, top), []).append(link)
    return result


def _assignment_of(master: Path, every: list[Path], top: Path) -> str:
    """Its folder's name. `week1/lab` beside `week2/lab` becomes `week1_lab`."""
    namesakes = {path.parent for path in every if path.parent.name == master.parent.name}
    if len(namesakes) == 1:
        return master.parent.name
    return "_".join(master.parent.relative_to(top).parts)


def _free(name: str, taken: set[str]) -> str:
    folded = {one.casefold() for one in taken}
    options = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
    return next(option for option in options if option.casefold() not in folded)


def as_name(text: str) -> str:
    """One that a Python file can have."""
    name = re.sub(r"\W+", "_", text, flags=re.ASCII).strip("_")[:55]
    return f"hw_{name}" if why_unusable(name) else name


def _masters_in(
    top: Path, source: Path, course: Course, config: nbgrader_config.Config
) -> tuple[list[Path], dict[Path, str]]:
    """One that cannot be read is among the first, since its import will say why."""
    included = {config.folder / config.values[part] for part in ("header", "footer")}
    paths = [
        path
        for path in sorted(top.rglob("*.ipynb"))
        if not (names.is_litter(path.relative_to(top)) or path in included)
        and (path.parents[1] == source or not _is_a_copy(path, top))
        and not any(path.is_relative_to(course.root / own) for own in ("exercises", "solutions"))
    ]
    if len(paths) > MAX_NOTEBOOKS:
        raise GraderError(f"{top} has more than {MAX_NOTEBOOKS:,} notebooks. Import a part of it.")
    found, skipped = [], {}
    for path in paths:
        if any(_is_made_from(path, other) for other in paths):
            skipped[path] = "otter made it from a master"
            continue
        try:
            read_master(path)
        except NoMaster:
            skipped[path] = "it has nothing to mark"
            continue
        except GraderError:
            pass
        found.append(path)
    if not found:
        raise GraderError(
            f"{top} holds no otter master and no nbgrader source. "
            "Give the folder that has source/, or the one that has your masters."
        )
    return found, skipped


def _is_a_copy(path: Path, top: Path) -> bool:
    """An otter master is none, whatever its folder is called."""
    is_among_copies = not set(_COPIES).isdisjoint(path.relative_to(top).parts)
    return is_among_copies and not re.search(rb"BEGIN QUESTION(?! -->)", path.read_bytes())


def _is_made_from(path: Path, other: Path) -> bool:
    is_namesake = path.name == other.name and other.parent.name != "autograder"
    if path.parent.name != "autograder" or not is_namesake:
        return False
    return bool(_solutions_in(path) & _solutions_in(other))


def _solutions_in(path: Path) -> set[str]:
    try:
        cells = read_notebook(read_source(path))["cells"]
    except ValueError:
        return set()
    sources = (cell["source"].strip() for cell in cells if cell["cell_type"] == "code")
    return set(filter(otter_code.has_solution, sources))
