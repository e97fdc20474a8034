"""Finding a course, and choosing exercises from it."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from grader.course import settings
from grader.course.exercise import Exercise, is_stub, read_source
from grader.course.settings import SHOWS, Settings, Show
from grader.errors import GraderError, nearest
from grader.resources import BUNDLED, PACKAGE
from grader.submissions.claims import Stubs

PUBLIC_SEED = "public"
SEED_FILE = Path("solutions", "seed.txt")


class Course(Struct, frozen=True, dict=True):
    root: Path
    settings: Settings
    exercises: tuple[Exercise, ...]
    public_only: bool = False  # treated as a handout, whatever it holds

    @property
    def title(self) -> str:
        return self.settings.title or self.root.name

    @property
    def has_solutions(self) -> bool:
        return (self.root / "solutions").is_dir() and not self.public_only

    @property
    def seed(self) -> str:
        if not self.has_solutions:
            return PUBLIC_SEED
        path = self.root / SEED_FILE
        if not path.is_file() or not (seed := read_source(path).strip()):
            raise GraderError(f"{path} is missing or empty. Write a long random text into it.")
        return seed

    @property
    def secrets(self) -> list[Path]:
        """The folders that no worker may read."""
        return [self.root / "solutions", self.root / ".git"]

    @property
    def former_names(self) -> dict[str, str]:
        """Of its exercises, each with the present one."""
        return {old: exercise.name for exercise in self.exercises for old in exercise.was}

    @cached_property
    def stubs(self) -> Stubs:
        given = [one.stub.parent / name for one in self.exercises for name in one.given_files]
        return Stubs(
            {exercise.name: exercise.source for exercise in self.exercises},
            self.former_names,
            {exercise.name: exercise.renamed for exercise in self.exercises},
            {path.name: path for path in given},
            {exercise.name: exercise.starting_files for exercise in self.exercises},
            {exercise.name: exercise.scanned for exercise in self.exercises if exercise.scanned},
            {exercise.name: exercise.fixed_files for exercise in self.exercises},
        )

    @property
    def is_installed(self) -> bool:
        """Whether this is the built-in course inside a wheel, where nobody should write."""
        return self.root == PACKAGE / "bundled"

    @property
    def own_work(self) -> Path:
        """The folder in which the person who holds this course writes their answers."""
        notebooks = any(self.own_file(one) != one.stub for one in self.exercises)
        return self.root if notebooks else self.root / "exercises"

    def own_file(self, exercise: Exercise) -> Path:
        notebook = self.root / f"{exercise.name}.ipynb"
        return notebook if notebook.exists() and not self.has_solutions else exercise.stub

    @property
    def packages(self) -> list[str]:
        """Its own, and those of single exercises."""
        own = [package for exercise in self.exercises for package in exercise.packages]
        return list(dict.fromkeys([*self.settings.packages, *own]))

    def reading(self, name: str) -> str:
        """A chapter's lesson or an exercise's statement, in Markdown."""
        first = self.select([name])[0]
        if name.casefold().rstrip("/") == first.chapter.casefold() and first.lesson.exists():
            return read_source(first.lesson)
        return f"# {self.one(name).statement.lstrip('# ')}"

    def select(self, names: Sequence[str]) -> tuple[Exercise, ...]:
        """The exercises, in course order, that names of exercises, chapters or assignments mean."""
        chosen = {exercise for name in names for exercise in self._meant_by(name)}
        selected = tuple(one for one in self.exercises if not names or one.name in chosen)
        if not selected:
            raise GraderError(
                f"{self.root} has no exercises yet. Add one: grader new exercise NAME"
            )
        return selected

    def lesson_page(self, chapter: str) -> str:
        """The name of its page, which must not be an exercise's."""
        is_taken = any(one.name == chapter for one in self.exercises)
        return f"{chapter}-lesson" if is_taken else chapter

    def one(self, name: str) -> Exercise:
        own = [exercise for exercise in self.exercises if exercise.name == name]
        first, *others = own or self.select([name])  # its assignment may have the same name
        if others:
            raise GraderError(f"{name!r} holds several exercises. Name one, such as {first.name}.")
        return first

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """The exercises of each chapter and assignment."""
        names = [*(one.chapter for one in self.exercises), *self.settings.assignments]
        return {
            name: tuple(one.name for one in self.select([name])) for name in dict.fromkeys(names)
        }

    @cached_property
    def assignments(self) -> dict[str, tuple[str, ...]]:
        """The exercises of each. Where the settings name none, each chapter is one."""
        groups = self.groups
        return {name: groups[name] for name in self.settings.assignments or groups}

    def shows(self, now: datetime | None = None) -> dict[str, Show]:
        """By exercise, the least that an assignment shows, of those that are open `now`."""
        found: dict[str, Show] = {}
        for name in self.settings.assignments:
            rules = self.settings.rules(name)
            end = rules.end(self.settings.zone)
            if not (now and end and end < now):
                for exercise in self.groups[name]:
                    found[exercise] = min(found.get(exercise, "all"), rules.show, key=SHOWS.index)
        return found

    def _meant_by(self, name: str, *, assignments: bool = True) -> set[str]:
        known = self.settings.assignments if assignments else {}
        name = name if name in known else self.former_names.get(name, name)
        if name in known:
            parts = known[name].exercises
            return {one for part in parts for one in self._meant_by(part, assignments=False)}
        typed = Path(name).name.removesuffix(".py").removesuffix(".ipynb").casefold()
        found = {
            exercise.name
            for exercise in self.exercises
            if typed in (exercise.name.casefold(), exercise.chapter.casefold())
        }
        if not found:
            names = [part for one in self.exercises for part in (one.name, one.chapter)]
            advice = nearest(name, [*names, *known]) or " `grader list` shows them all."
            raise GraderError(f"There is no exercise, chapter or assignment {name!r}.{advice}")
        return found


def seed_for(seed: str, exercise: str, check: str) -> int:
    """A hash, so that no check's inputs tell anything about the course's seed."""
    return int.from_bytes(sha256(f"{seed}/{exercise}/{check}".encode()).digest()[:16], "big")


def root_around(path: Path) -> Path | None:
    """The nearest folder, going up, that holds exercises laid out as a course's are."""
    for folder in (path, *path.parents):
        marks = ("exercises/course.toml", "exercises/*/checks/test_*.py", "solutions/seed.txt")
        if any(any(folder.glob(mark)) for mark in marks):
            return folder
    return None


def course_root(root: Path | None = None) -> Path:
    """By default that of the course around the current folder, or of the built-in one."""
    return (root or root_around(Path.cwd()) or BUNDLED).resolve()


def load_course(root: Path | None = None) -> Course:
    root = course_root(root)
    if not (root / "exercises").is_dir():
        raise GraderError(
            f"{root} is not a course: it has no exercises folder. "
            "Run this inside a course or a handout, or pass --course."
        )
    config = settings.read_settings(root)
    found: dict[str, Exercise] = {}
    for stub in sorted(path for path in root.glob("exercises/*/*.*") if is_stub(root, path)):
        exercise = Exercise(
            root,
            stub.parent.name,
            stub.stem,
            suffix=stub.suffix,
            follow_through=config.follow_through,
            course_packages=config.packages,
        ).with_settings(config.limits)
        if stub.suffix == ".ipynb" and stub.with_suffix(".py").exists():
            continue  # a student's own notebook, beside the stub
        if stub.stem in found:
            raise GraderError(f"{stub} and {found[stub.stem].stub} share a name. Rename one.")
        found[stub.stem] = exercise.with_settings(
            config.exercises.get(stub.stem, settings.Limits())
        )
    for checks in (
        *root.glob("exercises/*/checks/test_*.py"),
        *root.glob("solutions/*/*/test_*.py"),
    ):
        public = checks.parent.name == "checks"
        name = checks.stem.removeprefix("test_") if public else checks.parent.name
        if name not in found or found[name].chapter != checks.parents[1].name:
            stub = root / "exercises" / checks.parents[1].name / f"{name}.py"
            raise GraderError(f"{stub} is missing, though {checks} checks it. Put it back.")
    ordered = dict.fromkeys([*(name for name in config.order if name in found), *found])
    exercises = sorted((found[name] for name in ordered), key=lambda exercise: exercise.chapter)
    course = Course(root, config, tuple(exercises))
    try:
        for name in (*config.order, *config.exercises, *config.assignments):
            course._meant_by(name)
        for name in (name for name in course.former_names if name in found):
            raise GraderError(f"{name} is still an exercise, so no other `was` called that.")
    except GraderError as error:
        raise GraderError(f"{root / settings.FILE} is not valid. {error}") from error
    return course
