"""What a run asks about before it stores anything, where to go on would be to guess."""

from collections.abc import Collection, Sequence
from pathlib import Path

from grader.course import settings
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.attempts import latest_answer
from grader.gradebook.database import Gradebook
from grader.gradebook.folder import DATABASE
from grader.gradebook.records import Policy
from grader.lms.download import Download, read_entry
from grader.submissions.matching import match
from grader.submissions.work_digest import work_digest
from grader.text import listed


def require_no_untold_rename(course: Course, selected: Sequence[Exercise], policy: Policy) -> None:
    """`policy` is the folder's, with the renames that were told."""
    where, names = course.root / settings.FILE, [one.name for one in course.exercises]
    gone = [name for name in policy.exercises if name not in (*names, *course.settings.retired)]
    seen_before = {name for group in policy.groups.values() for name in group}
    seen_before -= {exercise.name for exercise in selected}
    new = [name for name in names if name not in policy.exercises and name not in seen_before]
    if gone and new:
        raise GraderError(
            f"These results have marks for {listed(gone)}, which the course no longer has, and "
            f'none for {listed(new)}. If it was renamed, write was = "{gone[0]}" under '
            f'[exercises.{new[0]}] in {where}. If not, write retired = ["{gone[0]}"] at its top, '
            "and its marks will stand."
        )
    for exercise in (exercise for exercise in selected if exercise.name in policy.exercises):
        before, now = (
            policy.exercises[exercise.name].asked,
            [*exercise.parameters, *exercise.variables],
        )
        gone = [name for name in before if name not in now and name not in exercise.renamed]
        new = [name for name in now if name not in map(exercise.present_name, before)]
        if gone and new:
            raise GraderError(
                f"The work on {exercise.name} was written for {listed(gone)}, and its stub now "
                f"asks for {listed(new)}. If that is a rename, write renamed.{gone[0]} = "
                f'"{new[0]}" under [exercises.{exercise.name}] in {where}. If not, write '
                f'renamed.{gone[0]} = "" there.'
            )


def require_no_new_variants(
    selected: Sequence[Exercise], gradebook: Gradebook, policy: Policy
) -> None:
    for exercise in (one for one in selected if one.variants and one.name in policy.exercises):
        if policy.exercises[exercise.name].has_variants:
            continue
        histories = map(gradebook.history, gradebook.people())
        if any(latest_answer(history, exercise.name) for history in histories):
            raise GraderError(
                f"The work on {exercise.name} was done without variants, and would be marked on "
                "numbers that nobody had. Take `variants` out again, or make a new exercise."
            )


def require_work(
    download: Download, course: Course, selected: Sequence[str], policy: Policy
) -> None:
    """Someone must have work for these exercises, unless this only adds latecomers to a class."""
    stubs = course.stubs
    files: dict[str, None] = {}
    other_work: dict[str, None] = {}
    for _, upload in (attempt for entry in download.entries for attempt in read_entry(entry)):
        submission = match(upload, stubs)
        answered = [name for name in stubs.sources if work_digest(name, stubs, submission)]
        if set(answered) & set(selected):
            return
        files |= dict.fromkeys(name.rpartition("/")[2] for name in upload.names)
        other_work |= dict.fromkeys(answered)
    if other_work:
        remedy = f"They answer {listed(list(other_work))}. Name what was set with -e."
    elif policy.exercises.keys() & set(selected):
        return
    else:
        remedy = (
            "Check that this is the right download and the right course. If students were given "
            f'another name for their file, write was = "THAT_NAME" under [exercises.{selected[0]}].'
        )
    seen = listed(list(files), 10) or "none that can be read"
    raise GraderError(
        f"Nobody has work for {listed(selected)}, so nothing was stored. "
        f"The files are {seen}. {remedy}"
    )


def require_told_assignments(policy: Policy, told: dict[str, str], download: Download) -> None:
    """`told` has each exercise of the run, with its assignment if that is beyond doubt."""
    for name in (name for name in told if not told[name] and download.platform != "folder"):
        deadlines = policy.exercises[name].deadlines
        for dated in (one for one, due in deadlines.items() if due):
            raise GraderError(
                f"{listed(list(deadlines))} each set {name}, and their deadlines differ. Say which "
                f"this download is for, as in -e {dated}."
            )


def require_selection(download: Download, course: Course, last: Policy) -> None:
    """Of a run without -e. Old files in a new download must not replace an earlier assignment."""
    stubs = course.stubs
    dated = [one for one in last.exercises.values() if one.deadline]
    apart = [one for one in dated if set(one.graded_with) < stubs.sources.keys()]
    entries = download.entries if apart and download.platform != "folder" else ()
    for _, upload in (attempt for entry in entries for attempt in read_entry(entry)):
        submission = match(upload, stubs)
        answered = {name for name in stubs.sources if work_digest(name, stubs, submission)}
        for one in apart:
            if one.blank.name in answered and answered - set(one.graded_with):
                raise GraderError(
                    f"This download has work for {one.assignment}, which was graded on its own, "
                    "and for more. Say with -e which assignment it is for."
                )


def require_one_folder(
    policy: Policy, selected: Sequence[str], students: Collection[str], others: Collection[Path]
) -> None:
    """Free days are counted over a folder, so a second one would give them all again."""
    own = (policy.rules.get(policy.exercises[name].assignment) for name in selected)
    if all(rules and rules.late and not rules.late.free_days for rules in own):
        return  # this assignment spends none
    deadlines = (policy.exercises[name].deadline for name in selected)
    due = max((one.timestamp() for one in deadlines if one), default=0)
    for other in others:
        with database.reopened(other / DATABASE) as gradebook:
            theirs = gradebook.state(Policy)
            is_same_class = any(one.student.id in students for one in gradebook.people())
        for name, one in theirs.exercises.items() if is_same_class else ():
            rules = policy.rules.get(one.assignment)
            is_earlier = rules and rules.due and rules.due.timestamp() < due
            if name not in policy.exercises and rules and is_earlier and rules.due == one.deadline:
                raise GraderError(
                    f"Free days are counted in one folder for the whole term, and {one.assignment} "
                    f"was graded into {other}. Grade into that with --out."
                )
