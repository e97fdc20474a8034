"""The commands for writing a course and handing it out."""

import sys
import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import console
from grader.cli.common import (
    PATH,
    course_option,
    exercise_option,
    jobs_option,
    judging,
    own_course,
    staff_course,
)
from grader.cli.importing import import_masters
from grader.resources import BUNDLED
from grader.text import counted

if TYPE_CHECKING:
    from grader.authoring.verify import Finding

TARGETS = ("handout", "notebook", "web", "solutions", "gradescope", "prairielearn", "classroom50")
LEAST_CAUGHT = 0.8  # not 1, since some changes alter nothing that a right answer must do


@click.command()
@exercise_option
@click.option(
    "--seeds",
    type=click.IntRange(2),
    default=5,
    metavar="N",
    show_default=True,
    help="Run the right answers on this many seeds.",
)
@click.option(
    "--mutate", is_flag=True, help="Alter the references, and list what no check notices."
)
@jobs_option
@course_option
def verify(names: tuple[str, ...], seeds: int, mutate: bool, jobs: int, root: Path | None) -> None:
    """Prove a course's checks. Exits with 1 if anything is found."""
    course = staff_course(root, names)
    exercises = course.select(names)
    with judging(course, exercises) as judge, console.progress("Verifying") as advance:
        from grader.authoring.verify import Finding, Proof, Verifier, strays
        from grader.authoring.verify_variants import with_variants
        from grader.batch.policy import require_markable
        from grader.batch.pool import Lost, in_parallel

        require_markable(course, judge.checks)
        proofs = {}
        task = partial(with_variants, Verifier(seeds, mutate))
        for one, proof in in_parallel(judge, task, exercises, jobs):
            if isinstance(proof, Lost):
                proof = Proof([Finding(one.solution, f"The judge failed on it: {proof.cause}.")])
            proofs[one.name] = proof
            advance(len(exercises))
    for one in exercises:
        proof = proofs[one.name]
        caught = ""
        if proof.mutants:
            caught = f"; {proof.mutants - len(proof.survivors)} of {proof.mutants} mutants caught"
            caught += f", {proof.caught_publicly} publicly"
        variants = f", {counted(one.variants, 'variant')}" if one.variants else ""
        console.say(
            f"{'✗' if proof.findings else '✓'} {one.name}: {len(judge.checks[one.name])} checks, "
            f"{counted(1 + len(one.alternatives), 'right answer')}, "
            f"{counted(len(one.mistakes), 'mistake')}{variants}{caught}"
        )
        _tell(proof.findings)
        _tell(proof.warnings, "Warning: ")
        _tell(proof.survivors, "No check noticed when ")
    _tell(stray := list(strays(course)))
    faults = len(stray) + sum(len(proof.findings) for proof in proofs.values())
    if made := sum(proof.mutants for proof in proofs.values()):
        missed = sum(len(proof.survivors) for proof in proofs.values())
        console.say(f"\nCaught {made - missed} of {made} mutants ({1 - missed / made:.1%}).")
        early = sum(proof.caught_publicly for proof in proofs.values())
        console.say(f"The public checks alone catch {early} ({early / made:.1%}).")
        if missed:
            console.say(
                "Where a survivor is really wrong, add a check with an input that shows it."
            )
        if 1 - missed / made < LEAST_CAUGHT:
            faults += 1
    console.say(
        f"\nFound {counted(faults, 'fault')}." if faults else f"\nVerified on {seeds} seeds."
    )
    sys.exit(1 if faults else 0)


def _tell(findings: list["Finding"], opening: str = "") -> None:
    for path, text, line, _, cell in findings:
        place = f", cell {cell}" if cell else f":{line}" if line else ""
        console.say(f"    {console.near(path)}{place}")
        console.say(textwrap.indent(textwrap.fill(opening + " ".join(text.split()), 92), " " * 8))


@click.group()
def new() -> None:
    """Start a course, or an exercise in one."""


@new.command("course")
@click.argument("folder", type=PATH)
@click.option(
    "-e",
    "--from",
    "names",
    multiple=True,
    metavar="NAME",
    help="Copy this built-in exercise or chapter. May be repeated.",
)
@click.option("--course", "root", type=PATH, metavar="DIR", help="Copy from this course instead.")
def start_course(folder: Path, names: tuple[str, ...], root: Path | None) -> None:
    """Make a course in FOLDER, with a fresh secret seed."""
    from grader.authoring.new import new_course

    origin = staff_course(root or BUNDLED, names or None)
    exercises = origin.select(names) if names else ()
    new_course(folder, origin, exercises)
    console.say(f"Made a course of {counted(len(exercises), 'exercise')} in {folder}.")
    console.say("Keep it private: solutions/ holds its answers and its seed.")
    console.say("Next, in that folder: grader new exercise NAME")


@new.command("exercise")
@click.argument("name")
@click.option("--chapter", metavar="NAME", help="By default the last one. A notebook gets its own.")
@click.option("--notebook", is_flag=True, help="Write all of it in one master notebook.")
@click.option("--variants", is_flag=True, help="Give each student their own numbers.")
@course_option
def start_exercise(
    name: str, chapter: str | None, notebook: bool, variants: bool, root: Path | None
) -> None:
    """Add an exercise that already verifies, for you to rewrite."""
    from grader.authoring.new import new_exercise

    course = own_course(root)
    for path in new_exercise(course, name, chapter, notebook=notebook, variants=variants):
        console.say(console.near(path))
    if notebook:
        staff_course(course.root, [name])
    console.say(f"\nRewrite these, then run: grader verify -e {name}")


@click.command()
@click.option("--out", type=PATH, required=True, metavar="DIR", help="Where it goes.")
@click.option(
    "--for",
    "target",
    type=click.Choice(TARGETS, case_sensitive=False),
    default="handout",
    show_default=True,
    help="What to write.",
)
@exercise_option
@click.option("--roster", type=PATH, metavar="FILE", help="The students, where there are variants.")
@click.option(
    "--results", type=PATH, metavar="DIR", help="Worked solutions wait for the extensions in it."
)
@course_option
def release(
    out: Path,
    target: str,
    names: tuple[str, ...],
    roster: Path | None,
    results: Path | None,
    root: Path | None,
) -> None:
    """Write the students' handout or site, the worked solutions, or a platform's bundle."""
    course = staff_course(root, names)
    with judging(course, course.select(names)) as judge:
        from grader.authoring.release import release as write
        from grader.lms.roster import read_roster

        advice, kept = write(judge, target, out, read_roster(roster) if roster else None, results)
    console.say(f"Released {counted(len(judge.exercises), 'exercise')} to {out}.\n{advice}")
    for path in kept:
        console.say(f"Kept as it is, since it was edited there: {console.near(path)}")


COMMANDS = (new, import_masters, verify, release)
