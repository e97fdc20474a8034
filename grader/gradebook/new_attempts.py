"""The one way to add an attempt. It may be new, or tell more of one that is known."""

from datetime import datetime, timedelta, timezone

from msgspec.structs import replace

from grader.digest import unextended
from grader.gradebook.attempts import in_order
from grader.gradebook.database import Gradebook
from grader.gradebook.records import Attempt, History
from grader.lms.platforms import PLATFORMS
from grader.submissions.collect import Upload

_LAST_ZONE = timezone(timedelta(hours=-12))


def hand_in(
    gradebook: Gradebook, history: History, arriving: Attempt, upload: Upload, timed_at: float = 0
) -> Attempt:
    """Returns it as it is known. If its time comes from a worksheet, that was saved `timed_at`."""
    arriving = _without_borrowed_time(arriving, history, timed_at)
    known = _seen_before(arriving, history, is_time_its_own=not timed_at)
    if known is None:
        gradebook.add_upload(arriving.upload, upload)
        gradebook.add_attempt(history, arriving)
        return arriving
    told = known.submitter
    if arriving.saved >= known.saved:  # a platform works its flag out anew when a due date is moved
        told = arriving.submitter
    # A newer worksheet's later time may be that of work not yet seen. An earlier one is a
    # correction.
    times = [known.submitter.submitted]
    if not times[0] or timed_at > known.seen.timestamp():
        times.append(arriving.submitter.submitted)
    if times[1:] and _came_before(times[1], known.saved):  # the first worksheet was out of date
        del times[0]
    told = replace(told, submitted=min(filter(None, times), default=None))
    exercises = tuple(dict.fromkeys(known.exercises + arriving.exercises))
    assignments = known.assignments | arriving.assignments
    restated = replace(
        known, submitter=told, exercises=exercises, assignments=assignments, upload=arriving.upload
    )
    if restated.upload != known.upload:
        gradebook.add_upload(arriving.upload, upload)
        verdicts = gradebook.history(history.person).verdicts
        outdated = {
            key: replace(one, fingerprint="")
            for key, one in verdicts.items()
            if key[0] == known.number
        }
        gradebook.keep_verdicts(history.person, outdated)
    if restated != known:
        gradebook.add_attempt(history, replace(restated, saved=max(known.saved, arriving.saved)))
    return known


def _came_before(time: datetime | None, saved: float) -> bool:
    """In any time zone, where it has none."""
    return bool(time and time.replace(tzinfo=time.tzinfo or _LAST_ZONE).timestamp() < saved)


def _without_borrowed_time(arriving: Attempt, history: History, timed_at: float) -> Attempt:
    """A worksheet that is older or newer than the download has the time of some other attempt."""
    time = arriving.submitter.submitted
    if not (time and timed_at):
        return arriving
    rivals = [one for one in history.attempts if set(one.exercises) & set(arriving.exercises)]
    others = [
        one for one in rivals if one.upload not in (arriving.upload, unextended(arriving.upload))
    ]
    # Where a fresh worksheet repeats the time for newer files, the last was ahead of its download.
    is_anothers = any(
        one.submitter.submitted == time and not one.saved < arriving.saved <= timed_at
        for one in others
    )
    is_stale = others == rivals and any(
        timed_at < one.seen.timestamp() and not one.submitter.submitted for one in others
    )
    if is_anothers or is_stale:
        return replace(arriving, submitter=replace(arriving.submitter, submitted=None))
    return arriving


def _seen_before(arriving: Attempt, history: History, *, is_time_its_own: bool) -> Attempt | None:
    time = arriving.submitter.submitted
    lms = PLATFORMS[arriving.submitter.platform]
    own_number = lms.own_key if lms.numbers_anew else ""  # it tells one assignment from another

    def is_same(one: Attempt) -> bool:
        numbers = {attempt.submitter.keys.get(own_number) for attempt in (one, arriving)}
        # It may have been stored with only the names of its scans.
        has_same_files = one.upload in (arriving.upload, unextended(arriving.upload))
        return has_same_files and one.rank == arriving.rank and len(numbers) == 1

    same = [one for one in history.attempts if is_same(one)]
    if not same or arriving.rank is not None:
        return same[-1] if same else None
    at_that_time = [one for one in same if time and one.submitter.submitted == time]
    if at_that_time or (time and is_time_its_own):
        return at_that_time[-1] if at_that_time else None
    # With no word from the platform, old files in a fresh download mean a return to them.
    rivals = [one for one in in_order(history.attempts) if _is_rival(one, arriving)]
    is_fresh = bool(rivals) and arriving.saved > rivals[-1].saved
    is_latest = same[-1] in rivals[-1:] and not (time and same[-1].submitter.submitted)
    return None if is_fresh and not is_latest else same[-1]


def _is_rival(one: Attempt, arriving: Attempt) -> bool:
    """For one of its exercises, and not in another assignment, as a resit is."""
    names = set(one.exercises) & set(arriving.exercises)
    told = ({one.assignments.get(name), arriving.assignments.get(name)} for name in names)
    return any(len(both - {None}) < 2 for both in told)
