"""What the checks found in the attempt that counts, with any doubt about that attempt."""

from msgspec.structs import replace

from grader.gradebook import attempts
from grader.gradebook.deadlines import deadline_of, in_course_time
from grader.gradebook.records import Attempt, History, Policy
from grader.result import ExerciseResult, Note
from grader.submissions.scans import lender
from grader.submissions.work_digest import has_typed_work
from grader.text import listed

NOT_GRADED = "It has not been graded yet."


def as_judged(history: History, policy: Policy, name: str) -> ExerciseResult:
    blank = policy.exercises[name].blank
    attempt = attempts.counting(history, name)
    if attempt is None:
        return blank
    verdict = history.verdicts.get((attempt.number, name))
    if verdict is None or verdict.result is None:
        return replace(blank, review=NOT_GRADED)
    result = replace(verdict.result, fingerprint=verdict.fingerprint)
    if any(exercise == name for _, exercise in history.outdone):
        time = attempt.submitter.submitted
        which = f", that of {in_course_time(time, policy)}" if time else ""
        note = Note(f"{name} was marked from your best attempt{which}.")
        result = replace(result, notes=(note, *result.notes))
    if _may_be_an_old_handout(history, name, attempt, result):
        review = "The last attempt has no code, and an earlier one may. Staff will look."
        result = replace(result, review=review)
    if _may_be_late(history, policy, name):
        review = "No grading worksheet has the time of this work, which may be late."
        result = replace(result, review=result.review or f"{review} Staff will look.")
    lenders = {found[0] for found in map(lender, result.scans) if found}
    if any((number, name) in history.too_late for number in lenders):
        review = "A file that a marker is shown came after the close. Staff will look."
        result = replace(result, review=result.review or review)
    latest = attempts.handed_in_for(history, name)[0]
    if attempt is latest:
        return result
    later = history.verdicts.get((latest.number, name))
    if later and later.unplaced:
        review = f"A later attempt has {listed(later.unplaced)}, which may hold work."
        result = replace(result, review=f"{review} Staff will look.")
    charged = deadline_of(history, policy, name, attempt).charged
    scans = [
        file for one, file in attempts.late_scans(history, name) if charged(one) > charged(attempt)
    ]
    if scans and policy.exercises[name].manual:
        review = f"{listed(scans)} came late, after the rest of the work."
        result = replace(result, review=f"{review} Staff will look.")
    note = Note(f"{name} was marked from an earlier attempt, the last that has work for it.")
    return replace(result, notes=(note, *result.notes))


def _may_be_late(history: History, policy: Policy, name: str) -> bool:
    """Moodle times only the newest attempt. One that was replaced untimed stays so for good."""
    is_from_moodle = any(one.submitter.platform == "moodle" for one in history.attempts)
    dated = attempts.dated_by(history, name) if is_from_moodle else None
    if not dated or dated.submitter.submitted or dated.submitter.platform != "moodle":
        return False
    deadline, every = deadline_of(history, policy, name, dated), attempts.in_order(history.attempts)
    if not (deadline.due and (deadline.rules.late or deadline.closes)):
        return False
    later = [one for one in every[every.index(dated) + 1 :] if name in one.exercises]
    is_bounded = dated.seen.timestamp() <= deadline.due.timestamp()
    timed = [one for one in later if one.submitter.submitted]
    return bool(timed) and not is_bounded and all(map(deadline.days_late, timed))


def _may_be_an_old_handout(
    history: History, name: str, attempt: Attempt, result: ExerciseResult
) -> bool:
    """Once the course has reworded a question, its old words look like a written answer."""

    def has_no_code(judged: ExerciseResult | None) -> bool:
        checks = judged.checks if judged and not judged.has_unseen_work else ()
        return {check.status for check in checks if not check.manual} == {"missing"}

    every = attempts.not_passed_over(history, name)
    if not (has_no_code(result) and attempt in every):
        return False
    earlier = (history.verdicts.get((one.number, name)) for one in every[every.index(attempt) :])
    return any(
        one and has_typed_work(one.answer) and not has_no_code(one.result) for one in earlier
    )
