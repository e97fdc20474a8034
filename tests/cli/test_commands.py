"""The commands as a user meets them: exit codes, messages, and the student's loop."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support import GRADER, copy_course, grader, mistaken, posix, right, tiny_course, totals, write

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["check", "absent.py"], "Cannot read absent.py"),
        (["check", "-e", "treshold"], "Did you mean 'threshold'?"),
        (["check", "-o", "threshold.py"], "would be overwritten"),
        (["show", "prevalance"], "Did you mean 'prevalence'?"),
        (["hint", "01_targets"], "holds several exercises"),
        (["grade", "absent", "--out", "out"], "absent does not exist"),
        (["grade", "class", "--out", "file/out"], "file"),
        (["grade", "class", "--out", "class"], "a folder of their own"),
        (["grade", "file", "--out", "out", "-e", "threshold"], "is not a zip"),
        (["export", "class", "--feedback", "x.zip"], "holds no results"),
        (["export", "class"], "Say what to export"),
        (["new", "exercise", "Bad Name"], "cannot name a Python file"),
        (["new", "exercise", "random"], "already gives 'random' a meaning"),
        (["new", "exercise", "threshold"], "exists already"),
        (["new", "course", "class"], "already holds files"),
    ],
)
def test_bad_input_gets_one_message(trio, tmp_path, monkeypatch, args, said):
    monkeypatch.chdir(write(tmp_path, {"file": "text", "class/a/threshold.py": ""}))
    run = grader(*args, "--course", trio, code=2)
    [line] = run.stderr.splitlines()
    assert said in line
    assert run.stdout == ""


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("title = ", "is not valid"),
        ("[limits]\nsecond = 1", "unknown field `second`"),
        ("[limits]\nseconds = -1", "limits.seconds"),
        ("format = 2", "upgrade statgrade"),
        ('[assignments.hw]\nexercises = ["treshold"]', "Did you mean 'threshold'?"),
        ('[assignments.hw]\nexercises = ["threshold"]\ndue = "soon"', "without quotes"),
        ("[late]\npercent_per_day = 10", "needs a time zone"),
        ('timezone = "Mars/Olympus"', "no time zone"),
    ],
)
def test_broken_settings_name_their_file(tmp_path, settings, said):
    course = write(copy_course(tmp_path, ["threshold"]), {"exercises/course.toml": settings})
    message = grader("list", "--course", course, code=2).stderr
    assert "course.toml" in message
    assert said in message


def test_a_check_file_that_cannot_be_collected_stops_the_run(tmp_path):
    course = write(
        copy_course(tmp_path, ["threshold"]),
        {"exercises/01_targets/checks/test_threshold.py": "def ("},
    )
    assert "test_threshold.py" in grader("check", "--course", course, code=2).stderr


def test_check_exits_by_the_mark(trio, tmp_path):
    write(
        tmp_path, {"right/threshold.py": right(), "wrong/threshold.py": mistaken("swapped_costs")}
    )
    assert "20 / 20" in grader("check", tmp_path / "right/threshold.py", "--course", trio).stdout
    document = json.loads(
        grader("check", tmp_path / "wrong", "--format", "json", "--course", trio, code=1).stdout
    )
    assert [one["score"] for one in document["exercises"]] == [15, 0, 0]
    assert document["exercises"][0]["checks"][0].keys() >= {
        "name",
        "title",
        "status",
        "score",
        "max_score",
    }


def test_without_confinement_only_ones_own_code_runs(trio, tmp_path):
    write(tmp_path, {"class/a/threshold.py": right()})
    bare = {"GRADER_DISABLE": "landlock,seccomp,user"}
    command = [
        "grade",
        str(tmp_path / "class"),
        "--out",
        str(tmp_path / "out"),
        "--course",
        str(trio),
        "-e",
        "threshold",
    ]
    for refused in (command, ["check", str(tmp_path / "class/a"), "--course", str(trio)]):
        assert "pass --unconfined" in grader(*refused, code=2, env=bare, trusted=False).stderr
    assert not (tmp_path / "out/gradebook.csv").exists()
    grader(*command, "--unconfined", env=bare)
    assert totals(tmp_path / "out") == {"a": 20}
    assert (
        "landlock" not in json.loads((tmp_path / "out/results/a.json").read_bytes())["protections"]
    )
    grader("check", "--course", trio, "-e", "threshold", code=1, env=bare, trusted=False)


def test_list_show_and_hint(tmp_path, monkeypatch):
    course = copy_course(tmp_path)
    monkeypatch.chdir(course / "exercises")
    assert "Next: threshold" in grader("list").stdout
    assert "η = P(Y = 1" in grader("show", "threshold").stdout
    hints = [grader("hint", "threshold").stdout for _ in range(3)]
    assert [text[:11] for text in hints] == ["Hint 1 of 2", "Hint 2 of 2", "You have se"]
    assert all("conditional_costs" in text for text in hints)
    assert "decide" in grader("hint", "threshold", "decide").stdout
    assert "decide" in grader("hint", "threshold", "decid", code=2).output
    write(course, {"exercises/01_targets/threshold.py": mistaken("swapped_costs")})
    assert grader("hint", "threshold").stdout.startswith("Hint 1 of 2 for threshold")
    write(
        course,
        {
            "exercises/01_targets/threshold.py": right(),
            "exercises/01_targets/prevalence.py": mistaken("rates_swapped", name="prevalence"),
        },
    )
    lines = [line.split()[:5] for line in grader("list").stdout.splitlines()]
    assert ["✓", "threshold", "20", "/", "20"] in lines
    assert ["✗", "prevalence", "15", "/", "20"] in lines
    assert ["Next:", "prevalence.", "Write", "it", "in"] in lines


@posix
def test_watch_checks_the_saved_file_again(tmp_path):
    course = copy_course(tmp_path)
    with subprocess.Popen(
        [*GRADER, "check", "--watch"],
        cwd=course,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as watcher:
        try:
            reports = (line.split()[1:] for line in watcher.stdout if line.startswith("Total"))
            assert next(reports) == ["0", "/", "60"]
            for source, score in ((mistaken("swapped_costs"), "15"), (right(), "20")):
                write(course, {"saving": source})
                (course / "saving").replace(course / "exercises/01_targets/threshold.py")
                assert next(reports) == [score, "/", "20"]
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(30) == 130
        finally:
            watcher.kill()


def test_a_second_demo_replaces_the_first_and_nothing_else(trio, tmp_path):
    command = ("demo", "--out", tmp_path, "--course", trio, "-e", "threshold")
    grader(*command, "--students", 12)
    assert len(set(totals(tmp_path).values())) > 2
    write(tmp_path, {"mine.txt": "mine"})
    grader(*command, "--students", 3)
    assert list(totals(tmp_path)) == ["student001", "student002", "student003"]
    assert (tmp_path / "mine.txt").exists()
    write(tmp_path, {"real/submissions/a/threshold.py": "work"})
    assert (
        "not a demo's"
        in grader("demo", "--out", tmp_path / "real", "--course", trio, code=2).stderr
    )


def test_help_needs_no_numpy_sympy_or_pytest():
    code = (
        "import sys, grader.cli; print({'numpy', 'sympy', 'pytest', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_self_check_fails_for_what_has_no_points_but_will_cost_some(tmp_path):
    public = "@pytest.mark.points(0)\ndef test_form(student):\n    assert_options(student.f(1), ['optimisation', 'estimation'])"
    course = tiny_course(
        tmp_path / "course",
        "def test_it(student):\n    assert student.f(1) + student.g()",
        "def f(x):\n    return 'estimation'\ndef g():\n    return 'a'",
        public,
    )
    stub = '"""Why"""\ndef f(x):\n    raise NotImplementedError\ndef g():\n    raise NotImplementedError\n'
    write(
        course,
        {
            "exercises/one/double.py": stub,
            "exercises/course.toml": '[exercises.double]\nforbid = ["max"]',
        },
    )
    grader("release", "--out", handout := tmp_path / "handout", "--course", course)
    for word, body, code, said in [
        ("optimization", "'a'", 1, "Did you mean 'optimisation'?"),
        ("optimisation", "max('a')", 1, "`g` seems to use `max`"),
        ("optimisation", "'a'", 0, "Hidden checks will follow"),
    ]:
        write(
            handout,
            {
                "exercises/one/double.py": f"def f(x):\n    return {word!r}\ndef g():\n    return {body}"
            },
        )
        assert said in " ".join(grader("check", "--course", handout, code=code).stdout.split())
        assert ("✓ double" in grader("list", "--course", handout).stdout) == (code == 0)


def test_a_pipe_gets_greek_whatever_the_code_page():
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert (
        "η"
        in subprocess.run(
            [*GRADER, "show", "threshold"], env=env, capture_output=True
        ).stdout.decode()
    )
