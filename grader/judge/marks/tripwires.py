"""Work that the grader may have missed, and so must not mark as absent."""

from collections.abc import Sequence

from grader.judge.work import Work
from grader.result import CheckResult, ExerciseResult
from grader.submissions.steps import Step, course_steps
from grader.text import listed


def overlooked(work: Work, checks: Sequence[CheckResult]) -> str:
    """Why an exercise with something not started is in review, or nothing."""
    statuses = {check.status for check in checks}
    has_file = work.program_file in work.submission.files
    if "missing" in statuses and has_file and (misnamed := _misnamed(work)):
        return misnamed
    if statuses != {"missing"}:
        return ""
    elsewhere = work.submission.elsewhere.get(work.exercise.name, ())
    origins = list(dict.fromkeys([*work.submission.unplaced, *elsewhere]))
    if has_file and _answers_nothing(work):
        origins.insert(0, work.file.origin)
    if not origins:
        return ""
    return f"No answer was found, though {listed(origins)} may hold work. Staff will look."


def outdoes(rival: ExerciseResult, marked: ExerciseResult) -> bool:
    """Whether another file would or might earn something that the marked one does not."""
    for theirs, ours in zip(rival.checks, marked.checks, strict=True):
        digests = [check.exhibit and check.exhibit.digest for check in (theirs, ours)]
        is_open = ours.status != "passed" and theirs.status == "review"
        if theirs.score > ours.score or (is_open and ours.status != "review"):
            return True
        if is_open and digests[0] != digests[1]:
            return True
    return False


def _misnamed(work: Work) -> str:
    """A function of the stub is gone from the file, which has one that the stub has not."""
    defined = {name for step in work.program.steps for name in step.binds}
    absent = [name for name in work.exercise.parameters if work.own_name(name) not in defined]
    own = [
        step for step in _own_steps(work) if step.is_definition and not step.binds & _asked(work)
    ]
    if not (absent and own) or work.file.others:
        return ""
    names = listed([f"`{name}`" for step in own for name in step.binds])
    return f"`{absent[0]}` is not defined, but may be there as {names}. Staff will look."


def _answers_nothing(work: Work) -> bool:
    """Whether the file has code of the student's own, none of which sets what is asked for."""
    own = _own_steps(work)
    answers = [step for step in own if step.binds & _asked(work) and step.always_binds]
    return bool(own) and not answers


def _own_steps(work: Work) -> list[Step]:
    written = filter(work.is_written, work.program.own_steps)
    return [step for step in written if not (step.is_import or step.is_placeholder or step.is_text)]


def _asked(work: Work) -> set[str]:
    return {work.own_name(name) for step in course_steps(work.exercise.file) for name in step.binds}
