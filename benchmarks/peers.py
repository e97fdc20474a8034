"""The same assignment in statgrade and its peers, with two jobs each. All must give the same marks.

PEERS is a virtual environment made for this alone, with
numpy, sympy, pytest, check50, nbgrader, otter-grader and ipykernel.
"""

import csv
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import assignment
import click
from measure import GRADER, Cost, measured, run, write

JOBS = 2
Work = dict[str, str]
Graded = tuple[dict[str, float], Cost]


def side_by_side(root: Path, work: Work, grade: Callable[[Path], float]) -> Graded:
    folders = [write(root / who, {"work.py": source}) for who, source in work.items()]
    with measured() as cost, ThreadPoolExecutor(JOBS) as pool:
        marks = dict(zip(work, pool.map(grade, folders), strict=True))
    return marks, cost


def with_statgrade(root: Path, work: Work) -> Graded:
    write(root, assignment.course() | {f"class/{who}/work.py": work[who] for who in work})
    with measured() as cost:
        run(GRADER, "grade", "class", "--out", "out", f"--jobs={JOBS}", cwd=root)
    rows = csv.DictReader((root / "out/gradebook.csv").read_text().splitlines())
    return {row["student"]: float(row["total"]) for row in rows}, cost


def with_pytest(root: Path, work: Work) -> Graded:
    checks = enumerate(assignment.plain_checks("work."))
    tests = "".join(f"def test_{number}():\n    {line}\n" for number, line in checks)
    write(root, {"test_work.py": f"import work\n{assignment.reference('right_')}{tests}"})
    options = ["-q", "--tb=line", "-pno:cacheprovider", "--disable-plugin-autoload"]

    def grade(folder: Path) -> float:
        said = run(
            "python", "-m", "pytest", *options, root / "test_work.py", cwd=folder, allow=(0, 1)
        )
        return sum(map(int, re.findall(r"(\d+) passed", said)))

    return side_by_side(root, work, grade)


def with_check50(root: Path, work: Work) -> Graded:
    checks = "".join(
        f'@check50.check()\ndef check_{number}():\n    """{number}"""\n'
        f'    work = check50.py.import_("work.py")\n    try:\n        {line}\n'
        '    except AssertionError:\n        raise check50.Failure("wrong")\n'
        for number, line in enumerate(assignment.plain_checks("work."))
    )
    module = f"import check50, check50.py\n{assignment.reference('right_')}{checks}"
    write(root, {"checks/.cs50.yml": "check50: true\n", "checks/__init__.py": module})

    def grade(folder: Path) -> float:
        said = run("check50", "--dev", root / "checks", "-o", "json", cwd=folder, allow=(0, 1))
        return sum(
            bool(check["passed"]) for check in json.loads(said[said.index("{") :])["results"]
        )

    return side_by_side(root, work, grade)


def with_otter(root: Path, work: Work) -> Graded:
    for number, line in enumerate(assignment.plain_checks("")):
        helpers = assignment.reference("right_")
        test = (
            f"from otter.test_files import test_case\n{helpers}"
            f"OK_FORMAT = False\nname = 'q{number}'\n"
            f"@test_case(points=1, hidden={number > 5})\n"
            f"def test_it({', '.join(assignment.RIGHT)}):\n    {line}\n"
        )
        write(root, {f"tests/q{number}.py": test})
    run("otter", "generate", cwd=root)

    def grade(folder: Path) -> float:
        run("otter", "run", "work.py", "-a", root / "autograder.zip", "-o", folder, cwd=folder)
        tests = json.loads((folder / "results.json").read_bytes())["tests"]
        return float(sum(test.get("score", 0) for test in tests))

    return side_by_side(root, work, grade)


def with_nbgrader(root: Path, work: Work) -> Graded:
    def cell(id: str, source: str, **kind: Any) -> dict[str, Any]:
        flags = {"grade": False, "solution": False, "locked": True, "schema_version": 3, **kind}
        empty: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
        return empty | {"source": source, "metadata": {"nbgrader": {"grade_id": id, **flags}}}

    def notebook(source: str) -> str:
        cells = [cell("work", source, solution=True, locked=False)]
        cells += [cell("right", assignment.reference("right_"))]
        for number, line in enumerate(assignment.plain_checks("")):
            hidden = f"### BEGIN HIDDEN TESTS\n{line}\n### END HIDDEN TESTS"
            cells += [cell(f"q{number}", hidden if number > 5 else line, grade=True, points=1)]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
        return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})

    courses = [root / str(job) for job in range(JOBS)]  # its database takes one writer
    for job, course in enumerate(courses):
        write(course, {"source/a/work.ipynb": notebook(assignment.reference())})
        write(
            course,
            {f"submitted/{who}/a/work.ipynb": notebook(work[who]) for who in [*work][job::JOBS]},
        )
        run("nbgrader", "generate_assignment", "a", cwd=course)
    with measured() as cost, ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda course: run("nbgrader", "autograde", "a", cwd=course), courses))
    marks: dict[str, float] = {}
    for course in courses:
        run("nbgrader", "export", cwd=course)
        rows = csv.DictReader((course / "grades.csv").read_text().splitlines())
        marks |= {row["student_id"]: float(row["score"]) for row in rows}
    return marks, cost


@click.command(help=__doc__)
@click.argument("peers", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--ours", default=200, help="Submissions for statgrade.")
@click.option("--theirs", default=20, help="Submissions for each peer.")
def main(peers: Path, ours: int, theirs: int) -> None:
    os.environ["PATH"] = f"{peers / 'bin'}{os.pathsep}{os.environ['PATH']}"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as statgrade sets for itself; it saves the peers CPU
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    results: dict[str, tuple[dict[str, float], float, float]] = {}
    for grade in (with_statgrade, with_pytest, with_check50, with_nbgrader, with_otter):
        name, count = grade.__name__.removeprefix("with_"), theirs if results else ours
        with tempfile.TemporaryDirectory() as folder:
            marks, cost = grade(Path(folder), assignment.submissions(count))
        results[name] = marks, cost.cpu / count, cost.wall / count
        our_marks, our_cpu, our_wall = results["statgrade"]
        if len(marks) != count or any(our_marks[who] != marks[who] for who in marks):
            sys.exit(f"{name} gives other marks: {marks}")
        wrong = sum(mark < 12 for mark in marks.values()) / count
        print(
            f"{name:<10}{count:>4} submissions, {wrong:.0%} wrong; "
            f"each {cost.cpu / count:.3f} s CPU ({cost.cpu / count / our_cpu:.1f} times), "
            f"{cost.wall / count:.3f} s wall ({cost.wall / count / our_wall:.1f} times)"
        )


if __name__ == "__main__":
    main()
