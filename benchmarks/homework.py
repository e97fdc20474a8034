"""Data-science homework: a master notebook beside its own tool, and pandas beside pytest."""

import contextlib
import csv
import io
import json
import os
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from measure import GRADER, Cost, measured, run, scratch, watched, write
from their_tools import tool_for

from grader.authoring.mutate import mutants
from grader.course.course import load_course
from grader.course.new_notebooks import UNRUN, notebook_text
from grader.judge.suite import chapter
from grader.judge.suite.model_answer import import_file

JOBS = 2
EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)
Marks = dict[str, float]


@click.group(help=__doc__)
def main() -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MPLBACKEND="Agg")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@main.command()
@click.argument("peers", type=EXISTING)
@click.argument("master", type=EXISTING)
@click.option("--ours", default=100, help="Submissions for statgrade.")
@click.option("--theirs", default=12, help="Submissions for the master's own tool.")
def imported(peers: Path, master: Path, ours: int, theirs: int) -> None:
    """MASTER in both tools. PEERS is an environment with otter, nbgrader and its packages."""
    with scratch() as root:
        tool = tool_for(master, root / "theirs", peers)
        work = _class_of(tool.solved, tool.stub, ours)
        course = root / "course"
        run(GRADER, "new", "course", course)
        run(GRADER, "import", master, "--name", "work", "--course", course)
        settings = course / "exercises/course.toml"
        # Neither tool has follow-through, so their marks are those without it.
        settings.write_text(f"follow_through = false\n{settings.read_text()}")
        write(root, {f"class/{who}/work.ipynb": source for who, source in work.items()})
        with measured() as cost:
            run(*_grading(root))
        marks = _totals(root)
        with measured() as their_cost:
            their_marks = tool.grade(dict(list(work.items())[:theirs]), JOBS)
        own = _running_time(course)
    for who, mark in their_marks.items():
        if abs(marks[who] - mark) > 0.011:
            sys.exit(f"{who} gets {marks[who]} here and {mark} there.")
    print(f"the same marks: {' '.join(f'{mark:.4g}' for mark in their_marks.values())}")
    _compare(cost, ours, their_cost, theirs)
    print(f"the notebook itself takes {own:.2f} s; {cost.cpu / ours - own:.2f} s are added")


def _class_of(solved: str, stub: str, size: int) -> dict[str, str]:
    """The stub, and then in turn a right notebook and one with a slip. No two are the same."""
    slips = [one.source for one in mutants(solved, stub)]
    chance, work = random.Random(0), {"s000": stub}
    for number in range(1, size):
        notebook = json.loads(solved if number % 2 else chance.choice(slips))
        last = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"][-1]
        notebook["cells"].append(
            last
            | {"source": f"mine = {number}", "metadata": {}}
            | ({"id": "mine"} if "id" in last else {})
        )
        work[f"s{number:03}"] = json.dumps(notebook)
    return work


def _running_time(course: Path) -> float:
    """The CPU time of the reference's cells, once its libraries are imported."""
    times, exercise = [], load_course(course).one("work")
    with chapter.inside((course / "exercises/work",)):
        for _ in range(3):
            start = time.process_time()
            with contextlib.redirect_stdout(io.StringIO()):
                import_file(exercise, exercise.reference)
            times.append(time.process_time() - start)
    return min(times)


_ANSWER = """import pandas as pd
from sklearn.linear_model import LinearRegression

def means(table):
    return table.groupby("g").y.{summary}()

def slope(table):
    return LinearRegression().fit(table[["x"]], table.y).{part}
"""
_CHECKS = """import numpy as np, pandas as pd, pytest
from grader import assert_close

def table(rng):
    return pd.DataFrame({"g": rng.choice([*"abc"], 60), "x": rng.random(60), "y": rng.random(60)})

@pytest.mark.parametrize("case", range(3))
@pytest.mark.parametrize("name", ["means", "slope"])
@pytest.mark.practice
def test_answer(student, reference, rng, name, case):
    data = table(rng)
    assert_close(getattr(student, name)(data), getattr(reference, name)(data))
"""


@main.command()
@click.option("--ours", default=200, help="Submissions for statgrade.")
@click.option("--theirs", default=12, help="Submissions for pytest.")
def libraries(ours: int, theirs: int) -> None:
    """Scripts that import pandas and scikit-learn, each function wrong 27% of the time."""
    chance = random.Random(0)

    def pick(right: str, wrong: str) -> str:
        return wrong if chance.random() < 0.27 else right

    stub = "".join(
        f"def {name}(table):\n    raise NotImplementedError\n" for name in ("means", "slope")
    )
    files = {
        "course/exercises/course.toml": 'packages = ["pandas", "scikit-learn"]',
        "course/exercises/one/work.py": f'"""Work"""\n{stub}',
        "course/solutions/seed.txt": "benchmark",
        "course/solutions/one/work/reference.py": _ANSWER.format(summary="mean", part="coef_[0]"),
        "course/solutions/one/work/test_work_hidden.py": _CHECKS,
    }
    for number in range(ours):
        answer = _ANSWER.format(summary=pick("mean", "median"), part=pick("coef_[0]", "intercept_"))
        files[f"class/s{number:03}/work.py"] = f"{answer}\nmine = {number}\n"
    with scratch() as root, scratch() as temporary:
        write(root, files)
        cost, peaks = watched(_grading(root), temporary)
        marks = _totals(root)

        def with_pytest(who: str) -> float:
            said = run(
                *(sys.executable, "-m", "pytest", "-q", "--tb=line", "-pno:cacheprovider"),
                *("--disable-plugin-autoload", "-pgrader.judge.plugin", "solutions"),
                f"--student={root / 'class' / who}",
                cwd=root / "course",
                allow=(0, 1),
            )
            return sum(map(int, re.findall(r"(\d+) passed", said)))

        some = sorted(marks)[:theirs]
        with measured() as their_cost, ThreadPoolExecutor(JOBS) as pool:
            assert list(pool.map(with_pytest, some)) == [marks[who] for who in some]
    _compare(cost, ours, their_cost, theirs)
    print(peaks)


_OPENING = "import time\nend = time.process_time() + 3\nwhile time.process_time() < end:\n    pass"


@main.command()
@click.argument("other", type=EXISTING)
@click.option("--students", default=100, show_default=True)
def opening(other: Path, students: int) -> None:
    """Notebooks whose given first cell takes 3 s. OTHER is another checkout, with a `.venv`."""

    def notebook(answer: str) -> str:
        sources = {"given": _OPENING, "answer": f"def double(x):\n    {answer}"}
        code = {"cell_type": "code", "metadata": {}, **UNRUN}
        return notebook_text([code | {"id": id, "source": one} for id, one in sources.items()])

    check = "def test_double(student):\n    assert student.double(21) == 42"
    files = {
        "course/exercises/one/work.ipynb": notebook("raise NotImplementedError"),
        "course/solutions/seed.txt": "benchmark",
        "course/solutions/one/work/reference.ipynb": notebook("return 2 * x"),
        "course/solutions/one/work/test_work_hidden.py": check,
    }
    for number in range(students):
        factor = 2 if number % 4 else 3 + number
        answer = f"own_{number} = {factor} * x\n    return own_{number}"
        files[f"class/s{number:03}/work.ipynb"] = notebook(answer)
    marks = []
    for name, command in (("This", GRADER), ("The other", str(other / ".venv/bin/grader"))):
        with scratch() as root:
            write(root, files)
            with measured() as cost:
                run(command, *_grading(root)[1:])
            marks.append(_totals(root))
        print(f"{name}: {cost.wall:.1f} s, and {cost.cpu:.1f} s of CPU")
    assert marks[0] == marks[1]


def _grading(root: Path) -> list[str]:
    folders = [f"{root}/class", f"--out={root}/out", f"--course={root}/course"]
    return [GRADER, "grade", *folders, f"--jobs={JOBS}"]


def _totals(root: Path) -> Marks:
    rows = csv.DictReader((root / "out/gradebook.csv").read_text().splitlines())
    return {row["student"]: float(row["total"]) for row in rows}


def _compare(cost: Cost, count: int, other: Cost, other_count: int) -> None:
    cpu, their_cpu = cost.cpu / count, other.cpu / other_count
    by_the_clock = other.wall / other_count / (cost.wall / count)
    print(
        f"statgrade {cpu:.3f} s CPU each, the other {their_cpu:.2f} s: "
        f"{their_cpu / cpu:.1f} times as fast ({by_the_clock:.1f} by the clock)"
    )


if __name__ == "__main__":
    main()
