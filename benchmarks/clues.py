"""How often a slip is explained, and what that costs, on the built-in course.

RIGHT is a folder with a right answer to each exercise, as NAME.py. SLIPS is a JSON list of
{"exercise", "function", "old", "new"}, where `new` takes the place of `old` in that answer.
"""

import json
import os
import random
import time
from collections import Counter
from pathlib import Path
from typing import TextIO

import click
from measure import GRADER, measured, run, scratch, write

from grader.course.course import load_course
from grader.engine import FINAL, Judge
from grader.reports import report
from grader.resources import BUNDLED
from grader.result import ExerciseResult
from grader.sandbox.launcher import Launcher
from grader.submissions.notebook import from_source

COURSE = load_course(BUNDLED)
PATH = click.Path(exists=True, path_type=Path)
Slip = dict[str, str]


def slipped(right: Path, slip: Slip) -> tuple[str, range]:
    """The wrong answer, and the lines that the slip lies in."""
    source = (right / f"{slip['exercise']}.py").read_text()
    first = source[: source.index(slip["old"])].count("\n") + 1
    return source.replace(slip["old"], slip["new"]), range(
        first, first + slip["new"].count("\n") + 1
    )


def explanation(result: ExerciseResult, slip: Slip, lines: range) -> str:
    asked = COURSE.one(result.name).parameters
    blamed = {one.function for one in result.mistakes} | {one.function for one in result.clues}
    if result.score == result.max_score:
        return "full marks"
    if slip["function"] in asked and blamed - {slip["function"]}:
        return "RIGHT FUNCTION BLAMED"
    if result.mistakes:
        return "named mistake"
    for clue in result.clues:
        if clue.kind == "relation":
            return "relation"
        return "right line" if clue.line in lines else "another line"
    reasons = (one.evidence.advice for one in result.checks if one.evidence)
    return "reasons for a choice" if any(one.startswith("About ") for one in reasons) else "nothing"


@click.group(help=__doc__)
def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@main.command()
@click.argument("right", type=PATH)
@click.argument("slips", type=PATH)
@click.option("--reports", type=click.File("w"), help="Write each slip's feedback to this file.")
def explained(right: Path, slips: Path, reports: TextIO | None) -> None:
    """What each slip is told."""
    counts: Counter[str] = Counter()
    with Launcher() as launcher:
        judge = Judge(COURSE, COURSE.exercises, launcher)
        for exercise in COURSE.select([path.stem for path in right.glob("*.py")]):
            answer = from_source(exercise.name, (right / f"{exercise.name}.py").read_text())
            [result] = judge.grade_each(answer, [exercise], FINAL)
            assert result.is_done and not result.clues and not result.mistakes, exercise.name
        for number, slip in enumerate(json.loads(slips.read_text())):
            source, lines = slipped(right, slip)
            answer, start = from_source(slip["exercise"], source), time.perf_counter()
            [result] = judge.grade_each(answer, [COURSE.one(slip["exercise"])], FINAL)
            seconds, told = time.perf_counter() - start, explanation(result, slip, lines)
            counts[told] += 1
            if reports:
                print(f"#{number} {told} {seconds:.2f} s {slip}", file=reports)
                print(report.text(judge.result(answer, [result])), file=reports)
    for told, count in counts.most_common():
        print(f"{count:4} {told}")


@main.command()
@click.argument("right", type=PATH)
@click.argument("slips", type=PATH)
@click.argument("other", type=PATH)
@click.option("--students", default=40, show_default=True)
@click.option("-e", "names", multiple=True, help="Only this exercise. May be repeated.")
def cost(right: Path, slips: Path, other: Path, students: int, names: tuple[str, ...]) -> None:
    """A class, beside OTHER, a checkout of another release with a `.venv`. Both use its course."""
    names = names or tuple(path.stem for path in right.glob("*.py"))
    every = [slip for slip in json.loads(slips.read_text()) if slip["exercise"] in names]
    for share in (0, 0.6):
        chance = random.Random(0)
        with scratch() as root:
            for number in range(students):
                files = {f"{name}.py": (right / f"{name}.py").read_text() for name in names}
                for slip in chance.sample(every, 2) if number < share * students else ():
                    files[f"{slip['exercise']}.py"] = slipped(right, slip)[0]
                own = {name: f"{source}\nmine = {number}\n" for name, source in files.items()}
                write(root / "in" / f"s{number:04}", own)
            seconds = []
            for index, command in enumerate((str(other / ".venv/bin/grader"), GRADER)):
                with measured() as taken:
                    run(
                        command,
                        "grade",
                        root / "in",
                        f"--out={root / str(index)}",
                        f"--course={other}",
                        *(f"-e{name}" for name in names),
                    )
                seconds.append(taken.wall)
        print(f"{share:.0%} with two slips each: {seconds[1]:.1f} s, beside {seconds[0]:.1f} s")


if __name__ == "__main__":
    main()
