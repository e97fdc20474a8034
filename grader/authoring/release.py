"""What each kind of release is made of."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from grader.authoring import contents, leaks, pages, platform_limits, wheel
from grader.authoring.contents import Files, page
from grader.authoring.embargo import require_closed
from grader.authoring.manifest import RECORD, remove_unedited, write_release
from grader.authoring.notebooks import from_stub
from grader.authoring.site import site
from grader.authoring.verify import stub_findings
from grader.batch import dealing
from grader.course.course import Course
from grader.course.exercise import OWN_IN_CHAPTER, Exercise
from grader.digest import digest
from grader.engine import Judge
from grader.errors import GraderError
from grader.lms.sheets import Sheet
from grader.text import counted, listed

# The grader and Python themselves, and the site's two zips, which hold a handout.
_NOT_THE_COURSES = (wheel.FOLDER, "python/", "editor/", "course.zip", "handout.zip")
_SECRET = ("gradescope", "prairielearn", "solutions")
_ENTRYPOINT = "question/tests/run.sh"
_ADVICE = {
    "handout": "Give students that folder. Its README tells them how to start.",
    "notebook": "Give students that folder. Its README tells them how to start.",
    "web": "Put that folder on any web server. To try it, run python3 -m http.server in it.",
    "gradescope": "Upload autograder.zip to Gradescope. It holds the solutions: keep it private.",
    "prairielearn": "Its README says where each part goes. It has the solutions: keep it private.",
    "solutions": "These pages have the answers.",
    "classroom50": "Put its files in CLASSROOM/autograders/ASSIGNMENT/. They hold nothing hidden.",
}


def release(
    judge: Judge, target: str, out: Path, roster: Sheet | None = None, results: Path | None = None
) -> tuple[str, list[Path]]:
    """Returns what to do next, and the edited files that were left alone."""
    course = judge.course
    inside = any(
        out.resolve().is_relative_to(course.root / name) for name in ("exercises", "solutions")
    )
    if inside or (out / "solutions").exists() or course.root.is_relative_to(out.resolve()):
        raise GraderError(f"{out} overlaps a course and its solutions. Choose another --out.")
    remarks = require_closed(judge, results) if target == "solutions" else []
    for name, exercises in course.assignments.items() if course.settings.assignments else ():
        rules = course.settings.rules(name)
        is_here = any(one.name in exercises for one in judge.exercises)
        if is_here and target not in _SECRET and not rules.has_opened(course.settings.zone):
            remarks.append(f"Keep this back until {name} opens, on {rules.opens:%Y-%m-%d %H:%M}.")
    if judge.pools and target != "gradescope":
        said, kept = _each_their_own(judge, target, out, roster)
        return "\n".join([*remarks, *said]), kept
    for name in (name for name in judge.pools if not course.one(name).deals_file.exists()):
        raise GraderError(f"Nobody has a variant of {name} yet. Release with --roster first.")
    if roster and not judge.pools:
        remarks.append("No exercise here has variants, so everyone gets the same.")
    require_sound(judge.as_dealt(dict.fromkeys(judge.pools, 1)))
    files, said = files_of(judge, target, out)
    return "\n".join([*remarks, *said, _ADVICE[target]]), _write(course, out, files, target)


def _each_their_own(
    judge: Judge, target: str, out: Path, roster: Sheet | None
) -> tuple[list[str], list[Path]]:
    """A folder for each student. None is written until every variant has been found sound."""
    varied = listed(list(judge.pools))
    if target not in ("handout", "notebook", "solutions"):
        raise GraderError(
            f"{varied} has variants, and a release for {target} is the same for everyone. Leave "
            "it out with -e, and hand it out with --roster."
        )
    if roster is None:
        raise GraderError(f"{varied} has variants. Name the students with --roster FILE.")
    if (out / RECORD).exists():
        raise GraderError(f"{out} holds a release for everyone. Choose another --out.")
    dealt, records = dealing.hand_out(judge, roster)
    if target == "solutions" and any(
        not path.exists() or path.read_bytes() != content for path, content in records.items()
    ):
        raise GraderError("Some on this roster had no handout. Name the roster that was used then.")
    said: list[str] = []
    proved: set[tuple[str, int]] = set()
    for numbers in dealt.values():
        if not proved.issuperset(numbers.items()):
            require_sound(judge.as_dealt(numbers))
            _, said = files_of(judge.as_dealt(numbers), target, out)
            proved.update(numbers.items())
    dealing.keep_records(records)
    kept = []
    for who, numbers in dealt.items():
        files, _ = files_of(judge.as_dealt(numbers), target, out / who, is_guarded=False)
        kept += _write(judge.course, out / who, files, target)
    said.append(
        f"It has a folder for each of {counted(len(dealt), 'student')}. Give each their own."
    )
    if target != "solutions":
        names = [path.relative_to(judge.course.root).as_posix() for path in records]
        said.append(f"Who has which variant is in {listed(names)}. Keep that with the course.")
    return said, kept


def require_sound(judge: Judge) -> None:
    for exercise in judge.exercises:
        if broken := judge.known(exercise).broken:
            raise GraderError(
                f"The reference does not pass {next(iter(broken))}. "
                f"See why with: grader verify -e {exercise.name}"
            )
        for finding in stub_findings(judge, exercise):
            raise GraderError(f"{judge.undealt.one(exercise.name).stub}: {finding.text}")


def _write(course: Course, out: Path, files: Files, target: str) -> list[Path]:
    kept = write_release(out, files, secret=target in _SECRET)

    def is_stale(name: str) -> bool:
        is_a_page = target == "web" and name.endswith(".html")  # the site no longer leads to it
        return name not in files and (is_a_page or _is_withdrawn(course, name))

    remove_unedited(out, is_stale)
    if _ENTRYPOINT in files:
        (out / _ENTRYPOINT).chmod(0o755)
    return kept


def files_of(
    judge: Judge, target: str, out: Path, *, is_guarded: bool = True
) -> tuple[Files, list[str]]:
    """Also what to tell the instructor. Unless it `is_guarded`, it has been searched before."""
    course = judge.course
    remarks, handout = [], {}
    if target == "web":
        handout = _handout(judge, judge.exercises, notebooks=False)
        files, obstacles = site(judge, handout)
        remarks += [f"{name} is left for local work: {why}." for name, why in obstacles.items()]
    elif target == "gradescope":
        files = {"autograder.zip": _gradescope(judge)}
        remarks += platform_limits.of_gradescope(judge.exercises)
    elif target == "prairielearn":
        files = _prairielearn(judge)
    elif target == "solutions":
        files = pages.worked_solutions(course, judge.exercises)
    elif target == "classroom50":
        files = wheel.tools(judge.course) | contents.public_course(
            judge, judge.exercises, "course/"
        )
        files["autograder.py"] = page("release/autograder.py", wheel=wheel.path_of(course))
        remarks += platform_limits.of_classroom(files)
    else:
        every = [
            one
            for one in course.exercises
            if one in judge.exercises or (out / one.stub.relative_to(one.root)).exists()
        ]
        files = _handout(judge, every, notebooks=target == "notebook")
    if is_guarded and target not in _SECRET:
        remarks[:0] = _guard(judge, handout | files)
    return files, remarks


def _guard(judge: Judge, files: Files) -> list[str]:
    """Returns a list of the unusual files that students get."""
    paths = {
        path.relative_to(exercise.root).as_posix(): path
        for exercise in judge.exercises
        for path in exercise.public_files
    }
    sources = {name: paths[name].read_bytes() for name in sorted(paths)}
    made = {
        name: content
        for name, content in files.items()
        if not (name.startswith(_NOT_THE_COURSES) or content in sources.values())
    }
    leaks.require_none(judge.undealt, sources, made)
    usual = {
        path.relative_to(one.root).as_posix()
        for one in judge.exercises
        for path in (
            one.stub,
            one.public_checks,
            one.variant_file,
            one.hint_file,
            one.lesson,
            *one.lesson_figures,
        )
    }
    others = [f"  {name}" for name in sorted(paths.keys() - usual)]
    return ["Besides stubs, checks, hints and lessons, students get:", *others] if others else []


def _is_withdrawn(course: Course, name: str) -> bool:
    """Whether this file of an earlier release is an old tool, or a hint or data that has gone."""
    if name.startswith(wheel.FOLDER):
        return True
    parts = name.removeprefix("course/").split("/", 2)
    if len(parts) == 3 and parts[0] == "exercises" and parts[2].startswith("hints/"):
        chapter = course.root / "exercises" / parts[1]
        return chapter.exists() and not (chapter / parts[2]).exists()
    if len(parts) < 3 or parts[0] != "exercises" or parts[2].startswith(OWN_IN_CHAPTER):
        return False
    own = [one for one in course.exercises if one.chapter == parts[1]]
    if any(one.variants for one in own):  # it may be the data of a variant
        return False
    return bool(own) and not any(parts[2] in (one.stub.name, *one.given_files) for one in own)


def _handout(judge: Judge, exercises: Sequence[Exercise], *, notebooks: bool) -> Files:
    """`exercises` are those of this release, and of earlier ones into the same folder."""
    course, tool = judge.course, wheel.path_of(judge.course)
    files = wheel.tools(judge.course) | contents.public_course(judge, exercises)
    readings = pages.readings(course, exercises)
    # An earlier release's statement has this student's numbers, which are not at hand now.
    undealt = {f"{one.name}.html" for one in exercises if one.variants}
    files |= {f"statements/{name}": one for name, one in readings.items() if name not in undealt}
    for one in (one for one in judge.exercises if notebooks and not one.is_notebook):
        files[f"{one.name}.ipynb"] = from_stub(course, one)
        for name in one.given_files:  # a notebook finds them beside itself
            content = (one.stub.parent / name).read_bytes()
            if files.setdefault(name, content) != content:
                raise GraderError(f"Two chapters have a {name}. Release them one by one, with -e.")
    return files | {
        "README.md": page(
            "release/README.md", course=course, exercises=exercises, notebooks=notebooks, wheel=tool
        ),
        "pytest.ini": page("release/pytest.ini"),
        ".gitignore": page("gitignore"),
        ".github/workflows/check.yml": page("release/check.yml", wheel=tool),
    }


def _prairielearn(judge: Judge) -> Files:
    course, exercises = judge.course, judge.exercises
    is_light = not course.settings.packages and not any(one.is_notebook for one in exercises)
    about = {
        "course": course,
        "exercises": exercises,
        "timeout": 30 if is_light else 120,  # 30 is the platform's default
        "uuid": str(
            uuid.uuid5(uuid.NAMESPACE_OID, digest(course.title, [one.name for one in exercises]))
        ),
    }
    names = ("README.md", "Dockerfile", "question/info.json", "question/question.html", _ENTRYPOINT)
    files = {name: page(f"release/prairielearn/{Path(name).name}", **about) for name in names}
    secret = contents.secret_course(course, exercises, "question/tests/course/")
    return files | wheel.tools(course) | secret


def _gradescope(judge: Judge) -> bytes:
    files = wheel.tools(judge.course) | contents.secret_course(
        judge.course, judge.exercises, "course/"
    )
    names = ("setup.sh", "run_autograder")
    scripts = {name: page(f"release/{name}", has_variants=bool(judge.pools)) for name in names}
    return contents.zipped(scripts | files, executable=scripts)
