"""The one typed result. Every report and export is a view of it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, ClassVar, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

SCHEMA = 1
NOTHING_HANDED_IN = "Nothing was handed in."

Points = int | float  # so that a whole number is read back as one
Status = Literal["passed", "failed", "error", "timeout", "missing", "review"]
Platform = Literal["folder", "canvas", "moodle", "blackboard", "brightspace", "gradescope"]


class Place(Struct, frozen=True):
    """A line of the student's own work, under the name that they gave the file."""

    file: str
    line: int
    source: str = ""
    cell: int = 0  # in a notebook, `line` counts from the top of this cell

    def __str__(self) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}, line {self.line}"


class Note(Struct, frozen=True, omit_defaults=True):
    """Something that the student should know and that is no check's verdict."""

    text: str
    place: Place | None = None
    about_limit: bool = False  # a line of theirs ran past a limit
    costs_marks: bool = False  # it will, even if every check that was run has passed
    function: str = ""  # the one function that it concerns, if any


class Excerpt(Struct, frozen=True):
    """A few rows of a student's table. The first cell of each is its label."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    marked: tuple[int, int] | None = None  # the row and column of the first difference


class Line(Struct, frozen=True, omit_defaults=True):
    """One of a student's derivation, or a formula that they typed."""

    text: str
    latex: str = ""
    is_at_fault: bool = False
    is_typed: bool = False  # the text is theirs, and the LaTeX shows how it was read


class Evidence(Struct, frozen=True, omit_defaults=True):
    """What one run of a check showed, with the observation apart from the advice."""

    message: str = ""
    call: str = ""
    got: str = ""
    expected: str = ""
    formula: str = ""
    latex: str = ""
    trace: tuple[Place, ...] = ()
    advice: str = ""
    output: str = ""
    table: Excerpt | None = None
    working: tuple[Line, ...] = ()
    advice_is_final: bool = False  # it gives the answer away, so it waits for the last attempt
    message_repeats_values: bool = False  # it says no more than `got` and `expected` do


class Piece(Struct, frozen=True, omit_defaults=True):
    """A part of what staff are shown of a student's work."""

    # A text is Markdown, and a remark is ours. A scan stands for the pages of a file.
    kind: Literal["text", "code", "picture", "remark", "printed", "table", "scan", "other scan"]
    text: str = ""
    picture: bytes = b""  # a PNG or a JPEG
    label: str = ""  # of code: its file or its cell; of a scan: its file
    first_line: int = 1
    table: Excerpt | None = None


class Exhibit(Struct, frozen=True):
    """The answer to a question that a person marks."""

    pieces: tuple[Piece, ...]
    digest: str  # the same for equal answers. That of what was written, extended by all else
    place: str = ""  # a digest of their file, the answer's place in it, and the kinds of its output


class RubricItem(Struct, frozen=True, omit_defaults=True):
    id: str
    text: str
    points: Points  # below 0 for a deduction
    removed: bool = False


class CheckResult(Struct, frozen=True):
    PUBLIC: ClassVar[str] = """name title status score max_score hidden evidence function place
        comment question manual follows rubric"""

    name: str
    title: str
    status: Status
    score: Points
    max_score: Points
    hidden: bool = False
    evidence: Evidence | None = None  # never from a worker that was given secret inputs
    secret: Evidence | None = None  # staff only: the graded run of a hidden check
    function: str = ""  # of a check that is not passed: the answer to look at first
    place: Place | None = None  # of that answer
    comment: str | None = None  # not None once staff have set the score
    question: str = ""
    manual: bool = False  # a person marks it
    follows: tuple[str, ...] = ()  # it passes once these wrong answers of theirs are put right
    rubric: tuple[RubricItem, ...] = ()  # the items that its marker gave it
    exhibit: Exhibit | None = None  # staff only
    whole_call: str = ""  # staff only: the failing call, where the evidence cuts it short
    cause: str = ""  # staff only: of its review, which other checks may share
    # Staff only: a public check without blame or follow-through, which rest on hidden ones.
    as_run: "CheckResult | None" = None

    @property
    def awaits_marker(self) -> bool:
        return self.manual and self.status == "review"

    @property
    def is_open(self) -> bool:
        """Whether its student's mark must wait for it."""
        is_unscored = self.manual and not self.max_score
        return self.status == "review" and self.comment is None and not is_unscored


class Question(Struct, frozen=True):
    name: str
    score: Points
    max_score: Points


class Mistake(Struct, frozen=True, omit_defaults=True):
    """A known mistake that one of the student's functions reproduces."""

    id: str
    message: str
    function: str
    check: str  # the check beside which it is shown
    is_final: bool = False  # it gives the answer away, so it waits for the last attempt


class Clue(Struct, frozen=True, omit_defaults=True):
    """What can be said of a wrong answer that no known mistake explains."""

    function: str
    kind: Literal["relation", "line"]
    message: str
    check: str  # the check beside which it is shown
    line: int | None = None  # as `place` has it
    place: Place | None = None
    is_final: bool = False  # as of a mistake


class Series(Struct, frozen=True):
    """Numbers to draw. Each row is (x, y) for a line or points, (height, error) for bars,
    the five-number summary and then the outliers for boxes, and (y,) for a level."""

    kind: Literal["line", "points", "bars", "boxes", "level"]
    label: str
    rows: tuple[tuple[float | None, ...], ...]  # None stands for a number that is not finite


class Figure(Struct, frozen=True):
    title: str
    series: tuple[Series, ...]
    x_label: str = ""
    y_label: str = ""
    categories: tuple[str, ...] = ()
    log_x: bool = False
    log_y: bool = False


class Variant(Struct, frozen=True):
    """The numbers that one student was dealt."""

    number: int
    values: dict[str, Any]


class ExerciseResult(Struct, frozen=True):
    PUBLIC: ClassVar[
        str
    ] = """name title score max_score checks mistakes clues notes figures comment
        file review questions variant has_unseen_work"""

    name: str
    title: str
    score: Points
    max_score: Points
    checks: tuple[CheckResult, ...]
    mistakes: tuple[Mistake, ...] = ()
    clues: tuple[Clue, ...] = ()
    notes: tuple[Note, ...] = ()
    figures: tuple[Figure, ...] = ()
    comment: str | None = None  # not None once staff have set the score
    file: str = ""
    fingerprint: str = ""  # staff only: of the work, the checks and the grader that marked it
    code: str = ""  # staff only
    cells: tuple[tuple[int, int], ...] = ()  # staff only: each cell's first line, and its number
    helpers: tuple[Piece, ...] = ()  # staff only: the other files that the code imports
    scans: dict[str, tuple[Piece, ...]] = {}  # staff only: the pages of each picture and PDF
    candidates: "tuple[ExerciseResult, ...]" = ()  # staff only: for each file that may be meant
    unrecognised: dict[str, str] = {}  # staff only: function -> digest of its wrong answers
    review: str = ""  # why staff must look at it, whatever its checks say
    questions: tuple[Question, ...] = ()
    variant: Variant | None = None
    # Staff only. Digests of the calls that were found wrong with their answers, each with its
    # function; and for a variant, of the same calls with the right answers.
    wrong_answers: dict[str, str] = {}
    right_answers: tuple[str, ...] = ()
    has_rivals: bool = False  # staff only: several files could be the answer
    stated_variant: int = 0  # staff only: another one, whose values the file has
    has_unseen_work: bool = False  # only checks that are withheld for now have found any

    @property
    def in_review(self) -> bool:
        if self.review:
            return True
        return self.comment is None and any(check.is_open for check in self.checks)

    def full_title(self, check: CheckResult) -> str:
        """With its question, where the title alone does not tell it from another check."""
        is_shared = sum(one.title == check.title for one in self.checks) > 1
        return f"{check.question}: {check.title}" if check.question and is_shared else check.title

    @property
    def is_done(self) -> bool:
        """Every check passes, also those that are worth no points."""
        passed = all(check.status == "passed" or check.awaits_marker for check in self.checks)
        return passed and not any(note.costs_marks for note in self.notes)

    @property
    def is_unfinished(self) -> bool:
        """Its marks look full, and yet something is left to do."""
        return self.score == self.max_score and self.comment is None and not self.is_done

    @property
    def started(self) -> bool:
        if self.comment is not None or self.review or self.has_unseen_work:
            return True
        if not self.checks:  # all are hidden, and this is a handout's result
            return self.is_done
        return any(check.status != "missing" or check.comment is not None for check in self.checks)


class Student(Struct, frozen=True):
    """Whose work it is, as the download tells it."""

    id: str  # unique in a class, whatever the letter case
    name: str = ""
    platform: Platform = "folder"
    keys: dict[str, str] = {}  # other identifiers, by kind, for matching a gradebook's rows
    return_as: str = ""  # the path under which the platform takes feedback back
    submitted: datetime | None = None  # without a zone, it is in the course's time zone
    late: bool = False  # the platform's own flag


class Lateness(Struct, frozen=True):
    reason: str
    penalty: Points  # points taken off the total


class Result(Struct, frozen=True, kw_only=True):
    PUBLIC: ClassVar[str] = """schema score max_score provisional exercises course student problem
        notes lateness comment public_only protections"""

    schema: int = SCHEMA
    score: Points
    max_score: Points
    provisional: bool = False  # a review is open, so the score may change
    exercises: tuple[ExerciseResult, ...]
    course: str = ""
    student: Student | None = None
    problem: str = ""  # why there was no work to mark
    notes: tuple[Note, ...] = ()
    lateness: Lateness | None = None
    comment: str | None = None  # not None once staff have set the total
    public_only: bool = False  # hidden checks will follow
    protections: tuple[str, ...] = ()

    @property
    def standing(self) -> Literal["review", "unreadable", "not started", "graded"]:
        if self.provisional:
            return "review"
        if self.comment is not None or any(exercise.started for exercise in self.exercises):
            return "graded"
        return "not started" if self.problem in ("", NOTHING_HANDED_IN) else "unreadable"


Record = TypeVar("Record", CheckResult, ExerciseResult, Result)


def total(points: Iterable[float]) -> float:
    """A sum of points without binary noise, whole where it can be."""
    value = round(sum(points), 6)
    return int(value) if value == int(value) else value


def with_checks(exercise: ExerciseResult, checks: Iterable[CheckResult]) -> ExerciseResult:
    """With the scores that follow from these checks."""
    checks = tuple(checks)
    questions = []
    for name in dict.fromkeys(check.question for check in checks if check.question):
        own = [check for check in checks if check.question == name]
        questions.append(
            Question(name, total(one.score for one in own), total(one.max_score for one in own))
        )
    return replace(
        exercise,
        checks=checks,
        questions=tuple(questions),
        score=total(check.score for check in checks),
        max_score=total(check.max_score for check in checks),
    )


def summed(result: Result) -> Result:
    """The result with totals that follow from its exercises."""
    return replace(
        result,
        score=total(exercise.score for exercise in result.exercises),
        max_score=total(exercise.max_score for exercise in result.exercises),
        provisional=any(exercise.in_review for exercise in result.exercises),
    )


def for_student(result: Result) -> Result:
    """The result without what only staff may see. Every student-facing view starts here."""
    exercises = []
    for exercise in result.exercises:
        checks = tuple(_public_part(check) for check in exercise.checks)
        exercises.append(replace(_public_part(exercise), checks=checks))
    return replace(_public_part(result), exercises=tuple(exercises))


def _public_part(record: Record) -> Record:
    """A new field is hidden until its class lists it as public."""
    return type(record)(**{name: getattr(record, name) for name in record.PUBLIC.split()})
