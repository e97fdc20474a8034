"""The command that brings copying to light."""

import json
import shlex
from pathlib import Path

import click

from grader.cli import console
from grader.cli.common import PATH, course_option, exercise_option
from grader.reports.plain import one_line
from grader.text import counted

MAX_LISTED = 50


@click.command()
@click.argument("results", type=PATH)
@exercise_option
@click.option(
    "--earlier",
    type=PATH,
    multiple=True,
    metavar="DIR",
    help="The results folder of an earlier term. May be repeated.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["terminal", "json"], case_sensitive=False),
    default="terminal",
    help="How to report.",
)
@course_option
def similar(
    results: Path, names: tuple[str, ...], earlier: tuple[Path, ...], form: str, root: Path | None
) -> None:
    """List the students whose work is alike enough to deserve a look. No mark changes."""
    from grader.batch.similar import similar as compare
    from grader.similarity.pairs import groups_of

    pairs = compare(results, names, earlier, root)
    if form == "json":
        rows = [
            {
                "students": one.ids,
                "exercise": one.exercise,
                "score": one.score,
                "reasons": one.reasons,
            }
            for one in pairs
        ]
        click.echo(json.dumps({"pairs": rows, "groups": groups_of(pairs)}, indent=1))
        return
    if not pairs:
        console.say("No pair is worth a look. Short and obvious answers are never evidence.")
        return
    for pair in pairs[:MAX_LISTED]:
        console.say(one_line(f"{pair.score:.2f}  {' and '.join(pair.ids)}, in {pair.exercise}"))
        for reason in pair.reasons:
            console.say(f"      {one_line(reason)}")
    if pairs[MAX_LISTED:]:
        console.say(f"And {len(pairs) - MAX_LISTED} more, with --format json.")
    for group in groups_of(pairs)[:MAX_LISTED]:
        console.say(one_line(f"A group of {len(group)}: {', '.join(group)}"))
    options = [word for path in earlier for word in ("--earlier", str(path))]
    command = shlex.join([*console.own_command(), "mark", str(results), *options])
    console.say(
        f"\n{counted(len(pairs), 'pair')} to look at. Likeness is no proof: read the two side by "
        f"side, under Similar work in: {command}"
    )
