"""The first step of a run: its download, its policy and its overrides go into the gradebook."""

import math
import statistics
import time
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.batch import dealing, fingerprint, stops
from grader.batch.intake import Intake, take_in
from grader.batch.overriding import Overriding, with_source
from grader.batch.own_course import nearby_results
from grader.batch.policy import left_out, next_policy, told_assignment, without
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.digest import digest
from grader.engine import Judge
from grader.errors import GraderError
from grader.gradebook import revising
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import deals
from grader.gradebook.grade import grade
from grader.gradebook.records import EVERYONE, Policy
from grader.gradebook.state import LastRun, Location
from grader.lms.download import as_first_saved, open_download
from grader.lms.nbgrader import Wanted
from grader.lms.roster import is_of_another_assignment, read_roster, with_roster
from grader.lms.sheets import Sheet


class Request(Struct, frozen=True, kw_only=True):
    results: Path
    submissions: Path
    course: Path  # where it lies; the judge has a snapshot
    selection: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    roster: Path | None = None  # these two are remembered from one run to the next
    overrides: Path | None = None
    demo: bool = False


def record(
    judge: Judge, gradebook: Gradebook, request: Request, fingerprints: dict[str, str]
) -> tuple[Policy, Intake]:
    """Add the run's facts to the gradebook. If any of them is refused, none is kept."""
    course, last = judge.course, _last_policy(judge, gradebook)
    root, last_run = request.results, gradebook.state(LastRun)
    selected = tuple(one.name for one in judge.exercises)
    sources = with_source(last_run.sources, request.overrides, root)
    roster, notes = _roster(request, last_run, selected)
    staff_files = [root, *filter(None, (one.location.find(root) for one in sources.values()))]
    known = {f"{one.name}.py" for one in judge.course.exercises}
    for person in gradebook.people():
        known.update([person.student.id, *person.student.keys.values()])
    if roster:
        staff_files.append(roster.table.path)
        known.update(key for person in roster.people for key in person.keys.values())
    wanted = {exercise.name: _folders_of(exercise, course) for exercise in judge.exercises}
    download = open_download(request.submissions, skip=staff_files, known=known, wanted=wanted)
    zips = dict(last_run.zips)
    download = as_first_saved(download, request.submissions, zips)
    if roster and is_of_another_assignment(roster, download):
        notes.append(
            f"{roster.table.path} was not used: it is the worksheet of another assignment."
        )
        roster = None
    if roster:
        download = with_roster(download, roster)
    stops.require_work(download, course, selected, last)
    if not request.selection:
        stops.require_selection(download, course, last)
    policy = next_policy(last, judge, request.selection, fingerprints)
    revising.follow_edits(gradebook, last, policy)
    assignments = {name: told_assignment(policy, name, request.selection) for name in selected}
    stops.require_told_assignments(policy, assignments, download)
    intake = take_in(gradebook, download.entries, assignments, policy, request.only, request.drop)
    if policy.late and policy.late.free_days:
        others = set(nearby_results(course, root.resolve().parent)) - {root.resolve()}
        stops.require_one_folder(policy, selected, intake.histories.keys(), others)
    everyone = list(intake.histories.values())
    dealing.deal(course, judge.exercises, judge.pools, gradebook, everyone, is_shown=request.demo)
    unset = left_out(policy, selected)
    if unset and not _anyone_has_marks(gradebook, policy, unset):
        policy = without(policy, unset)
    histories = {EVERYONE.student.id: gradebook.history(EVERYONE)} | intake.histories
    overriding = Overriding(
        gradebook, policy, selected, histories, intake.attempts_before, intake.waiting
    )
    sources, about_sources = overriding.apply(sources, root)
    intake.notes = download.notes + notes + intake.notes + about_sources

    added = any(
        len(one.attempts) > intake.attempts_before[who] for who, one in intake.histories.items()
    )
    partial = selected if request.only else ()
    rosters = dict.fromkeys(selected, Location.of(roster.table.path, root)) if roster else {}
    # A plain folder may be where students hand in, so it is never out of date.
    is_live = download.platform == "folder" and request.submissions.is_dir()
    saved = time.time() if is_live else _saved_at(request.submissions)
    earlier = (one for history in everyone for one in history.attempts)
    platforms = {one.submitter.platform for one in earlier if set(one.exercises) & set(selected)}
    if download.platform == "folder" and platforms - {"folder"}:
        saved = 0  # a few files that came by mail say nothing of what the platform has
    saved = min([saved, *filter(None, (entry.zip_saved for entry in download.entries))])
    downloaded = {name: max(saved, last_run.downloaded.get(name, 0)) for name in selected}
    gradebook.keep_state(policy)
    gradebook.keep_state(
        LastRun(
            course=Location.of(request.course, root),
            seed_digest=digest(judge.seed),
            submissions=Location.of(request.submissions, root),
            selection=request.selection,
            rosters=last_run.rosters | rosters,
            sources=sources,
            downloaded=last_run.downloaded | downloaded,
            zips=zips,
            partial=(*(one for one in last_run.partial if one not in selected), *partial),
            demo=request.demo or (last_run.demo and not added),
        )
    )
    return gradebook.policy(), intake


def record_course(
    judge: Judge, gradebook: Gradebook, root: Path, course: Path, *, with_overrides: bool = True
) -> None:
    """The same for a server, which has all its assignments at once and no download."""
    last, last_run = _last_policy(judge, gradebook), gradebook.state(LastRun)
    fingerprints = fingerprint.of_marking(judge.course, judge.exercises)
    policy = next_policy(last, judge, (), fingerprints)
    sets = {name: names for names in judge.course.assignments.values() for name in names}
    exercises = {
        name: replace(one, graded_with=sets.get(name, one.graded_with))
        for name, one in policy.exercises.items()
    }
    policy = replace(policy, exercises=exercises)
    revising.follow_edits(gradebook, last, policy)
    people = gradebook.people()
    histories = {
        one.student.id: gradebook.history_without_verdicts(one) for one in (EVERYONE, *people)
    }
    has = {who: deals(history) for who, history in histories.items()}
    for exercise in judge.exercises:  # the other students are dealt theirs when they first look
        dealt = [history for who, history in histories.items() if exercise.name in has[who]]
        dealing.deal(judge.course, [exercise], judge.pools, gradebook, dealt)
    seen = {who: len(history.attempts) for who, history in histories.items()}
    selected = tuple(policy.exercises) if len(judge.course.assignments) == 1 else ()
    overriding = Overriding(gradebook, policy, selected, histories, seen, [])
    sources = with_source(last_run.sources, None, root)
    if with_overrides:
        sources, _ = overriding.apply(sources, root)
    gradebook.keep_state(policy)
    known = replace(last_run, course=Location.of(course, root), seed_digest=digest(judge.seed))
    gradebook.keep_state(replace(known, sources=sources, downloaded={}, finished=True))


def _saved_at(download: Path) -> float:
    """A folder may have been unzipped long after, and a few files added, so most of them tell."""
    times = [path.stat().st_mtime for path in download.rglob("*") if path.is_file()]
    return min(download.stat().st_mtime, statistics.median_low(times or [math.inf]))


def _last_policy(judge: Judge, gradebook: Gradebook) -> Policy:
    """With the renames that were told. Any other edit that would need a guess is refused."""
    held = gradebook.state(Policy).exercises
    if renamed := {old: new for old, new in judge.course.former_names.items() if old in held}:
        revising.rename_exercises(gradebook, renamed)
    last = gradebook.state(Policy)
    stops.require_no_untold_rename(judge.course, judge.exercises, last)
    stops.require_no_new_variants(judge.exercises, gradebook, last)
    return last


def _folders_of(exercise: Exercise, course: Course) -> Wanted:
    """Among those in which nbgrader collects each assignment."""
    if exercise.submitted_as:
        folder, _, notebook = exercise.submitted_as.partition("/")
        return Wanted((folder,), notebook, is_told=True, zone=course.settings.zone)
    groups = [name for name, members in course.groups.items() if exercise.name in members]
    return Wanted((exercise.name, *exercise.was, *reversed(groups)), zone=course.settings.zone)


def _roster(
    request: Request, last_run: LastRun, selected: tuple[str, ...]
) -> tuple[Sheet | None, list[str]]:
    """The one given, or this assignment's last, or else the last of any."""
    if request.roster:
        if not request.roster.is_file():
            raise GraderError(f"{request.roster} is not a file. Check the path after --roster.")
        return read_roster(request.roster), []
    own = [location for name, location in last_run.rosters.items() if name in selected]
    remembered = own or list(last_run.rosters.values())
    if not remembered:
        return None, []
    path = remembered[-1].find(request.results)
    if path is None:
        return None, [f"The roster {remembered[-1].absolute} is gone. Name it with --roster."]
    roster = read_roster(path)
    return (None if roster.lms.numbers_anew and not own else roster), []


def _anyone_has_marks(gradebook: Gradebook, policy: Policy, names: set[str]) -> bool:
    results = (
        grade(gradebook.history(person), policy, list(names)) for person in gradebook.people()
    )
    return any(one.started for result in results for one in result.exercises)
