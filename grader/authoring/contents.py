"""The files of a release, by path. Only `secret_course` puts anything hidden among them."""

import io
import zipfile
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
import sympy
from msgspec.structs import asdict

from grader.authoring.notebooks import with_check_cells
from grader.course import masters, settings
from grader.course.course import SEED_FILE, Course
from grader.course.exercise import Exercise
from grader.engine import Judge
from grader.engine.course_answers import CourseAnswers
from grader.errors import GraderError
from grader.feedback import mistakes, rounding
from grader.judge.calls.exchange import view
from grader.judge.pairs import calls
from grader.reports.rendering import render

Files = dict[str, bytes]


def page(template: str, /, **context: object) -> bytes:
    return render(template, **context).encode()


def zipped(files: Files, executable: Collection[str] = ()) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def course_settings(course: Course, exercises: Sequence[Exercise], *, secret: bool = True) -> bytes:
    """Only as much of them as concerns these exercises."""
    exercises = exercises if secret else list(map(_without_seeds, exercises))
    names = {one.name for one in exercises}
    assignments = {
        name: [one.name for one in course.select([name])] for name in course.settings.assignments
    }
    whole = {name: parts for name, parts in assignments.items() if names.issuperset(parts)}
    # A platform must know what to hold back, also of an assignment that it has only a part of.
    rules = {
        name: course.settings.rules(name)
        for name, parts in assignments.items()
        if secret and names.intersection(parts)
    }
    whole |= {name: [one for one in assignments[name] if one in names] for name in rules}
    plain = asdict(Exercise(course.root, "", "").settings)
    changed = {
        one.name: {key: value for key, value in asdict(one.settings).items() if value != plain[key]}
        for one in exercises
    }
    return page(
        "course.toml",
        title=course.title,
        exercises=exercises,
        changed=changed,
        packages=course.settings.packages,
        assignments=whole,
        rules=rules,
        zone=course.settings.zone,
    )


def _without_seeds(exercise: Exercise) -> Exercise:
    """A pinned value may be one. otter keeps its own from students."""
    is_otters = "seed" in masters.read_record(exercise.solution).settings
    return msgspec.structs.replace(
        exercise, pinned={}, variants=0, seed=None if is_otters else exercise.seed
    )


def public_course(judge: Judge, listed: Sequence[Exercise], prefix: str = "") -> Files:
    """`listed` are the exercises that the settings must cover: these, and any released before."""
    files: Files = {}
    for one in judge.exercises:
        root = one.root
        for name, content in _copies(one.public_files, root, prefix).items():
            if files.setdefault(name, content) != content:
                raise GraderError(
                    f"A variant of one exercise has its own {name}, which another exercise uses "
                    "too. Give the variant's file another name."
                )
        stub = (
            with_check_cells(one, judge.checks[one.name])
            if one.is_notebook
            else one.stub.read_bytes()
        )
        for path in (one.stub, one.released_stub):
            files[prefix + _path(path, root)] = stub
        files[prefix + _path(one.released_mistakes, root)] = _public_mistakes(judge.known(one))
    return files | {
        prefix + settings.FILE.as_posix(): course_settings(judge.course, listed, secret=False)
    }


def secret_course(course: Course, exercises: Sequence[Exercise], prefix: str) -> Files:
    paths = [path for one in exercises for path in (*one.public_files, *one.hidden_files)]
    files = _copies([*paths, course.root / SEED_FILE], course.root, prefix)
    return files | {prefix + settings.FILE.as_posix(): course_settings(course, exercises)}


@lru_cache(maxsize=2048)  # many students get the same variant
def _public_mistakes(known: CourseAnswers) -> bytes:
    """What each mistake returns on public inputs, unless that would give the answer away.

    It would for a function without arguments, such as a choice, and for a formula.
    """
    baseline = [one for one in known.baseline.outcomes if not one.check.hidden]
    safe = {
        key
        for key, _, call in calls(baseline)
        if call.arguments and any(view(call.arguments)) and not _holds_formula(call.value)
    }
    public = {one.check.name for one in baseline}
    traces = [
        msgspec.structs.replace(
            trace,
            wrong={key: value for key, value in trace.wrong.items() if key in safe},
            raises={key: value for key, value in trace.raises.items() if key in safe},
            right={},
            passes=tuple(sorted(public.intersection(trace.passes))),
        )
        for trace in known.traces
        if safe.intersection([*trace.wrong, *trace.raises])
    ]
    has_hidden = any(check.hidden for check in known.checks)
    costly = (
        rounding.costly(lambda rules: known.run(known.reference, rules=rules)) if has_hidden else {}
    )
    by_hand = [one.question for one in known.checks if one.manual and one.hidden and one.question]
    return msgspec.json.encode(mistakes.Released(1, traces, costly, by_hand))


def _holds_formula(value: object) -> bool:
    if isinstance(value, dict | tuple | list):
        return any(map(_holds_formula, value.values() if isinstance(value, dict) else value))
    return isinstance(value, sympy.Basic) and bool(value.free_symbols)


def _copies(paths: Iterable[Path], root: Path, prefix: str) -> Files:
    return {prefix + _path(path, root): path.read_bytes() for path in sorted(paths)}


def _path(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix()
