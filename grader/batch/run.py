"""Grading a class, from a download to a results folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader import atomic
from grader.batch import fingerprint
from grader.batch.marking import Job, Marking
from grader.batch.overrides import Word, read_overrides
from grader.batch.pool import Lost, in_parallel
from grader.batch.store import Store
from grader.errors import GraderError, nearest
from grader.intake.download import Entry, open_download
from grader.intake.roster import with_roster
from grader.judge.engine import Judge
from grader.reports.classroom import Summary
from grader.result import Student

MANY = 10  # new students, among whom most exercises will meet a wrong answer


class Request(Struct, frozen=True, kw_only=True):
    submissions: Path
    selection: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    roster: Path | None = None  # these two are remembered from one run to the next
    overrides: Path | None = None
    jobs: int = 1


class Graded(Struct, frozen=True):
    summary: Summary
    notes: list[str]
    anew: int
    moved: dict[str, tuple[float, float]]


def grade_class(
    judge: Judge, store: Store, request: Request, advance: Callable[[int], None]
) -> Graded:
    """The store must be claimed. `advance` hears the number of students, as each one is done."""
    last = store.run()
    roster = request.roster or (Path(last.roster) if last.roster else None)
    given = request.overrides or (Path(last.overrides) if last.overrides else None)
    run = replace(
        last,
        complete=False,
        submissions=str(request.submissions.resolve()),
        selection=request.selection,
        roster=str(roster.resolve()) if roster else "",
        overrides=str(given.resolve()) if given else "",
    )
    overrides = store.overrides(run)
    skip = [store.root, overrides, *filter(None, [roster])]
    download = open_download(request.submissions, skip=skip)
    if roster:
        download = with_roster(download, roster)
    stored = _stored_students(judge, store)
    plan, notes = _plan(download.entries, stored, request.only)

    words: dict[str, Word] = {}
    run = replace(run, overrides_digest=store.overrides_digest(run))
    if given or overrides.exists():
        maxima = {name: {c.name: c.points for c in checks} for name, checks in judge.checks.items()}
        everyone = [*(entry.student for entry in download.entries), *stored]
        words = read_overrides(overrides, everyone, maxima)

    course = judge.course
    deadline = course.deadline(request.selection)
    if course.settings.late and not deadline and any(student.submitted for student, _ in plan):
        notes.append("The late policy was not applied: name an assignment with a due date with -e.")
    fingerprints = fingerprint.of_marking(course, judge.exercises)
    marking = Marking(store, course.stubs, fingerprints, deadline, afresh=bool(request.only))
    jobs = [Job(student, entry, words.get(student.id, Word())) for student, entry in plan]
    store.remember(run)
    if judge.launcher.forks and len(jobs) - len(stored) >= MANY:
        marking.prepare(judge, jobs[-1])
    anew = 0
    for job, answer in in_parallel(judge, marking, jobs, request.jobs):
        if isinstance(answer, Lost):
            marking.give_up(judge, job, answer.cause)
        anew += bool(answer)
        advance(len(jobs))

    summary = Summary()
    for result in store.results():
        summary.add(result)
    if absent := [one.name for one in judge.exercises if not summary.started[one.name]]:
        notes.append(
            f"Nobody submitted {', '.join(absent)}. They count towards the maximum; "
            "to grade only what was set, name it with -e."
        )
    notes = download.notes + notes
    atomic.write(store.root / "gradebook.csv", summary.gradebook())
    atomic.write(store.root / "index.html", summary.page(notes))
    totals = {row.id: row.total for row in summary.rows}
    complete = last.complete or not request.only or not stored
    store.remember(replace(run, complete=complete, totals=totals))
    moved = {
        who: (was, totals[who]) for who, was in last.totals.items() if totals.get(who, was) != was
    }
    return Graded(summary, notes, anew, moved)


def _stored_students(judge: Judge, store: Store) -> list[Student]:
    students = []
    for result in store.results():
        assert result.student
        students.append(result.student)
        for one in result.exercises:
            if one.started and one.name not in judge.checks:
                raise GraderError(
                    f"{store.root} holds marks for {one.name}, which this run would drop. "
                    "Include it with -e (--only regrades one student), or choose another --out."
                )
    return students


def _plan(
    entries: list[Entry], stored: list[Student], only: Sequence[str]
) -> tuple[list[tuple[Student, Entry | None]], list[str]]:
    """Whom to grade, and whose stored marks to keep."""
    earlier = {student.id.casefold(): student for student in stored}
    by_id = {entry.student.id.casefold(): entry for entry in entries}
    for typed in only:
        if typed.casefold() not in by_id:
            advice = nearest(typed, [entry.student.id for entry in entries])
            raise GraderError(f"There is no student {typed!r} in these submissions.{advice}")
    wanted = {typed.casefold() for typed in only} or by_id.keys()
    plan: dict[str, tuple[Student, Entry | None]] = {key: (s, None) for key, s in earlier.items()}
    for key, entry in by_id.items():
        # A roster's blank line for someone must not wipe out the work that they handed in before.
        if key in wanted and (entry.parts or entry.problem or key not in earlier):
            plan[key] = (replace(entry.student, id=earlier.get(key, entry.student).id), entry)
    notes = []
    if gone := [student.id for key, student in earlier.items() if key not in by_id]:
        notes.append(
            f"Kept from an earlier run, though not in these submissions: {', '.join(gone[:10])}"
            f"{' and others' * (len(gone) > 10)}. To drop one, delete their file in results/."
        )
    if waiting := by_id.keys() - plan.keys():
        notes.append(f"{len(waiting)} of the students are not graded yet. Run without --only.")
    return list(plan.values()), notes
