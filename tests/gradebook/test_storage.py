"""What was stored stays whole: through upgrades, kills, damage, locks and full disks."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from downloads import marks
from support import ROOT, grader, right, totals, write
from term import answer

from grader.gradebook import database, folder
from grader.gradebook.grade import grade
from grader.gradebook.records import Policy

pytestmark = pytest.mark.slow

STORED = ROOT / "tests/stored"
SHEET = (
    "Student,ID,SIS Login ID,Section,Homework 1 (1)\nPoints Possible,,,,20\nA,1,ada,S,\nC,2,cy,S,\n"
)


def contents(root):
    return {
        path: path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def regraded(out):
    with folder.claimed(out) as book:
        return {
            one.student.id: grade(book.history(one), book.state(Policy)) for one in book.people()
        }


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_a_folder_of_every_format_opens_whole(trio, tmp_path, stored):
    out = shutil.copytree(stored, tmp_path / "out")
    write(tmp_path, {"in/bo/threshold.py": right(), "sheet.csv": SHEET})
    grader("export", out, "--gradebook", tmp_path / "sheet.csv")
    assert marks((out / "upload.csv").read_bytes()) == ["11", "18"]
    grader("grade", tmp_path / "in", "--out", out, "--course", trio, "-e", "threshold")
    assert totals(out) == {"ada": 17, "bo": 20, "cy": 18}  # 6 more, by follow-through
    report = (out / "feedback/ada.txt").read_text("utf-8")
    for text in (
        "The two costs look swapped",
        "input()",
        "Half right",
        "extension of 2 days. Agreed",
    ):
        assert text in report
    with folder.claimed(out) as book:
        assert [len(book.decisions(one)) for one in book.people()] == [2, 0, 1]


def test_migration_keeps_every_mark_without_the_overrides_file_or_the_course(tmp_path):
    out = shutil.copytree(STORED / "1", tmp_path / "out")
    (out / "overrides.csv").unlink()
    path = out / "results/ada.json"
    late = {
        "reason": "You have an extension of 2 days. Agreed This was handed in 1 day late.",
        "penalty": 1.1,
    }
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"lateness": late, "score": 9.9}))
    for who, result in regraded(out).items():
        old = json.loads((out / f"results/{who}.json").read_bytes())
        assert (result.score, result.comment, result.problem) == (
            old["score"],
            old["comment"],
            old["problem"],
        )
        checks = [
            (one["status"], one["score"], one["comment"]) for one in old["exercises"][0]["checks"]
        ]
        assert [
            (one.status, one.score, one.comment) for one in result.exercises[0].checks
        ] == checks


def test_a_migrated_penalty_is_shared_among_the_exercises(tmp_path):
    out = shutil.copytree(STORED / "1", tmp_path / "out")
    old = json.loads((out / "results/ada.json").read_bytes())
    old["exercises"].append(old["exercises"][0] | {"name": "other"})
    late = {"lateness": {"reason": "This was handed in late.", "penalty": 2.2}, "score": 19.8}
    (out / "results/ada.json").write_text(json.dumps(old | late))
    with folder.claimed(out) as book:
        history, policy = book.history(book.people()[0]), book.state(Policy)
    assert [grade(history, policy, names).score for names in (None, ["other"])] == [19.8, 9.9]


def test_the_same_work_again_leaves_a_migrated_score_standing(trio, tmp_path):
    out = shutil.copytree(STORED / "1", tmp_path / "out")
    with folder.claimed(out) as book:
        [attempt] = book.attempts(book.people()[0])
        source = book.upload(attempt.upload).files[0].content.decode()
    write(tmp_path, {"in/ada/threshold.py": source, "in/cy/a.pdf": ""})
    said = grader(
        "grade", tmp_path / "in", "--out", out, "--course", trio, "-e", "threshold"
    ).output
    assert (totals(out), "Review" in said) == ({"ada": 17, "cy": 18}, False)


# Ends the process, with no cleaning up, at the nth call that touches the disk.
DYING = """
import os, sys
from pathlib import Path
from grader.gradebook import folder
from grader.gradebook.migrations import format1
left = int(sys.argv[2])
def count(frame, event, function):
    global left
    if event == "c_call" and function.__name__ in ("execute", "executescript", "commit", "replace", "write"):
        left -= not isinstance(function.__self__, str)
        if not left:
            os._exit(9)
sys.setprofile(count)
with folder.claimed(Path(sys.argv[1])):
    pass
"""


def test_a_migration_can_be_killed_at_any_moment(tmp_path):
    whole = regraded(shutil.copytree(STORED / "1", tmp_path / "whole"))
    for moment in range(1, 200):
        out = shutil.copytree(STORED / "1", tmp_path / str(moment))
        code = subprocess.run(
            [sys.executable, "-c", DYING, out, str(moment)], timeout=60
        ).returncode
        assert regraded(out) == whole
        if code == 0:
            break
        assert code == 9
    assert 15 < moment < 199


@pytest.mark.parametrize("where", ["marker", "database", "result"])
def test_a_later_format_is_refused_and_left_alone(term, where):
    shutil.copytree(STORED / ("1" if where == "result" else "2"), term.out)
    if where == "marker":
        term.file("out/run.json", '{"format": 4}')
    elif where == "result":
        term.file("out/results/ada.json", '{"schema": 2}')
    else:
        with closing(sqlite3.connect(term.out / folder.DATABASE)) as connection:
            connection.execute("PRAGMA user_version = 4")
    before = contents(term.out)
    assert "Upgrade statgrade" in term.grade({"ada/one.py": ""}, code=2)
    assert contents(term.out) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"text" * 999,
        lambda data: data[:9000],
        lambda data: data[:4096] + bytes(4096) + data[8192:],
        lambda data: data.replace(b'"labels":', b'"labels"?'),
    ],
    ids=["empty", "text", "cut", "page", "record"],
)
def test_a_damaged_database_gets_one_message(term, damage):
    term.grade({"ada/one.py": answer("one")})
    path = term.out / folder.DATABASE
    path.write_bytes(damage(path.read_bytes()))
    before = contents(term.out)
    assert "gradebook.sqlite is damaged" in term.grade(code=2)
    assert contents(term.out) == before
    path.unlink()
    assert "gradebook.sqlite is missing" in term.grade(code=2)


def test_a_folder_in_use_is_refused(term, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.1)
    term.grade({"ada/one.py": answer("one", 6)})
    with folder.claimed(term.out):
        assert "Another run is using" in term.grade(code=2)
    for lock in ("BEGIN EXCLUSIVE", "BEGIN IMMEDIATE"):
        with closing(sqlite3.connect(term.out / folder.DATABASE)) as other:
            other.execute(lock)
            assert "locked by another program" in term.grade({"ada/one.py": answer("one")}, code=2)
    assert "ada: 6 to 10" in term.grade()


def test_a_full_database_keeps_what_it_held(term, monkeypatch):
    term.grade({"ada/one.py": answer("one", 6)})
    before, connect = contents(term.out), sqlite3.connect

    def full(*args, **kwargs):
        connection = connect(*args, **kwargs)
        connection.execute("PRAGMA max_page_count = 1")  # as many as it has now
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", full)
        said = term.grade({f"s{n}/one.py": answer("one", 10, n) for n in range(50)}, code=2)
    assert "disk is full" in said
    assert contents(term.out) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_leaves_the_views_whole(term):
    term.grade({"ada/one.py": answer("one", 6)})
    before = {name: term.read(name) for name in ("results/ada.json", "gradebook.csv")}
    (term.out / "results/.ada.json.partial").symlink_to("/dev/full")
    assert "ada.json: No space left on device" in term.grade({"ada/one.py": answer("one")}, code=2)
    assert before == {name: term.read(name) for name in before}
    assert "did not finish" in grader("export", term.out, "--feedback", "x.zip", code=2).stderr
    assert "ada: 6 to 10" in term.grade()


@pytest.mark.parametrize("table", ["uploads", "attempts", "decisions"])
def test_what_people_made_can_only_be_added_to(tmp_path, table):
    path = shutil.copy(STORED / "2" / folder.DATABASE, tmp_path)
    with closing(sqlite3.connect(path)) as connection:
        for change in (f"DELETE FROM {table}", f"UPDATE {table} SET rowid = rowid + 99"):
            with pytest.raises(sqlite3.IntegrityError, match="only added to"):
                connection.execute(change)
