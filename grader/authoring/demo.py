"""A made-up class, from a course's own right and wrong answers."""

import contextlib
import json
import random
import shutil
from pathlib import Path

import msgspec

from grader.authoring.mutate import mutants
from grader.batch.dealing import by_identity
from grader.batch.views import Views
from grader.course import answers
from grader.course.exercise import Exercise, read_source
from grader.engine import Judge
from grader.errors import GraderError
from grader.gradebook import database, folder
from grader.gradebook.records import Policy
from grader.gradebook.state import LastRun
from grader.submissions.notebook import is_notebook, read_notebook


def clear(root: Path) -> None:
    """Remove the class of an earlier demo, and nothing else."""
    submissions = root / "submissions"
    with folder.claimed(root) as gradebook:
        people = gradebook.people()
        if not gradebook.state(LastRun).demo and (submissions.exists() or people):
            raise GraderError(f"{root} holds work that is not a demo's. Choose another --out.")
        views, exercises = Views(root, {}), gradebook.state(Policy).exercises
        for who in (person.student.id for person in people):
            views.remove(who)
            for name in exercises:
                for suffix in (".py", ".ipynb"):
                    (submissions / who / (name + suffix)).unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                (submissions / who).rmdir()
    with database.created(root / folder.DATABASE) as gradebook:
        gradebook.keep_state(LastRun(demo=True))


def write_class(root: Path, judge: Judge, students: int) -> Path:
    exercises = judge.exercises
    submissions = root / "submissions"
    chance = random.Random(0)
    # One slip for each exercise that has no name, for the class page to find.
    scripts = [one for one in exercises if not one.is_notebook]
    slips = {
        one.name: next(mutants(read_source(one.reference), one.source), None) for one in scripts
    }
    for number in range(1, students + 1):
        home = submissions / f"student{number:03}"
        home.mkdir(parents=True, exist_ok=True)
        skill = chance.uniform(0.1, 0.85)
        varied = [one for one in exercises if one.variants]
        numbers = {one.name: by_identity(judge.course, one, home.name) for one in varied}
        for exercise in judge.as_dealt(numbers).exercises:
            slip = slips.get(exercise.name)
            source = _answer(exercise, skill, slip.source if slip else exercise.source, chance)
            if is_notebook(source):
                source = _with_samples(source, exercise, chance)
            suffix = ".ipynb" if is_notebook(source) else ".py"
            (home / (exercise.name + suffix)).write_text(source, "utf-8")
            for name, path in exercise.reference_files.items():
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, home / name)
    return submissions


def _answer(exercise: Exercise, skill: float, slip: str, chance: random.Random) -> str:
    right = read_source(chance.choice([exercise.reference, *exercise.alternatives]))
    if chance.random() < skill:
        return right
    if exercise.mistakes and chance.random() < 0.8:
        weights = [1 / rank for rank, _ in enumerate(reversed(exercise.mistakes), 1)]
        made = chance.choices(exercise.mistakes[::-1], weights, k=chance.choice([1, 1, 2]))
        return answers.overlay(exercise, *made)
    unreadable, forgetful = right.replace("):\n", ")\n", 1), right.replace("return ", "", 1)
    return chance.choice(
        [slip, slip, slip, exercise.source, exercise.source, forgetful, unreadable]
    )


def _with_samples(source: str, exercise: Exercise, chance: random.Random) -> str:
    """Some answers for a person to mark give way to the course's made-up ones, if it has any."""
    path = exercise.solution / "samples.toml"
    if not path.exists() or source == exercise.source:
        return source
    notebook = read_notebook(source)
    for question, samples in msgspec.toml.decode(
        path.read_bytes(), type=dict[str, list[str]]
    ).items():
        own = [
            cell
            for cell in notebook["cells"]
            if f"question:{question}" in cell["metadata"].get("tags", ())
        ]
        if own and chance.random() < 0.7:
            own[-1]["source"] = chance.choice(samples)
    return json.dumps(notebook)
