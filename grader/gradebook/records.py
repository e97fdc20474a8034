"""What the gradebook holds. These are stored, so a change to them needs a migration."""

from collections.abc import Sequence
from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo

from msgspec import Struct

from grader.course.settings import LatePolicy, Rules
from grader.result import ExerciseResult, Note, Piece, Points, RubricItem, Student, Variant
from grader.submissions.work_digest import WorkDigest


class Person(Struct, frozen=True):
    """One student, through all the downloads of a term."""

    number: int  # never changes, and is never shown
    student: Student
    labels: tuple[tuple[str, str], ...] = ()  # (kind, value): all that they have been known by


# Decisions about the whole class are kept under this person, who is in no list.
EVERYONE = Person(0, Student("*"))


class Attempt(Struct, frozen=True, kw_only=True):
    """What a student handed in at one time.

    When more becomes known of it, such as its time, it is added again under the same number.
    """

    number: int  # from 1 for each student, in the order first seen
    upload: str  # the digest under which its files are stored
    files: tuple[str, ...]
    exercises: tuple[str, ...]  # those that it was handed in for
    is_for_these_alone: bool = False  # its download said so, and not only the run
    assignments: dict[str, str] = {}  # by exercise: the one that it was graded as part of
    submitter: Student  # as its download tells it, with the time or the late flag
    rank: int | None = None  # rises with each attempt, on a platform that gives no times
    team: str = ""
    members: tuple[int, ...] = ()  # on the server, the numbers of those for whom it was handed in
    seen: datetime
    saved: float = 0  # when its download was put on the disk


class Verdict(Struct, frozen=True, kw_only=True):
    """What was found in one attempt for one exercise. It can always be worked out again."""

    fingerprint: str  # of the checks, the limits and the grader that found it
    answer: WorkDigest
    result: ExerciseResult | None = None  # the checks are run only where they decide a mark
    problem: str = ""
    notes: tuple[Note, ...] = ()
    protections: tuple[str, ...] = ()
    unplaced: tuple[str, ...] = ()  # where the attempt answers nothing, the files that may
    scans_alone: tuple[str, ...] = ()  # the pictures and PDFs that came without typed work
    scans: tuple[str, ...] = ()  # digests of those that answer its questions
    documents: tuple[str, ...] = ()  # digests of all the files that a marker is shown with it
    variant: int = 0  # the number of the one that it was marked on


class Ruling(Struct, frozen=True, tag=True):
    """What a decision says."""


class Score(Ruling, frozen=True):
    """For a check, for an exercise, or without either for the total."""

    points: Points
    exercise: str = ""
    check: str = ""


class Marking(Ruling, frozen=True):
    """Of a question that a person marks. It holds for as long as the answer stays the same."""

    exercise: str
    check: str
    answer: str  # the digest of its exhibit
    items: tuple[str, ...] = ()  # of the rubric
    points: Points | None = None  # besides theirs
    own_comment: str = ""  # how its comment begins: with what staff wrote to this student alone
    place: str = ""  # of its exhibit


class Waiver(Ruling, frozen=True):
    """A faulty question is given in full or left out of the total, whatever the work is."""

    exercise: str
    check: str = ""  # or a question; without either, the whole exercise
    is_left_out: bool = False


class Deal(Ruling, frozen=True):
    """The variant of an exercise that the student was given."""

    variant: Variant
    digest: str  # of its values and its files
    is_assumed: bool = False  # it follows from their id, and no record says that they got it
    is_shown: bool = False  # the server has shown it to them, so no handout can replace it


class Query(Ruling, frozen=True):
    """The student asks staff to look at a question again. Their words are its comment."""

    exercise: str
    check: str


class Reply(Ruling, frozen=True):
    """To a query. Its words are its comment."""

    exercise: str
    check: str


class Publication(Ruling, frozen=True):
    """From now on, the server shows what people have marked."""


class FileChoice(Ruling, frozen=True):
    """Of several files that could be the answer, this one is."""

    file: str


class Extension(Ruling, frozen=True):
    days: float = 0  # by the calendar, so a change of the clocks does not shorten it
    hours: float = 0
    until: datetime | None = None
    assignment: str = ""  # it matters where several set one exercise


class Choice(Ruling, frozen=True):
    """This attempt counts as the latest of those seen so far."""

    attempt: int


class Drop(Ruling, frozen=True):
    """The student is out of the class, until they hand in again."""


class Penalty(Ruling, frozen=True):
    """For lateness, in place of what the course's policy would take."""

    share: float  # of the points earned


AboutACheck = Score | Marking | Waiver | Query | Reply
AnyRuling = AboutACheck | Deal | Publication | Extension | Choice | FileChoice | Drop | Penalty


class Worth(Struct, frozen=True):
    """Of what a mark is given for."""

    points: Points
    parameters: str = ""  # a digest of those of a parametrised check, or the exercises of a total


class Decision(Struct, frozen=True, kw_only=True):
    ruling: AnyRuling
    exercises: tuple[str, ...] = ()  # those that it is about
    last_attempt: int  # the newest that its maker could have seen
    comment: str = ""
    by: str
    made: datetime
    source: str = ""  # the overrides file in which it stands
    through: str = ""  # the teammate whom its row names, or the id of EVERYONE
    is_for_one: bool = False  # staff said that it is not for their team
    assignment: str = ""  # of a score: the one that it was set for
    withdrawn: bool = False
    # The attempts that did not count when it was made, if the course's rules have changed that.
    set_aside: frozenset[tuple[int, str]] | None = None
    was_worth: Worth | None = None  # when it was made, if the course has changed that since

    @property
    def subject(self) -> tuple[str, ...]:
        """What it decides. Of one source's decisions on a subject, only the last stands."""
        exercises = sorted(self.exercises)
        if isinstance(self.ruling, Score | Marking):
            return ("Total" if self.is_total else "Score", self.ruling.check, *exercises)
        if isinstance(self.ruling, Extension):  # an exam and its resit each have their own
            return ("Extension", self.ruling.assignment, *exercises)
        check = self.ruling.check if isinstance(self.ruling, AboutACheck) else ""
        return (type(self.ruling).__name__, check, *exercises)

    def overlaps(self, other: "Decision") -> bool:
        """Whether both decide one thing. An extension that names no assignment holds for any."""
        (kind, part, *names), (other_kind, other_part, *other_names) = self.subject, other.subject
        is_for_any = kind == "Extension" and not (part and other_part)
        return (kind, names) == (other_kind, other_names) and (is_for_any or part == other_part)

    @property
    def is_for_everyone(self) -> bool:
        return self.through == EVERYONE.student.id

    @property
    def is_total(self) -> bool:
        return isinstance(self.ruling, Score) and not self.ruling.exercise


class RubricChange(Struct, frozen=True, kw_only=True):
    """A decision about the whole class: an item is added, or replaces the one with its id."""

    exercise: str
    check: str
    item: RubricItem
    of_course: RubricItem | None = None  # the item as the course then had it
    by: str
    made: datetime


class History(Struct, frozen=True):
    """All the records of one student."""

    person: Person
    attempts: list[Attempt] = []  # by number
    verdicts: dict[tuple[int, str], Verdict] = {}  # by attempt and exercise
    decisions: list[Decision] = []  # as they were made
    # These are not stored. `term.reckoned` works them out from the policy.
    too_late: frozenset[tuple[int, str]] = frozenset()  # attempts and exercises, after the close
    outdone: frozenset[tuple[int, str]] = frozenset()  # the same, where a better attempt counts
    free_days: dict[str, int] = {}  # those that each assignment has taken


class ManualQuestion(Struct, frozen=True):
    prompt: str  # in Markdown
    model: tuple[Piece, ...]
    rubric: tuple[RubricItem, ...]


class SetExercise(Struct, frozen=True, kw_only=True):
    """An exercise as it was when it was last graded."""

    blank: ExerciseResult  # its checks and their points, none of them started
    fingerprint: str
    graded_with: tuple[str, ...]  # the exercises of that run
    assignment: str = ""
    deadline: datetime | None = None
    deadlines: dict[str, datetime | None] = {}  # by assignment, if several set it
    manual: dict[str, ManualQuestion] = {}  # by check
    parameters: dict[str, str] = {}  # by parametrised check: a digest of them
    asked: tuple[str, ...] = ()  # the functions and variables of its stub
    former_checks: dict[str, str] = {}  # each with its present name; its own if it is gone
    revised: datetime | None = None  # when a check last went
    has_variants: bool = False
    blanks: tuple[str, ...] = ()  # digests of the parts of every stub that it has had
    given_code: tuple[str, ...] = ()  # that of the last few, which is no sign of copying


class Policy(Struct, frozen=True, kw_only=True):
    """All that a grade needs of the course, so that an export needs no course."""

    title: str = ""
    exercises: dict[str, SetExercise] = {}
    groups: dict[str, tuple[str, ...]] = {}  # the exercises of each assignment and chapter
    timezone: str = ""
    late: LatePolicy | None = None
    former_names: dict[str, str] = {}  # of exercises, each with its present one
    rules: dict[str, Rules] = {}  # by assignment
    for_everyone: tuple[Decision, ...] = ()  # the gradebook adds these when it is read

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else timezone.utc

    def assignment_of(self, names: Sequence[str], told: str = "") -> str:
        """The one that was told, or else the one for which these exercises were last graded."""
        usual = (self.exercises[name].assignment for name in names if name in self.exercises)
        return told if told in self.rules else next(usual, "")

    def set_with(self, names: Sequence[str]) -> tuple[str, ...]:
        """These exercises, and the others of their assignments."""
        whole: set[str] = set()
        for exercise in (self.exercises[name] for name in names):
            whole.update(self.groups.get(exercise.assignment, exercise.graded_with))
        return tuple(name for name in self.exercises if name in whole)
