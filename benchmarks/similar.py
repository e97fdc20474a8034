"""Disguised copies planted among real programs: how many are found, beside copydetect and Dolos.

DATA is the unpacked data.zip of githubhuyang/refactory. The peers are run if they are named.
"""

import ast
import io
import json
import keyword
import random
import re
import sys
import tokenize
from itertools import combinations
from pathlib import Path

import click
from disguises import disguise
from measure import GRADER, measured, run, scratch, write

Ranking = list[tuple[float, str, str]]
SHORTEST = 10  # lines of code of a program that is worth copying
ALIKE = 0.6  # the share of runs of tokens in common, from which two programs are one answer
DOLOS = """
import { readdirSync } from "node:fs";
import { Dolos } from "@dodona/dolos-lib";
const folder = process.argv[1];
const paths = readdirSync(folder).map((name) => `${folder}/${name}/task.py`);
const report = await new Dolos({ language: "python" }).analyzePaths(paths);
const name = (file) => file.path.split("/").at(-2);
const row = (pair) => [pair.similarity, name(pair.leftFile), name(pair.rightFile)];
console.log(JSON.stringify(report.allPairs().map(row)));
"""


def runs_of_tokens(source: str) -> set[tuple[str, ...]]:
    """With every name blanked. This chooses the programs to copy, and owes nothing to any tool."""
    tokens = tokenize.generate_tokens(io.StringIO(ast.unparse(ast.parse(source))).readline)
    words = [
        "x" if one.type == tokenize.NAME and not keyword.iskeyword(one.string) else one.string
        for one in tokens
        if one.string.strip()
    ]
    return set(zip(*(words[start:] for start in range(5)), strict=False))


def worth_copying(programs: dict[str, str], reference: str, any_long_one: bool) -> list[str]:
    """Those that are neither short, nor the reference, nor what three others wrote too."""
    runs = {name: runs_of_tokens(source) for name, source in programs.items()}

    def alike(one: set[tuple[str, ...]], other: set[tuple[str, ...]]) -> bool:
        return len(one & other) >= ALIKE * len(one | other)

    chosen = []
    for name, source in programs.items():
        lines = len(ast.unparse(ast.parse(re.sub(r'(?s)""".*?"""', "0", source))).splitlines())
        is_common = sum(alike(runs[name], other) for other in runs.values()) > 3
        is_obvious = is_common or alike(runs[name], runs_of_tokens(reference))
        if lines >= SHORTEST and (any_long_one or not is_obvious):
            chosen.append(name)
    return chosen


def ours(root: Path, reference: str) -> tuple[Ranking, float]:
    names = [node.name for node in ast.parse(reference).body if isinstance(node, ast.FunctionDef)]
    stub = "".join(f"def {name}(*args):\n    raise NotImplementedError\n" for name in names)
    course = {
        "exercises/one/task.py": f'"""A task"""\n{stub}',
        "solutions/seed.txt": "seed",
        "solutions/one/task/reference.py": reference,
        "solutions/one/task/test_task.py": f"def test_it(student):\n    student.{names[0]}",
    }
    write(root / "course", course)
    run(GRADER, "grade", root / "in", "--out", root / "out", "--course", root / "course")
    with measured() as cost:
        pairs = json.loads(run(GRADER, "similar", root / "out", "--format", "json"))["pairs"]
    return [(pair["score"], *pair["students"]) for pair in pairs], cost.wall


def by_copydetect(root: Path) -> Ranking:
    from copydetect import CodeFingerprint, compare_files  # type: ignore[import-not-found]

    prints = {one.parent.name: CodeFingerprint(str(one), 25, 1) for one in root.glob("in/*/*.py")}
    return [(min(compare_files(prints[a], prints[b])[1]), a, b) for a, b in combinations(prints, 2)]


def by_dolos(root: Path, folder: Path) -> Ranking:
    text = run("node", "--input-type=module", "-e", DOLOS, root / "in", cwd=folder)
    return [(score, a, b) for score, a, b in json.loads(text)]


def found(ranking: Ranking, planted: set[frozenset[str]], shown: int) -> int:
    """A tie goes in favour of a planted pair."""
    best = sorted(ranking, key=lambda row: (-row[0], frozenset(row[1:]) not in planted))[:shown]
    return sum(frozenset(row[1:]) in planted for row in best)


def large_class(data: Path, size: int, chance: random.Random) -> None:
    task = data / "question_2/code"
    real = [path.read_text() for path in sorted(task.glob("[cw]*/*.py"))]
    with scratch() as root:
        work = {f"s{n}/task.py": disguise(chance.choice(real), chance, 3) for n in range(size)}
        write(root / "in", work)
        _, seconds = ours(root, next(task.glob("reference/*.py")).read_text())
        click.echo(f"{size} students: {seconds:.1f} s")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--copydetect", type=click.Path(path_type=Path), help="A folder that has it.")
@click.option("--dolos", type=click.Path(path_type=Path), help="One with @dodona/dolos-lib.")
@click.option("--any-long-one", is_flag=True, help="Copy obvious programs too.")
@click.option("--size", multiple=True, type=int, help="Only time a class of this size.")
@click.option("--seed", default=0)
def main(
    data: Path,
    copydetect: Path | None,
    dolos: Path | None,
    any_long_one: bool,
    size: tuple[int, ...],
    seed: int,
) -> None:
    chance = random.Random(seed)
    for students in size:
        large_class(data, students, chance)
    sys.path += [str(copydetect)] if copydetect else []
    totals: dict[str, int] = {}
    for task in [] if size else sorted(data.glob("question_*/code")):
        texts = dict.fromkeys(path.read_text() for path in sorted(task.glob("correct/*.py")))
        programs = {f"s{n}": text for n, text in enumerate(texts)}
        reference = next(task.glob("reference/*.py")).read_text()
        options = worth_copying(programs, reference, any_long_one)
        sources = chance.sample(options, min(20, len(options)))
        for name in sources:
            programs[f"copy_of_{name}"] = disguise(programs[name], chance, chance.randint(2, 6))
        planted = {frozenset((name, f"copy_of_{name}")) for name in sources}
        with scratch() as root:
            write(root / "in", {f"{name}/task.py": text for name, text in programs.items()})
            rankings = {"statgrade": ours(root, reference)[0]}
            rankings |= {"copydetect": by_copydetect(root)} if copydetect else {}
            rankings |= {"Dolos": by_dolos(root, dolos)} if dolos else {}
        shown = len(rankings["statgrade"])
        row = {"programs": len(programs), "planted": len(planted), "pairs shown": shown}
        row |= {name: found(ranking, planted, shown) for name, ranking in rankings.items()}
        click.echo(f"{task.parent.name}: {row}")
        totals = {name: totals.get(name, 0) + count for name, count in row.items()}
    if totals:
        click.echo(f"In all: {totals}")


if __name__ == "__main__":
    main()
