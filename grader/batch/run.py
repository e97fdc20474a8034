"""Grading a class, from a download to a results folder."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader import atomic
from grader.batch import fingerprint
from grader.batch.marking import Job, Marking
from grader.batch.overrides import Word, read_overrides
from grader.batch.plan import Stored, plan
from grader.batch.pool import Lost, in_parallel
from grader.batch.store import Run, Store
from grader.engine import Judge
from grader.errors import GraderError
from grader.lms.download import open_download
from grader.lms.roster import with_roster
from grader.reports.classroom import Summary
from grader.result import NOTHING_HANDED_IN, Student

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
    run = _next_run(store, last, request)
    roster = [Path(run.roster)] if run.roster else []
    download = open_download(request.submissions, skip=[store.root, store.overrides(run), *roster])
    if roster:
        download = with_roster(download, *roster)
    stored = _stored(judge, store)
    students, superseded, notes = plan(download.entries, stored, request.only)
    everyone = [*(entry.student for entry in download.entries), *(one for one, _ in students)]
    words = _words(judge, store.overrides(run), everyone, {one.id for one, _ in students})

    course = judge.course
    deadline = course.deadline(request.selection)
    if course.settings.late and not deadline and any(one.submitted for one, _ in students):
        notes.append("The late policy was not applied: name an assignment with a due date with -e.")
    fingerprints = fingerprint.of_marking(course, judge.exercises)
    marking = Marking(store, course.stubs, fingerprints, deadline, afresh=bool(request.only))
    only = {typed.casefold() for typed in request.only}
    jobs = [
        Job(one, entry, words.get(one.id, Word()), regrade=not only or one.id.casefold() in only)
        for one, entry in students
    ]
    store.remember(run)
    for who in superseded:
        store.forget(who)
    if judge.launcher.forks and len(jobs) - len(stored) >= MANY:
        marking.prepare(judge, jobs[-1])
    anew = 0
    for job, answer in in_parallel(judge, marking, jobs, request.jobs):
        if isinstance(answer, Lost):
            marking.give_up(judge, job, answer.cause)
        anew += bool(answer)
        advance(len(jobs))

    summary, stale = Summary(), 0
    for result in store.results():
        summary.add(result)
        stale += marking.is_stale(result)
    notes = download.notes + notes + _about_the_class(judge, summary, stale)
    atomic.write(store.root / "gradebook.csv", summary.gradebook())
    atomic.write(store.root / "index.html", summary.page(notes))
    totals = {row.id: row.total for row in summary.rows}
    complete = not only or (not stale and (last.complete or not stored))
    store.remember(replace(run, complete=complete, totals=totals))
    moved = {
        who: (was, totals[who]) for who, was in last.totals.items() if totals.get(who, was) != was
    }
    return Graded(summary, notes, anew, moved)


def _next_run(store: Store, last: Run, request: Request) -> Run:
    def named(option: str, given: Path | None, remembered: str) -> str:
        if given and not given.is_file():
            raise GraderError(f"{given} is not a file. Check the path after --{option}.")
        if not given and remembered and not Path(remembered).is_file():
            raise GraderError(f"An earlier run used {remembered}. Put it back, or pass --{option}.")
        return str(given.resolve()) if given else remembered

    run = replace(
        last,
        complete=False,
        submissions=str(request.submissions.resolve()),
        selection=request.selection,
        roster=named("roster", request.roster, last.roster),
        overrides=named("overrides", request.overrides, last.overrides),
    )
    usual = store.overrides(Run())
    if usual.exists() and not usual.samefile(store.overrides(run)):
        raise GraderError(f"Both {usual} and {run.overrides} hold overrides. Merge them into one.")
    return replace(run, overrides_digest=store.overrides_digest(run))


def _stored(judge: Judge, store: Store) -> list[Stored]:
    students = []
    for result in store.results():
        assert result.student
        students.append(Stored(result.student, handed_in=result.problem != NOTHING_HANDED_IN))
        for one in result.exercises:
            if one.started and one.name not in judge.checks:
                raise GraderError(
                    f"{store.root} holds marks for {one.name}, which this run would drop. "
                    "Include it with -e (--only regrades one student), or choose another --out."
                )
    return students


def _words(judge: Judge, path: Path, everyone: list[Student], planned: set[str]) -> dict[str, Word]:
    if not path.exists():
        return {}
    maxima = {name: {c.name: c.points for c in checks} for name, checks in judge.checks.items()}
    # A roster's blank line for someone whose work is stored must not claim their overrides.
    taken = {key for one in everyone if one.id in planned for key in one.keys.items()}
    known = [one for one in everyone if one.id in planned or taken.isdisjoint(one.keys.items())]
    return read_overrides(path, known, maxima)


def _about_the_class(judge: Judge, summary: Summary, stale: int) -> list[str]:
    notes = []
    if absent := [one.name for one in judge.exercises if not summary.started[one.name]]:
        notes.append(
            f"Nobody submitted {', '.join(absent)}. They count towards the maximum; "
            "to grade only what was set, name it with -e."
        )
    if stale:
        notes.append(f"{stale} of the marks are from older checks. Run without --only.")
    return notes
