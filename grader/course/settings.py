"""A course's settings, `exercises/course.toml`. Students may read them."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace
from packaging.requirements import Requirement

from grader.errors import GraderError

FORMAT = 1
FILE = Path("exercises", "course.toml")

Percent = Annotated[float, Meta(ge=0, le=100)]
Counts = Literal["last", "best"]
Show = Literal["public", "marks", "all"]
SHOWS = ("public", "marks", "all")
END_OF_DAY = time(23, 59, 59)
LAST_ZONE = timezone(timedelta(hours=-12))  # without a zone, a time has passed once it has there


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
    variants: Annotated[int, Meta(ge=0, le=1000)] = 0  # how many; each student is dealt one
    shown_in: tuple[str, ...] = ()  # the files of a release that may hold its solution

    def __post_init__(self) -> None:
        for package in self.packages:
            Requirement(package)
        for name in self.forbid:
            if name.partition(".")[0] in ("np", "pd", "sp", "plt"):
                raise ValueError(f"write the module's full name in {name!r}, as in numpy.mean")


class LatePolicy(Section, frozen=True):
    percent_per_day: Percent | None = None
    max_percent: Percent = 100
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    percent_per_hour: Percent | None = None
    free_days: Annotated[int, Meta(ge=0, le=366)] = 0

    def __post_init__(self) -> None:
        _require_one_rate(self.percent_per_day, self.percent_per_hour)

    @property
    def rate(self) -> float | None:
        return self.percent_per_day if self.percent_per_hour is None else self.percent_per_hour


class OwnLatePolicy(Section, frozen=True):
    """An assignment's. None leaves the course's setting in force."""

    percent_per_day: Percent | None = None
    max_percent: Percent | None = None
    grace_minutes: Annotated[float, Meta(ge=0)] | None = None
    percent_per_hour: Percent | None = None
    free_days: Annotated[int, Meta(ge=0)] | None = None  # the most of the term's that it may take

    def __post_init__(self) -> None:
        _require_one_rate(self.percent_per_day, self.percent_per_hour)

    def over(self, course: LatePolicy) -> LatePolicy:
        given = {key: value for key, value in asdict(self).items() if value is not None}
        if given.keys() & {"percent_per_day", "percent_per_hour"}:
            course = replace(course, percent_per_day=None, percent_per_hour=None)
        return replace(course, **given)


def _require_one_rate(per_day: float | None, per_hour: float | None) -> None:
    if per_day is not None and per_hour is not None:
        raise ValueError("keep either `percent_per_day` or `percent_per_hour`, and not both")


class Assignment(Section, frozen=True):
    exercises: Annotated[tuple[str, ...], Meta(min_length=1)]
    # Each is a TOML date or date-time; msgspec has no union of the two.
    opens: Any = None
    due: Any = None
    closes: Any = None
    counts: Counts = "last"
    attempts_per_day: Annotated[int, Meta(ge=1)] | None = None
    teams: bool = False
    show: Show | None = None
    late: OwnLatePolicy | None = None

    def __post_init__(self) -> None:
        for key in ("opens", "due", "closes"):
            if not isinstance(getattr(self, key), date | None):
                raise ValueError(f"write `{key}` without quotes, as in {key} = 2027-01-31T17:00:00")

    @property
    def deadline(self) -> datetime | None:
        return _moment(self.due or self.closes, END_OF_DAY)


class Rules(Struct, frozen=True, kw_only=True):
    """An assignment's, with the course's settings and the defaults filled in. They are stored."""

    opens: datetime | None = None
    due: datetime | None = None
    closes: datetime | None = None
    counts: Counts = "last"
    attempts_per_day: int | None = None
    teams: bool = False  # on the server, one member hands in for all
    show: Show = "all"
    late: LatePolicy | None = None

    def has_opened(self, zone: tzinfo | None) -> bool:
        opens = self.opens and self.opens.replace(tzinfo=self.opens.tzinfo or zone)
        return not opens or opens <= datetime.now(timezone.utc)

    def end(self, zone: tzinfo | None) -> datetime | None:
        """When it is over: at the close, or else once the most free days have run out."""
        if self.due is None:
            return None
        late = self.late or LatePolicy()
        due, closes = (
            one and one.replace(tzinfo=one.tzinfo or zone or LAST_ZONE)
            for one in (self.due, self.closes)
        )
        assert due
        last_on_time = due.astimezone(timezone.utc) + timedelta(minutes=late.grace_minutes)
        end = closes or due + timedelta(days=late.free_days, minutes=late.grace_minutes)
        return max(end.astimezone(timezone.utc), last_on_time)


def _moment(day: date | None, usual: time) -> datetime | None:
    return day if day is None or isinstance(day, datetime) else datetime.combine(day, usual)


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
        own = self.assignments.values()
        is_timed = self.late or any(one.late or one.opens or one.closes for one in own)
        if is_timed and not self.timezone:
            raise ValueError(
                "a late policy, `opens` or `closes` needs a time zone, such as timezone = "
                '"Europe/London"'
            )
        try:
            _ = self.zone
        except (KeyError, OSError) as error:
            raise ValueError(f"there is no time zone {self.timezone!r}") from error
        if self.late and self.late.rate is None and not any(one.late for one in own):
            raise ValueError("under [late], give `percent_per_day` or `percent_per_hour`")
        if self.late and self.late.free_days and own and not any(one.deadline for one in own):
            raise ValueError("`free_days` are spent by deadlines, so give an assignment its `due`")
        for name in self.assignments:
            if fault := self._contradiction(name):
                raise ValueError(f"under [assignments.{name}], {fault}")

    def rules(self, assignment: str) -> Rules:
        own = self.assignments[assignment]
        return Rules(
            opens=_moment(own.opens, time()),
            due=own.deadline,
            closes=_moment(own.closes, END_OF_DAY),
            counts=own.counts,
            attempts_per_day=own.attempts_per_day,
            teams=own.teams,
            show=own.show or ("public" if own.deadline else "all"),
            late=own.late.over(self.late or LatePolicy()) if own.late else self.late,
        )

    def _contradiction(self, assignment: str) -> str:
        own, rules = self.assignments[assignment], self.rules(assignment)
        opens, due, closes = (
            moment and moment.replace(tzinfo=moment.tzinfo or self.zone or timezone.utc)
            for moment in (rules.opens, rules.due, rules.closes)
        )
        if due and closes and closes < due:
            return "it closes before it is due. Set `closes` to `due` or later"
        if opens and due and due <= opens:
            return "it is due before it opens. Set `opens` earlier than `due`"
        if own.late and not due:
            return "there is a late policy and no deadline. Add `due`"
        if due and rules.late and rules.late.rate is None:
            return "lateness has no price. Give `percent_per_day` or `percent_per_hour`"
        if rules.late and rules.late.free_days > (self.late.free_days if self.late else 0):
            return "`free_days` is more than the term has. Set the term's under [late]"
        return ""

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
