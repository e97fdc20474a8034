"""A course's settings, `exercises/course.toml`. Students may read them."""

from datetime import date, datetime, time, tzinfo
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct
from packaging.requirements import Requirement

from grader.errors import GraderError

FORMAT = 1
FILE = Path("exercises", "course.toml")

Percent = Annotated[float, Meta(ge=0, le=100)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Limits(Section, frozen=True):
    """None leaves the course's limit, or the default, in force."""

    seconds: Annotated[float, Meta(gt=0, le=3600)] | None = None
    memory_mb: Annotated[int, Meta(ge=32)] | None = None
    file_mb: Annotated[int, Meta(ge=1)] | None = None
    load_seconds: Annotated[float, Meta(gt=0, le=3600)] | None = None


class ExerciseSettings(Limits, frozen=True):
    forbid: tuple[Annotated[str, Meta(pattern=r"^\w+(\.\w+)*$")], ...] = ()
    seed: Annotated[int, Meta(ge=0, lt=2**32)] | None = None
    pinned: dict[str, int] = {}
    follow_through: bool | None = None
    packages: tuple[str, ...] = ()
    was: tuple[str, ...] | str = ()  # its earlier names, the first one first
    renamed: dict[str, str] = {}  # its checks, functions and variables: old name -> new name
    student_files: tuple[str, ...] = ()  # that students write or edit, and hand in beside it
    scanned: tuple[str, ...] = ()  # its questions that are answered with a PDF or photographs
    typed: tuple[str, ...] = ()  # its answers that are typed as maths
    notebooks: tuple[str, ...] = ()  # of its chapter, that are handed out and not marked
    submitted_as: str = ""  # where nbgrader collects it, as "assignment/notebook.ipynb"
    shown_in: tuple[str, ...] = ()  # the files of a release that may hold its solution

    def __post_init__(self) -> None:
        for package in self.packages:
            Requirement(package)
        for name in self.forbid:
            if name.partition(".")[0] in ("np", "pd", "sp", "plt"):
                raise ValueError(f"write the module's full name in {name!r}, as in numpy.mean")


class Assignment(Section, frozen=True):
    exercises: Annotated[tuple[str, ...], Meta(min_length=1)]
    due: Any = None  # a TOML date or date-time; msgspec has no union of the two

    def __post_init__(self) -> None:
        if not isinstance(self.due, date | None):
            raise ValueError("write `due` without quotes, as in due = 2027-01-31T17:00:00")

    @property
    def deadline(self) -> datetime | None:
        if self.due is None or isinstance(self.due, datetime):
            return self.due
        return datetime.combine(self.due, time(23, 59, 59))


class LatePolicy(Section, frozen=True):
    percent_per_day: Percent
    max_percent: Percent = 100
    grace_minutes: Annotated[float, Meta(ge=0)] = 0


class Settings(Section, frozen=True):
    format: int = FORMAT
    title: str = ""
    timezone: str = ""
    order: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    follow_through: bool = True
    retired: tuple[str, ...] = ()  # exercises that have left the course, and were not renamed
    limits: Limits = Limits()
    exercises: dict[str, ExerciseSettings] = {}
    assignments: dict[str, Assignment] = {}
    late: LatePolicy | None = None

    def __post_init__(self) -> None:
        if self.format != FORMAT:
            raise ValueError(f"format {self.format} is unknown to this grader; upgrade statgrade")
        for package in self.packages:
            Requirement(package)
        if self.late and not self.timezone:
            raise ValueError('a late policy needs a time zone, such as timezone = "Europe/London"')
        try:
            _ = self.zone
        except (KeyError, OSError) as error:
            raise ValueError(f"there is no time zone {self.timezone!r}") from error

    @property
    def zone(self) -> tzinfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None


def read_settings(root: Path) -> Settings:
    path = root / FILE
    if not path.exists():
        return Settings()
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise GraderError(f"{path} is not valid: {error}") from error
