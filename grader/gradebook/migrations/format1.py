"""Reading a format 1 folder, which had one JSON file of work and one of results for each student.

Its files are only read. The gradebook takes their place at the moment that it is complete.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.new_notebooks import UNRUN, notebook_text
from grader.gradebook import database
from grader.gradebook.database import Gradebook
from grader.gradebook.identity import labels
from grader.gradebook.records import (
    Attempt,
    Decision,
    Drop,
    Extension,
    History,
    Penalty,
    Person,
    Policy,
    Score,
    SetExercise,
    Verdict,
)
from grader.gradebook.state import MARKER, USUAL_OVERRIDES, LastRun, Location, OverridesFile, Shown
from grader.lms import canvas
from grader.result import NOTHING_HANDED_IN, CheckResult, ExerciseResult, Result, Student, total
from grader.submissions import names
from grader.submissions.claims import Stubs
from grader.submissions.collect import Found, Upload
from grader.submissions.submission import Submission
from grader.submissions.work_digest import work_digest
from grader.text import printable

FORMAT_1 = "format 1"  # stands for the maker of its decisions, and for the checks of its verdicts

# Extensions were stored only as the words of a report. The next run reads their file again.
_EXTENSION = re.compile(
    r"You have an extension (?:until (.{16})|of (\S+) days?)\. ?(.*?) ?(?:This was handed in .*)?",
    re.DOTALL,
)

Record = TypeVar("Record")


class _Run(Struct, frozen=True):
    complete: bool = False
    selection: tuple[str, ...] = ()
    roster: str = ""
    overrides: str = ""
    overrides_digest: str = ""
    totals: dict[str, float] = {}
    demo: bool = False


class _Work(Struct, frozen=True):
    submission: Submission


def migrate(root: Path, gradebook: Gradebook) -> None:
    run = _read(root / MARKER, _Run, "format")
    overrides = _location(run.overrides or USUAL_OVERRIDES, root)
    source = USUAL_OVERRIDES if overrides.relative == USUAL_OVERRIDES else overrides.absolute
    files = [*root.glob("results/[!.]*.json"), *root.glob("work/[!.]*.json")]
    people: dict[str, Person] = {}
    exercises: dict[str, SetExercise] = {}
    title, old_ids = "", []
    # Two spellings of one name become one student, whose later file is the later attempt.
    for old_id in dict.fromkeys(path.stem for path in sorted(files, key=_written)):
        result_path, work_path = (root / part / f"{old_id}.json" for part in ("results", "work"))
        result = _read(result_path, Result, "schema") if result_path.exists() else None
        if result and not result.student:  # a report of `grader check` that someone saved here
            continue
        student = result.student if result and result.student else Student(old_id)
        student = replace(student, id=printable(student.id))
        person = people.setdefault(student.id, Person(len(people) + 1, student, labels(student)))
        gradebook.keep_person(person)
        made = _written(result_path if result else work_path)
        work = Submission({})
        if work_path.exists():
            work = _read(work_path, _Work, "format").submission
        history = gradebook.history_without_verdicts(person)
        if NOTHING_HANDED_IN not in (work.problem, result and result.problem):
            _add_attempt(gradebook, history, student, work, result, made, run)
        said = Decision(ruling=Drop(), last_attempt=len(history.attempts), by=FORMAT_1, made=made)
        if result is None:  # deleting a student's result was the way to drop them
            gradebook.add_decision(history, said)
            continue
        for decision in _decisions(result, replace(said, source=source)):
            gradebook.add_decision(history, decision)
        title = result.course
        exercises |= {one.name: _set_exercise(one, result) for one in result.exercises}
        if (late := result.lateness) and late.penalty:
            share = late.penalty / (result.score + late.penalty or 1)
            gradebook.add_decision(history, penalty(late.reason, share, exercises, said))
        old_ids.append(old_id)

    rosters = dict.fromkeys(exercises, _location(run.roster, root)) if run.roster else {}
    groups = dict.fromkeys(run.selection, tuple(exercises)) if len(run.selection) == 1 else {}
    gradebook.keep_state(Policy(title=title, exercises=exercises, groups=groups))
    gradebook.keep_state(
        LastRun(
            selection=run.selection,
            rosters=rosters,
            sources={source: OverridesFile(overrides, run.overrides_digest)},
            finished=run.complete,
            demo=run.demo,
        )
    )
    gradebook.keep_state(
        Shown(digests=dict.fromkeys(old_ids, ""), totals=run.totals, exercises=tuple(exercises))
    )


def as_upload(work: Submission) -> Upload:
    """Format 1 kept each file under the name that it was matched to, and a notebook as its code."""
    files = []
    for path, file in work.files.items():
        *folder, name = path.split("/")
        found = Found(file.origin, tuple(folder), name, names.role(name), file.content)
        if numbers := [number for _, number in file.cells]:
            codes = [file.code_of(index) for index in range(max(numbers))]
            cells = [
                UNRUN | {"id": str(n), "metadata": {}, "source": code}
                for n, code in enumerate(codes)
            ]
            name = f"{name.removesuffix('.py')}.ipynb"
            found = replace(
                found, name=name, role="notebook", content=notebook_text(cells).encode()
            )
        files.append(found)
    return Upload(tuple(files), problem=work.problem, undecided=work.undecided)


def penalty(reason: str, share: float, exercises: Iterable[str], like: Decision) -> Decision:
    """Format 1 kept no late policy. The next run withdraws this, as it finds no such row."""
    return replace(
        like,
        ruling=Penalty(share),
        exercises=tuple(exercises),
        comment=reason,
        source=USUAL_OVERRIDES,
    )


def rank(submitter: Student) -> int | None:
    return canvas.attachment(submitter) if submitter.platform == "canvas" else None


def _add_attempt(
    gradebook: Gradebook,
    history: History,
    student: Student,
    work: Submission,
    result: Result | None,
    written: datetime,
    run: _Run,
) -> None:
    upload = as_upload(work)
    marks = result.exercises if result else ()
    attempt = Attempt(
        number=len(history.attempts) + 1,
        upload=upload.digest(),
        files=upload.names,
        exercises=tuple(one.name for one in marks),
        submitter=student,
        rank=rank(student),
        seen=written,
    )
    gradebook.add_upload(attempt.upload, upload)
    gradebook.add_attempt(history, attempt)
    verdicts = {
        (attempt.number, one.name): Verdict(
            fingerprint=FORMAT_1 if run.complete else "",
            answer=work_digest(one.name, Stubs({one.name: ""}), work),
            result=_without_overrides(one),
            problem=result.problem,
            notes=result.notes,
            protections=result.protections,
        )
        for one in marks
        if result
    }
    gradebook.keep_verdicts(history.person, verdicts)


def _without_overrides(exercise: ExerciseResult) -> ExerciseResult:
    checks = tuple(
        replace(check, score=check.max_score if check.status == "passed" else 0, comment=None)
        for check in exercise.checks
    )
    return replace(exercise, checks=checks, score=total(one.score for one in checks), comment=None)


def _set_exercise(exercise: ExerciseResult, result: Result) -> SetExercise:
    checks = tuple(
        CheckResult(check.name, check.title, "missing", 0, check.max_score, check.hidden)
        for check in exercise.checks
    )
    return SetExercise(
        blank=ExerciseResult(exercise.name, exercise.title, 0, exercise.max_score, checks),
        fingerprint=FORMAT_1,
        graded_with=tuple(one.name for one in result.exercises),
    )


def _decisions(result: Result, like: Decision) -> Iterator[Decision]:
    every = tuple(one.name for one in result.exercises)
    for one in result.exercises:
        for check in one.checks:
            if check.comment is not None:
                ruling = Score(check.score, one.name, check.name)
                yield replace(like, ruling=ruling, exercises=(one.name,), comment=check.comment)
        if one.comment is not None:
            ruling = Score(one.score, one.name)
            yield replace(like, ruling=ruling, exercises=(one.name,), comment=one.comment)
    if result.comment is not None:
        yield replace(like, ruling=Score(result.score), exercises=every, comment=result.comment)
    if result.lateness and (found := _EXTENSION.fullmatch(result.lateness.reason)):
        until, days, comment = found.groups()
        extension = (
            Extension(until=datetime.fromisoformat(until)) if until else Extension(float(days))
        )
        yield replace(like, ruling=extension, exercises=every, comment=comment)


def _location(stored: str, root: Path) -> Location:
    """Format 1 kept full paths, so a file that moved with the folder is looked for by its name."""
    path = root / stored
    for nearby in (root / path.name, root.resolve().parent / path.name):
        if not path.exists() and nearby.is_file() and stored != USUAL_OVERRIDES:
            path = nearby
    return Location.of(path, root)


def _written(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, timezone.utc)


def _read(path: Path, kind: type[Record], version_field: str) -> Record:
    try:
        data = msgspec.json.decode(path.read_bytes(), type=dict)
        if data.get(version_field) != 1:
            raise database.too_new(path)
        return msgspec.convert(data, kind)
    except msgspec.DecodeError as error:
        raise database.damaged(path, error) from None
