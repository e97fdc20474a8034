"""Which of a student's attempts counts for an exercise."""

from collections.abc import Sequence
from datetime import timezone
from pathlib import PurePosixPath

from grader.gradebook.decisions import in_force
from grader.gradebook.records import Attempt, Choice, History, Policy, Score
from grader.submissions.work_digest import WorkDigest, has_typed_work, is_same_work


def in_order(attempts: list[Attempt]) -> list[Attempt]:
    """The earliest first: by the platform's word where it has one, else as they were first seen."""
    ordered: list[Attempt] = []
    for attempt in attempts:
        later = (n for n, other in enumerate(ordered) if _is_before(attempt, other))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def handed_in_for(history: History, exercise: str) -> list[Attempt]:
    """Those that can count, the latest first. One that staff chose precedes all that they saw."""
    attempts = [
        one
        for one in reversed(in_order(history.attempts))
        if exercise in one.exercises
        and (one.number, exercise) not in history.too_late
        and (one.number, exercise) not in history.outdone
    ]
    first = _since_choice(history, exercise, attempts)
    return first + [one for one in attempts if one not in first]


def not_passed_over(history: History, exercise: str) -> list[Attempt]:
    """The same, without those that staff saw when they chose another."""
    attempts = handed_in_for(history, exercise)
    return _since_choice(history, exercise, attempts) or attempts


def _since_choice(history: History, exercise: str, attempts: list[Attempt]) -> list[Attempt]:
    """The attempts that came after staff's last choice, and then the one that they chose."""
    choices = [one for one in history.decisions if isinstance(one.ruling, Choice)]
    for decision in [one for one in choices if exercise in one.exercises][-1:]:
        newer = [one for one in attempts if one.number > decision.last_attempt]
        return newer + [one for one in attempts if Choice(one.number) == decision.ruling]
    return []


def counting(history: History, exercise: str) -> Attempt | None:
    """The latest with work for it, or else the latest. One yet to be judged may have work.

    Scans alone do not replace typed work. They are shown beside it.
    """
    attempts = handed_in_for(history, exercise)

    def has_scans_alone(attempt: Attempt) -> bool:
        answer = answer_in(history, attempt, exercise)
        return bool(answer) and not has_typed_work(answer)

    for attempt in sorted(attempts, key=has_scans_alone):
        verdict = history.verdicts.get((attempt.number, exercise))
        if verdict is None:
            return attempt
        if verdict.answer and (verdict.result is None or verdict.result.started):
            return attempt
    # A photograph beside an untouched stub may be the answer to a question that a person marks.
    with_files = [one for one in attempts if history.verdicts[one.number, exercise].documents]
    return next(iter(with_files or attempts), None)


def marked_for_another(
    history: History, policy: Policy, exercises: Sequence[str], assignment: str
) -> str:
    """An exam and its resit may set one exercise, for which a student has one mark.

    This names the other one, if it has replaced some of this one's work or this one has none.
    """
    sources = []
    for name in exercises:
        deadlines, attempt = policy.exercises[name].deadlines, counting(history, name)
        told, scored = attempt and attempt.assignments.get(name), _scored_for(history, name)
        if not attempt or is_earlier(policy, name, told or "", scored):  # as for a resit on paper
            told = scored
        source = told if told and deadlines else assignment
        if source != assignment and not is_earlier(policy, name, source, assignment):
            return source
        sources += [source] if attempt or told else []
    return sources[0] if sources and assignment not in sources else ""


def is_earlier(policy: Policy, exercise: str, one: str, other: str) -> bool:
    """Of two assignments that both set the exercise."""
    first, second = map(policy.exercises[exercise].deadlines.get, (one, other))
    return bool(first and second and first.timestamp() < second.timestamp())


def worked_for(history: History, exercises: Sequence[str]) -> str:
    """The assignment of their work that counts, if that is known."""
    found = ((counting(history, name), name) for name in exercises)
    return next((one.assignments.get(name, "") for one, name in found if one), "")


def _scored_for(history: History, exercise: str) -> str:
    """The assignment for which staff last set a mark, as for work on paper."""
    scores = [one for one in in_force(history.decisions) if isinstance(one.ruling, Score)]
    return next((one.assignment for one in reversed(scores) if exercise in one.exercises), "")


def team(history: History, exercise: str) -> str:
    """What tells their team from any other. On the server, a name may pass to other members."""
    for latest in handed_in_for(history, exercise)[:1]:
        if latest.team:
            return " ".join([latest.team, *map(str, sorted(latest.members))])
    return ""


def first_handed_in(history: History, exercises: Sequence[str]) -> str:
    """The one of these that tells their team. They may be handed in one at a time."""
    return next((name for name in exercises if handed_in_for(history, name)), exercises[0])


def answer_in(history: History, attempt: Attempt, exercise: str) -> WorkDigest:
    verdict = history.verdicts.get((attempt.number, exercise))
    return verdict.answer if verdict else ()


def has_file_for(history: History, attempt: Attempt, exercise: str) -> bool:
    """An answer, or a file of its name that only a person can read."""
    paths = map(PurePosixPath, attempt.files)
    is_named = any(path.stem == exercise and path.suffix not in (".py", ".ipynb") for path in paths)
    return is_named or bool(answer_in(history, attempt, exercise))


def latest_answer(history: History, exercise: str) -> WorkDigest:
    answers = (answer_in(history, one, exercise) for one in handed_in_for(history, exercise))
    return next(filter(None, answers), ())


def dated_by(history: History, exercise: str) -> Attempt | None:
    """The attempt that counts, or the earliest that has the same work."""
    attempt = counting(history, exercise)
    if attempt is None:
        return None
    answer, scans = answer_in(history, attempt, exercise), _scans(history, attempt, exercise)
    every = [one for one in in_order(history.attempts) if exercise in one.exercises][::-1]
    for earlier in every[every.index(attempt) + 1 :]:
        if len({one.assignments.get(exercise) for one in (attempt, earlier)} - {None}) > 1:
            break  # a resit has its own deadline
        if before := answer_in(history, earlier, exercise):
            theirs = _scans(history, earlier, exercise)
            # A file that is left out this time is still shown, so only a new one is a change.
            is_same = before[0] == answer[0] if theirs and answer else is_same_work(before, answer)
            if is_same and scans <= theirs:
                attempt = earlier
    return attempt


def _scans(history: History, attempt: Attempt, exercise: str) -> set[str]:
    verdict = history.verdicts.get((attempt.number, exercise))
    return set(verdict.scans if verdict else ())


def late_scans(history: History, exercise: str, after: int = 0) -> list[tuple[Attempt, str]]:
    """The files that came alone, after the attempt that counts and after the one numbered."""
    every, attempt = handed_in_for(history, exercise), counting(history, exercise)
    newer = [one for one in every[: every.index(attempt)] if one.number > after] if attempt else []
    verdicts = [(one, history.verdicts.get((one.number, exercise))) for one in newer]
    return [(one, file) for one, verdict in verdicts if verdict for file in verdict.scans_alone]


def has_new_documents(history: History, exercise: str, after: int) -> bool:
    """Whether a marker is shown a file that no attempt had up to the one numbered."""
    seen: set[str] = set()
    new: set[str] = set()
    for attempt in handed_in_for(history, exercise):
        verdict = history.verdicts.get((attempt.number, exercise))
        if verdict and (verdict.answer or verdict.scans_alone):
            (new if attempt.number > after else seen).update(verdict.documents)
    return bool(new - seen)


def _is_before(one: Attempt, other: Attempt) -> bool:
    if one.rank is not None and other.rank is not None:
        return one.rank < other.rank
    times = [time for time in (one.submitter.submitted, other.submitter.submitted) if time]
    if len(times) < 2:
        return False
    first, second = (time if time.tzinfo else time.replace(tzinfo=timezone.utc) for time in times)
    return first < second
