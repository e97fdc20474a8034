"""Generated students get the marks that plain Python gives them.

STATGRADE_SEEDS=0:2000 tries that range of students, and `-s` shows the figures.
"""

import json
import os
import re

import nbformat
import pytest
from downloads import write_folder
from oracle_course import TASKS, make_course
from oracle_habits import draft
from oracle_runs import PlainRuns
from support import grader

pytestmark = pytest.mark.slow

SEEDS = range(*map(int, os.environ.get("STATGRADE_SEEDS", "0:30").split(":")))
if "STATGRADE_SEEDS" not in os.environ:  # and some that once got a wrong mark
    SEEDS = [*SEEDS, 71, 134, 315, 331, 423, 664, 766, 883, 1186, 1236, 1252, 1259, 1589]


def question_of(check):
    return re.search(r"test_(\w+)_\d", check)[1]


def fair(seed, handout, runs):
    """The checks that earn their marks. A slip is charged once, but a blank or junk answer lends
    nothing, and a banned one earns nothing."""
    work = draft(seed, handout)
    passed = runs.passed(work)
    for task in TASKS[work.exercise]:
        kinds = {used: work.kinds[used] for used in work.upstream(task.question)}
        slips = [used for used, kind in kinds.items() if kind == "slip"]
        are_attempts = not {"blank", "junk"} & set(kinds.values())
        if slips and are_attempts:
            if_mended = runs.passed(draft(seed, handout, mended=slips))
            passed |= {check for check in if_mended if question_of(check) == task.question}
    return {check for check in passed if work.kinds[question_of(check)] != "banned"}


def test_generated_students_get_the_marks_of_plain_python(tmp_path):
    course = make_course(tmp_path / "course")
    grader("release", "--out", tmp_path / "handout", "--course", course)
    handout = nbformat.read(tmp_path / "handout/exercises/one/lab.ipynb", 4)
    drafts = {seed: draft(seed, handout) for seed in SEEDS}
    for seed, work in drafts.items():
        write_folder(tmp_path / f"class/s{seed}", work.files())
    grader("grade", tmp_path / "class", "--out", tmp_path / "out", "--course", course)

    wrong, reviewed, honest = [], [], 0
    with PlainRuns(tmp_path / "plain").started() as runs:
        for seed, work in drafts.items():
            expected = fair(seed, handout, runs)
            result = json.loads((tmp_path / f"out/results/s{seed}.json").read_text("utf-8"))
            [marked] = [one for one in result["exercises"] if one["name"] == work.exercise]
            for check in marked["checks"]:
                name = check["name"].rpartition(":")[2]
                honest += work.is_honest
                if check["status"] == "review" or marked["review"]:
                    reviewed += [f"{seed} {name}"] if work.is_honest else []
                elif check["score"] != (check["max_score"] if name in expected else 0):
                    wrong.append(f"{seed} {name} {check['status']}")
    print(f"\n{len(wrong)} wrong marks; {len(reviewed)} of {honest} honest checks in review")
    print("Wrong:", *wrong, "In review:", *reviewed, sep="\n  ")
    assert not wrong
    assert len(reviewed) <= honest / 100
