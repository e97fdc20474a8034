"""Putting an imported exercise into a course, without losing what its author has edited since."""

from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from grader import atomic
from grader.course import packages, settings
from grader.course.course import Course
from grader.errors import GraderError
from grader.importing.convert import Converted


class Record(msgspec.Struct):
    """What the last import wrote."""

    format: int = 1
    files: dict[str, str] = {}  # path -> digest
    settings: dict[str, Any] = {}


def require_free(course: Course, name: str) -> None:
    taken = [one.stub for one in course.exercises if one.name == name]
    taken += [path for path in [course.root / "exercises" / name] if path.exists()]
    if taken and not _record_file(course, name).exists():
        raise GraderError(f"{taken[0]} exists, and was not imported. Choose another --name.")


def install(course: Course, name: str, converted: Converted, *, overwrite: bool) -> list[Path]:
    """Returns the edited files that the master would have changed. They stay as they are."""
    file, record = _record_file(course, name), Record()
    if file.exists():
        try:
            record = msgspec.json.decode(file.read_bytes(), type=Record)
        except msgspec.DecodeError as error:
            raise GraderError(f"{file} is damaged ({error}). Put it back as it was.") from None
    kept = []
    for relative in sorted(converted.files.keys() | record.files.keys()):
        path, new = course.root / relative, converted.files.get(relative)
        found, last = (
            _digest(path.read_bytes() if path.is_file() else None),
            record.files.get(relative),
        )
        if found not in (None, last, _digest(new)) and not overwrite:
            kept += [path] if _digest(new) != last else []
        elif new is None:
            path.unlink(missing_ok=True)
            del record.files[relative]
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.update(path, new)
            record.files[relative] = sha256(new).hexdigest()
    _update_settings(course, name, converted, None if overwrite else record.settings)
    record.settings = converted.settings
    atomic.write(file, msgspec.json.format(msgspec.json.encode(record)))
    return kept


def _update_settings(
    course: Course, name: str, converted: Converted, last: dict[str, Any] | None
) -> None:
    """A setting that is no longer as in `last` is the author's."""
    path = course.root / settings.FILE
    document: Any = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    declared = set(map(packages.name_of, course.settings.packages))
    if new := [package for package in converted.packages if package not in declared]:
        document["packages"] = [*course.settings.packages, *new]
    own = document.setdefault("exercises", tomlkit.table(is_super_table=True)).setdefault(name, {})
    for key in (*converted.settings, *(last or ())):
        if last is None or own.get(key) == last.get(key):
            if key in converted.settings:
                own[key] = converted.settings[key]
            else:
                own.pop(key, None)
    atomic.update(path, tomlkit.dumps(document))


def _record_file(course: Course, name: str) -> Path:
    return course.root / "solutions" / name / name / ".imported.json"


def _digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()
