"""Which of the attempts in a download are new, and what it adds to those that are not."""

from datetime import datetime, timezone

from msgspec.structs import replace

from grader.batch.deciding import decision
from grader.gradebook.attempts import handed_in_for, in_order
from grader.gradebook.database import Gradebook
from grader.gradebook.records import Attempt, Choice, History
from grader.lms.download import Entry, read_entry, saved_at
from grader.submissions.collect import Upload


def widen(
    gradebook: Gradebook, history: History, selected: tuple[str, ...], added: tuple[str, ...]
) -> None:
    """When a run adds exercises to all those that an attempt was for, it counts for them too."""
    for attempt in list(history.attempts):
        missing = tuple(name for name in added if name not in attempt.exercises)
        if missing and set(attempt.exercises) <= set(selected):
            _keep(gradebook, history, replace(attempt, exercises=attempt.exercises + missing))


def add_attempts(
    gradebook: Gradebook, history: History, entry: Entry, selected: tuple[str, ...], *, chosen: bool
) -> list[str]:
    """Returns notes for staff. If `chosen`, the entry counts even against a later attempt."""
    assert entry.handin
    saved = saved_at(entry)
    for time, upload in read_entry(entry):
        arriving = Attempt(
            number=len(history.attempts) + 1,
            upload=upload.digest(),
            files=upload.names,
            exercises=selected,
            submitter=replace(entry.student, submitted=time),
            rank=entry.handin.rank,
            team=entry.handin.team,
            seen=datetime.now(timezone.utc),
            saved=saved,
        )
        attempt = _add_attempt(gradebook, history, arriving, upload, entry.timed_at)
    if all(handed_in_for(history, name)[0].number == attempt.number for name in selected):
        return []
    if not chosen:
        return [
            f"{history.person.student.id} keeps a later attempt than this one. --only takes this "
            "one."
        ]
    history.decisions.append(decision(Choice(attempt.number), selected, len(history.attempts)))
    gradebook.add_decision(history.person, history.decisions[-1])
    return []


def _add_attempt(
    gradebook: Gradebook, history: History, arriving: Attempt, upload: Upload, timed_at: float
) -> Attempt:
    arriving = _without_borrowed_time(arriving, history, timed_at)
    known = _seen_before(arriving, history)
    if known is None:
        gradebook.add_upload(arriving.upload, upload)
        _keep(gradebook, history, arriving)
        return arriving
    told = known.submitter
    if arriving.saved >= known.saved:  # Canvas works its flag out anew when a due date is moved
        told = arriving.submitter
    # A newer worksheet's later time may be that of work not yet seen. An earlier one is a
    # correction.
    times = [known.submitter.submitted]
    if not times[0] or timed_at > known.seen.timestamp():
        times.append(arriving.submitter.submitted)
    told = replace(told, submitted=min(filter(None, times), default=None))
    exercises = tuple(dict.fromkeys(known.exercises + arriving.exercises))
    restated = replace(known, submitter=told, exercises=exercises)
    if restated != known:
        _keep(gradebook, history, replace(restated, saved=max(known.saved, arriving.saved)))
    return known


def _without_borrowed_time(arriving: Attempt, history: History, timed_at: float) -> Attempt:
    """A worksheet that is older or newer than the download has the time of some other attempt."""
    time = arriving.submitter.submitted
    if not (time and timed_at):
        return arriving
    rivals = [one for one in history.attempts if set(one.exercises) & set(arriving.exercises)]
    others = [one for one in rivals if one.upload != arriving.upload]
    is_anothers = any(one.submitter.submitted == time for one in others)
    is_stale = others == rivals and any(
        timed_at < one.seen.timestamp() and not one.submitter.submitted for one in others
    )
    if is_anothers or is_stale:
        return replace(arriving, submitter=replace(arriving.submitter, submitted=None))
    return arriving


def _seen_before(arriving: Attempt, history: History) -> Attempt | None:
    time, platform = arriving.submitter.submitted, arriving.submitter.platform

    def is_same(one: Attempt) -> bool:
        numbers = {attempt.submitter.keys.get("moodle_id") for attempt in (one, arriving)}
        return (one.upload, one.rank) == (arriving.upload, arriving.rank) and len(numbers) == 1

    same = [one for one in history.attempts if is_same(one)]
    if not same or arriving.rank is not None:
        return same[-1] if same else None
    at_that_time = [one for one in same if time and one.submitter.submitted == time]
    if at_that_time or (time and platform != "moodle"):
        return at_that_time[-1] if at_that_time else None
    # With no word from the platform, old files in a fresh download mean a return to them.
    rivals = [
        one for one in in_order(history.attempts) if set(one.exercises) & set(arriving.exercises)
    ]
    is_fresh = bool(rivals) and arriving.saved > rivals[-1].saved
    is_latest = same[-1] in rivals[-1:] and not (time and same[-1].submitter.submitted)
    return None if is_fresh and not is_latest else same[-1]


def _keep(gradebook: Gradebook, history: History, attempt: Attempt) -> None:
    gradebook.add_attempt(history.person, attempt)
    history.attempts[attempt.number - 1 : attempt.number] = [attempt]
