"""Putting an imported exercise into a course, without losing what its author has edited since."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

import tomlkit

from grader import atomic
from grader.course import masters, packages, settings
from grader.course.exercise import read_source
from grader.course.masters import Link
from grader.digest import digest
from grader.errors import GraderError
from grader.importing.convert import Converted
from grader.submissions.notebook import own_file
from grader.submissions.steps import Step, course_steps


def conflicts(link: Link, converted: Converted) -> list[str]:
    """The edited files that the master would change."""
    _require_no_clash(link, converted)
    last = masters.read_record(link.solution).files
    found = []
    for name in sorted(converted.files.keys() | last.keys()):
        path, new = link.root / name, _digest(converted.files.get(name))
        if not path.is_file() or new == last.get(name):
            continue
        now = path.read_bytes()
        before_git = now.replace(b"\r\n", b"\n")
        if {_digest(now), _digest(before_git)}.isdisjoint({last.get(name), new}):
            found.append(name)
    return found


def install(link: Link, converted: Converted, *, overwrite: bool) -> list[str]:
    """Returns the edited files that the master would have changed. They stay as they are."""
    record = masters.read_record(link.solution)
    kept = [name for name in conflicts(link, converted) if not overwrite]
    given_before, parts_before = _given(link, _statements), _given(link, _parts)
    data = {f"exercises/{link.chapter}/{name}" for name in converted.supplies.given}
    for name in sorted((converted.files.keys() | record.files.keys()) - set(kept)):
        path, new = link.root / name, converted.files.get(name)
        # An edit stands, and so does the removal of a file that students were not to get.
        is_removed = name in data and name in record.files and not (link.is_inside or path.exists())
        is_due = not is_removed and (_digest(new) != record.files.get(name) or not path.exists())
        if new is None:
            if not _is_anothers(name, link):
                path.unlink(missing_ok=True)
            del record.files[name]
        elif overwrite or is_due:
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.update(path, new)
            record.files[name] = sha256(new).hexdigest()
    _update_settings(link, converted, None if overwrite else record.settings)
    master = converted.master
    read = [*master.settings_files, *master.hidden_files, *master.files, *converted.supplies.paths]
    read += converted.supplies.awaited
    record.numbered, record.ids = master.numbered, master.made_ids
    if given_before:
        record.added = sorted({*record.added, *(_given(link, _statements) - given_before)})
    record.withdrawn = sorted({*record.withdrawn, *parts_before} - _parts(_reference(link)))
    read += [master.path.parent] if link.is_inside else converted.supplies.folders
    paths = {path.resolve() for path in read}
    tops = sorted(path for path in paths if paths.isdisjoint(path.parents))
    sources = [master.path.resolve(), *tops]
    record.sources = [Path(os.path.relpath(path, link.root)).as_posix() for path in sources]
    record.read = "" if kept else masters.digest_of(sources)
    record.settings, record.cells = converted.settings, converted.cells
    _follow_due_date(link.root, master.assignment, record.due, master.due)
    record.faults, record.due = converted.faults, master.due
    record.hidden = [test.source for test in master.tests if test.hidden]
    masters.write_record(link.solution, record)
    return kept


def _given(link: Link, digests_of: Callable[[Path], set[str]]) -> set[str]:
    """What the stub and the reference have alike, as they now lie in the course."""
    stub = link.root / "exercises" / link.chapter / f"{link.name}.ipynb"
    return digests_of(stub) & digests_of(_reference(link))


def _reference(link: Link) -> Path:
    return link.solution / "reference.ipynb"


def _statements(notebook: Path) -> set[str]:
    """Digests of all but its imports."""
    return {digest(step.text) for step in _steps(notebook) if not step.is_import}


def _parts(notebook: Path) -> set[str]:
    return {digest(part) for step in _steps(notebook) for part in step.parts}


def _steps(notebook: Path) -> Sequence[Step]:
    try:
        return course_steps(own_file(read_source(notebook)))
    except (FileNotFoundError, ValueError):  # it is about to be written anew
        return ()


def add_assignment(
    root: Path, name: str, exercises: list[str], due: datetime | None, *, overwrite: bool
) -> str:
    """One that the course has already gains any new exercises. Returns what was not changed."""
    document = _read_settings(root)
    if name not in document.get("assignments", {}) and not due and exercises == [name]:
        return ""
    assignments = document.setdefault("assignments", tomlkit.table(is_super_table=True))
    own = assignments.setdefault(name, {})
    own["exercises"] = list(dict.fromkeys([*own.get("exercises", []), *exercises]))
    if due and (overwrite or "due" not in own):
        own["due"] = due
    atomic.update(root / settings.FILE, tomlkit.dumps(document))
    if due and own["due"] != due:
        return (
            f"{name} is due at {due:%Y-%m-%d %H:%M} UTC in nbgrader, and at another time in "
            "course.toml, which stands. --overwrite replaces it."
        )
    return ""


def _follow_due_date(root: Path, name: str, last: datetime | None, due: datetime | None) -> None:
    """One that is no longer as it was imported is the author's."""
    document = _read_settings(root)
    own = document.get("assignments", {}).get(name)
    if own is not None and due and due != last == own.get("due"):
        own["due"] = due
        atomic.update(root / settings.FILE, tomlkit.dumps(document))


def _update_settings(link: Link, converted: Converted, last: dict[str, Any] | None) -> None:
    """A setting that is no longer as in `last` is the author's."""
    document = _read_settings(link.root)
    own = document.get("exercises", {}).get(link.name, {})
    listed = [*document.get("packages", []), *own.get("packages", [])]
    declared = {packages.name_of(str(package)) for package in listed}
    if new := [package for package in converted.packages if package not in declared]:
        document["packages"] = [*document.get("packages", []), *new]
    for key in (*converted.settings, *(last or ())):
        every = document.setdefault("exercises", tomlkit.table(is_super_table=True))
        own = every.setdefault(link.name, {})
        if last is None or own.get(key) == last.get(key):
            if key in converted.settings:
                own[key] = converted.settings[key]
            else:
                own.pop(key, None)
    atomic.update(link.root / settings.FILE, tomlkit.dumps(document))


def _read_settings(root: Path) -> Any:
    path = root / settings.FILE
    return tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")


def _require_no_clash(link: Link, converted: Converted) -> None:
    """Two masters of one chapter may have data of the same name."""
    for other in masters.links(link.root):
        if other.chapter == link.chapter and other.master.parent != link.master.resolve().parent:
            theirs = masters.read_record(other.solution).files if other.name != link.name else {}
            for name in sorted(theirs.keys() & converted.files.keys()):
                source = other.master.parent / name.removeprefix(f"exercises/{link.chapter}/")
                newest = _digest(source.read_bytes()) if source.is_file() else theirs[name]
                if newest != _digest(converted.files[name]):
                    raise GraderError(
                        f"{link.name} and {other.name} both have {name}, and the two differ. "
                        "A chapter shares its data, so rename that file in one of the masters."
                    )


def _is_anothers(name: str, link: Link) -> bool:
    """The exercises of a chapter share its data."""
    others = set(link.solution.parent.iterdir()) - {link.solution}
    return any(name in masters.read_record(other).files for other in others)


def _digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()
