"""A made-up class, from a course's own right and wrong answers."""

import contextlib
import random
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.mutate import mutants
from grader.batch.store import Store
from grader.course import answers
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError


def write_class(store: Store, exercises: Sequence[Exercise], students: int) -> Path:
    """Into a claimed store, in place of the class of an earlier demo and of nothing else."""
    folder, last = store.root / "submissions", store.run()
    if not last.demo and (folder.exists() or any(store.results())):
        raise GraderError(f"{store.root} holds work that is not a demo's. Choose another --out.")
    store.remember(replace(last, demo=True, totals={}))
    for result in store.results():
        assert result.student
        store.forget(result.student.id)
        for one in result.exercises:
            (folder / result.student.id / f"{one.name}.py").unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            (folder / result.student.id).rmdir()
    chance = random.Random(0)
    # One slip for each exercise that has no name, for the class page to find.
    slips = {one.name: next(mutants(read_source(one.reference)), None) for one in exercises}
    for number in range(1, students + 1):
        home = folder / f"student{number:03}"
        home.mkdir(parents=True, exist_ok=True)
        skill = chance.uniform(0.1, 0.85)
        for exercise in exercises:
            slip = slips[exercise.name]
            source = _answer(exercise, skill, slip.source if slip else exercise.source, chance)
            (home / f"{exercise.name}.py").write_text(source, "utf-8")
    return folder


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
