"""The arithmetic of marks, and faults that are the course's."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import (
    TRIO,
    copy_course,
    grader,
    mistaken,
    right,
    right_but,
    statuses,
    stub,
    submission,
    tiny_course,
)

from grader.course.course import load_course
from grader.engine import Judge
from grader.reports import ci, report

pytestmark = pytest.mark.slow

DOUBLE = {"double.py": "def f(x):\n    return 2 * x\n"}


def assert_every_format_says(result, score, maximum):
    document = json.loads(ci.as_json(result))
    assert (document["schema"], document["score"], document["max_score"]) == (1, score, maximum)
    for text in (report.text(result), ci.github_log(result, Path())):
        assert any(
            line.split() == ["Total", str(score), "/", str(maximum)] for line in text.split("\n")
        )
    assert f"{score} <small>/ {maximum}</small>" in report.html(result)
    assert ci.github_summary(result).startswith(f"## {score} / {maximum}\n")
    properties = ElementTree.fromstring(ci.junit(result)).find("properties")
    assert [one.get("value") for one in properties] == [str(score), str(maximum)]
    document = json.loads(ci.gradescope(result))
    assert document["score"] == sum(test["score"] for test in document["tests"]) == score
    assert sum(test["max_score"] for test in document["tests"]) == maximum
    assert json.loads(ci.prairielearn(result))["score"] == (score / maximum if maximum else 0)
    document = json.loads(ci.classroom50(result))
    assert (document["score"], document["max-score"]) == (score, maximum)


def test_untouched_stubs_earn_exactly_nothing(judge):
    result = judge.grade(submission({f"{name}.py": stub(name) for name in TRIO}))
    assert_every_format_says(result, 0, 60)
    assert {check.status for one in result.exercises for check in one.checks} == {"missing"}
    assert report.text(result).count("(not started)") == 3
    assert result.standing == "not started"


def test_points_add_up_in_every_format(judge_of, tmp_path):
    checks = "".join(
        f"@pytest.mark.points({n})\ndef test_{n}(student):\n    assert student.f({n}) == {2 * n}\n"
        for n in (0, 1, 2, 7)
    )
    judge = judge_of(tiny_course(tmp_path, checks))
    result = judge.grade(submission({"double.py": "def f(x):\n    return min(2 * x, 4)\n"}))
    assert_every_format_says(result, 3, 10)


def test_a_course_worth_nothing_divides_by_nothing(judge_of, tmp_path):
    checks = "@pytest.mark.points(0)\ndef test_it(student):\n    assert student.f(1) == 2\n"
    assert_every_format_says(
        judge_of(tiny_course(tmp_path, checks)).grade(submission(DOUBLE)), 0, 0
    )


def test_fractions_of_points_add_up_without_noise(judge_of, tmp_path):
    checks = """
    @pytest.mark.points(0.1)
    @pytest.mark.parametrize("x", [1, 2, 3])
    def test_it(student, x):
        assert student.f(x) == 2 * x
    """
    result = judge_of(tiny_course(tmp_path, checks)).grade(submission(DOUBLE))
    assert result.score == result.max_score == 0.3
    assert json.loads(ci.classroom50(result))["score"] == 30


@pytest.mark.parametrize(
    "broken",
    [
        "def test_broken(student):\n    assert student.f(1) == undefined_name",
        "def test_broken(student):\n    assert student.f(1) == 3",
        "def test_broken(student, absent):\n    student.f(1)",
        "@pytest.fixture\ndef data():\n    1 / 0\ndef test_broken(student, data):\n    student.f(1)",
        "def test_broken(student):\n    student.f(1)\n    pytest.skip()",
        "@pytest.mark.skip\ndef test_broken(student):\n    student.f(1)",
        "def test_broken(student):\n    pass",
    ],
)
def test_a_broken_check_is_review_and_keeps_its_points_in_the_maximum(judge_of, tmp_path, broken):
    sound = "def test_sound(student):\n    assert student.f(1) == 2\n"
    result = judge_of(tiny_course(tmp_path, sound + broken)).grade(submission(DOUBLE))
    assert statuses(result.exercises[0]) == {"test_sound": "passed", "test_broken": "review"}
    assert (result.score, result.max_score, result.provisional) == (1, 2, True)
    assert "The reference does not pass this check" in report.staff_html(result)
    assert "provisional" in report.text(result)
    assert json.loads(ci.prairielearn(result))["gradable"] is False


def test_a_check_that_swallows_a_timeout_or_skips_earns_nothing(judge_of, tmp_path):
    checks = """
    def test_swallows(student):
        try:
            student.f(1)
        except BaseException:
            pass
    def test_skips(student):
        if student.f(2) != 4:
            pytest.skip()
    """
    source = "import os\ndef f(x):\n    return os._exit(0) if x == 1 else 0\n"
    assert (
        judge_of(tiny_course(tmp_path, checks)).grade(submission({"double.py": source})).score == 0
    )


def test_no_fixture_carries_over_from_one_student_to_the_next(judge_of, tmp_path):
    checks = """
    @pytest.fixture(scope="session")
    def seen():
        return []
    def test_it(student, seen):
        seen.append(student.f(1))
        assert seen == [2]
    def test_raises(student):
        with pytest.raises(TypeError):
            student.f(None)
    """
    judge = judge_of(tiny_course(tmp_path, checks))
    assert [judge.grade(submission(DOUBLE)).score for _ in range(3)] == [2, 2, 2]


def test_an_exercise_gets_the_same_mark_alone_first_or_last(judge, trio, launcher):
    work = submission(
        {"threshold.py": mistaken("always_half"), "prevalence.py": right("prevalence")}
    )
    course = load_course(trio)
    [alone] = Judge(course, course.select(["threshold"]), launcher).grade(work).exercises
    last = Judge(course, course.exercises[::-1], launcher).grade(work).exercises[-1]
    assert alone == judge.grade(work).exercises[0] == last


def test_the_spawn_path_gives_the_same_result(tmp_path):
    course = copy_course(tmp_path / "course", ["threshold"])
    for other in course.glob("solutions/*/*/mistakes/[!s]*.py"):  # each costs a new interpreter
        other.unlink()
    path = tmp_path / "threshold.py"
    path.write_text(mistaken("swapped_costs") + "\nimport os\nos._exit(0)\n")
    command = ("check", path, "--course", course, "--format", "json")
    forked, spawned = (
        grader(*command, code=1, env={"GRADER_DISABLE": off}).stdout for off in ("", "fork")
    )
    assert forked == spawned
    assert json.loads(forked)["exercises"][0]["mistakes"][0]["id"] == "swapped_costs"


def test_a_students_modules_and_other_exercises_can_be_imported(mark):
    source = right_but("from helpers import threshold\nimport prevalence")
    result = mark(source, helpers=right() + "\ninput()", prevalence=right("prevalence"))
    assert result.score == 20
