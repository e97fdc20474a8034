"""One result as text or as a page."""

from itertools import filterfalse, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.reports import plain
from grader.reports.rendering import STATUS_SIGNS, STATUS_WORDS, environment, render
from grader.result import CheckResult, ExerciseResult, Question, Result, Status, for_student
from grader.submissions.listing import by_cell

if TYPE_CHECKING:
    from grader.reports.timeline import Timeline

Checks = tuple[CheckResult, ...]


class Part(NamedTuple):
    """The checks of one question, or those of none."""

    question: Question | None
    checks: Checks

    @property
    def status(self) -> Status:
        statuses = {check.status for check in self.checks}
        if len(statuses) == 1:
            return self.checks[0].status
        return "review" if statuses == {"passed", "review"} else "failed"

    @property
    def word(self) -> str:
        """For its status, where the sign does not say enough."""
        if self.status in ("passed", "failed"):
            return ""
        waiting = [check.manual for check in self.checks if check.status == "review"]
        return "to be marked" if waiting and all(waiting) else STATUS_WORDS[self.status]

    @property
    def is_folded(self) -> bool:
        """Whether the question's own line says all that there is to say."""
        has_remark = any(check.comment is not None or check.follows for check in self.checks)
        is_read = any(check.evidence and check.evidence.working for check in self.checks)
        return bool(self.question) and self.status == "passed" and not (has_remark or is_read)


def parts(exercise: ExerciseResult) -> list[Part]:
    questions = {question.name: question for question in exercise.questions}
    groups = groupby(exercise.checks, lambda check: check.question)
    return [Part(questions.get(name), tuple(checks)) for name, checks in groups]


class StatusLabel(NamedTuple):
    status: Status
    sign: str
    word: str


def verdict(check: CheckResult, exercise: ExerciseResult, result: Result) -> StatusLabel:
    """As it stands once staff have had their say."""
    if check.comment is not None:
        is_partial = 0 < check.score < check.max_score
        sign = "◐" if is_partial else STATUS_SIGNS[check.status]
        return StatusLabel("review" if is_partial else check.status, sign, "marked by staff")
    if check.awaits_marker and not check.max_score:
        return StatusLabel("missing", STATUS_SIGNS["missing"], "carries no marks")
    if check.status == "review" and (exercise.comment is not None or not result.provisional):
        return StatusLabel("missing", STATUS_SIGNS["missing"], "covered by staff's mark")
    word = "to be marked" if check.awaits_marker else STATUS_WORDS[check.status]
    return StatusLabel(check.status, STATUS_SIGNS[check.status], word)


def is_quiet(one: CheckResult | ExerciseResult) -> bool:
    """Whether there is nothing to say of it but that it passed."""
    if isinstance(one, CheckResult):
        has_remark = one.comment is not None or one.follows or one.evidence
        return one.status == "passed" and not has_remark
    return all(map(is_quiet, one.checks)) and not (
        one.notes or one.review or one.comment is not None
    )


def apart_from_quiet(checks: Checks) -> tuple[Checks, Checks]:
    quiet = tuple(filter(is_quiet, checks))
    return tuple(filterfalse(is_quiet, checks)), quiet


def are_bare(checks: Checks) -> bool:
    """Whether each is quiet for staff too, and so takes just one line."""
    return all(is_quiet(one) and not (one.secret or one.exhibit) for one in checks)


def text(result: Result) -> str:
    functions = {one.__name__: one for one in (repeats, parts, verdict, is_quiet)}
    return plain.loggable(render("report.txt", result=for_student(result), **functions))


def html(result: Result, template: str = "report.html") -> str:
    return _page(template, for_student(result), staff=False, timeline=None)


def staff_html(result: Result, timeline: "Timeline | None" = None) -> str:
    return _page("report.html", result, staff=True, timeline=timeline)


def details(check: CheckResult, exercise: ExerciseResult) -> str:
    """What the text report says under a check, for formats that list checks one by one."""
    macros: Any = environment().get_template("details.txt.j2").module
    notes = macros.notes(exercise.notes) if check.status != "passed" and not check.evidence else ""
    return plain.printable(notes + macros.details(check, exercise, False)).rstrip()


def repeats(check: CheckResult, exercise: ExerciseResult) -> bool:
    """Whether an earlier check has shown the same exception at the same line."""
    seen = check.evidence
    if not (seen and seen.trace):
        return False
    earlier = [one.evidence for one in exercise.checks[: exercise.checks.index(check)]]
    return any(one and (one.message, one.trace) == (seen.message, seen.trace) for one in earlier)


def context(
    result: Result, *, staff: bool, timeline: "Timeline | None", desk: bool = False
) -> dict[str, Any]:
    """What the template of a report's body needs."""
    # What went wrong comes first, and what was not begun last.
    exercises = sorted(result.exercises, key=lambda one: (not one.started, is_quiet(one)))
    functions = (repeats, parts, verdict, is_quiet, apart_from_quiet, are_bare, by_cell)
    given = {
        "result": result,
        "exercises": exercises,
        "staff": staff,
        "timeline": timeline,
        "desk": desk,
    }
    return given | {function.__name__: function for function in functions}


def _page(template: str, result: Result, *, staff: bool, timeline: "Timeline | None") -> str:
    return plain.printable(render(template, **context(result, staff=staff, timeline=timeline)))
