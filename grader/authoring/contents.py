"""The files of a release, by path. Only `secret_course` puts anything hidden among them."""

import io
import zipfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import msgspec
import sympy
from msgspec.structs import asdict

from grader import __version__
from grader.authoring.notebooks import with_check_cells
from grader.course import masters, settings
from grader.course.course import SEED_FILE, Course
from grader.course.exercise import Exercise
from grader.engine import Judge
from grader.feedback import mistakes, rounding
from grader.judge.calls.exchange import view
from grader.judge.pairs import calls
from grader.reports.rendering import render
from grader.resources import BUNDLED, PACKAGE, TEMPLATES, own_code

Files = dict[str, bytes]
TOOLS = "tools/statgrade"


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


def tools(course: Course) -> Files:
    """The grader's own code as a package. pip installs the course's packages with it."""
    project = msgspec.toml.decode((BUNDLED / "pyproject.toml").read_bytes())["project"]
    project["dependencies"] += course.packages
    templates = [path for path in TEMPLATES.iterdir() if path.is_file()]
    return {
        f"{TOOLS}/pyproject.toml": page(
            "release/pyproject.toml", project=project, version=__version__
        ),
        **_copies(own_code(), PACKAGE, f"{TOOLS}/grader/"),
        **_copies(templates, BUNDLED, f"{TOOLS}/grader/bundled/"),
    }


def course_settings(course: Course, exercises: Sequence[Exercise], *, secret: bool = True) -> bytes:
    """Only as much of them as concerns these exercises."""
    exercises = exercises if secret else list(map(_without_seeds, exercises))
    names = {one.name for one in exercises}
    assignments = {
        name: [one.name for one in course.select([name])] for name in course.settings.assignments
    }
    whole = {name: parts for name, parts in assignments.items() if names.issuperset(parts)}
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
    )


def _without_seeds(exercise: Exercise) -> Exercise:
    """A pinned value may be one. otter keeps its own from students."""
    is_otters = "seed" in masters.read_record(exercise.solution).settings
    return msgspec.structs.replace(exercise, pinned={}, seed=None if is_otters else exercise.seed)


def public_course(judge: Judge, listed: Sequence[Exercise], prefix: str = "") -> Files:
    """`listed` are the exercises that the settings must cover: these, and any released before."""
    root = judge.course.root
    files: Files = {}
    for one in judge.exercises:
        files |= _copies(one.public_files, root, prefix)
        stub = (
            with_check_cells(one, judge.checks[one.name])
            if one.is_notebook
            else one.stub.read_bytes()
        )
        for path in (one.stub, one.released_stub):
            files[prefix + _path(path, root)] = stub
        files[prefix + _path(one.released_mistakes, root)] = _public_mistakes(judge, one)
    return files | {
        prefix + settings.FILE.as_posix(): course_settings(judge.course, listed, secret=False)
    }


def secret_course(course: Course, exercises: Sequence[Exercise], prefix: str) -> Files:
    paths = [path for one in exercises for path in (*one.public_files, *one.hidden_files)]
    files = _copies([*paths, course.root / SEED_FILE], course.root, prefix)
    return files | {prefix + settings.FILE.as_posix(): course_settings(course, exercises)}


def _public_mistakes(judge: Judge, exercise: Exercise) -> bytes:
    """What each mistake returns on public inputs, unless that would give the answer away.

    It would for a function without arguments, such as a choice, and for a formula.
    """
    known = judge.known(exercise)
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
