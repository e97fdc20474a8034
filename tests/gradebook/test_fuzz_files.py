"""What staff type, and what is stored, is refused or makes sense. Set FUZZ to run longer."""

import json
import math
import shutil
import tempfile
from pathlib import Path

import pytest
import tomlkit
from fuzzing import damaged, fuzz, mutated, pieced
from hypothesis import given
from hypothesis import strategies as st
from records import history, policy
from support import ROOT

from grader.course.settings import FILE, read_settings
from grader.errors import GraderError
from grader.gradebook import bounds, folder
from grader.gradebook.grade import grade
from grader.gradebook.overrides import read_extension, read_overrides
from grader.gradebook.records import Extension
from grader.lms.roster import read_roster

STORED = ROOT / "tests/stored"
typed = pieced(
    *("1", "0", "31", "2027", "9999", "-", "/", ".", ",", ":", " ", "T", "+", "Z", "e", "٣"),
    *("Jan", "pm", "days", "h", "UTC", "CET", "2027-01-20", "9999-12-31", "23:59", "+25:00", "-12:00"),
    most=6,
)  # fmt: skip


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@fuzz
@given(typed)
def test_an_extension_that_is_accepted_never_lowers_a_mark(text):
    try:
        extension = read_extension(text)
        bounds.check_extension(extension, ["threshold"], policy())
    except ValueError:
        return
    late = ("2027-01-18T12:00:00", {"threshold": 20})
    assert 14 <= grade(history(late, rulings=[extension]), policy()).score <= 20


@fuzz
@given(
    damaged(b"student;exercise;check;score;extension;team\nada;threshold;test_a;3,5;2 days;no\n")
)
def test_damaged_overrides(place, content):
    (path := place / "overrides.csv").write_bytes(content)
    try:
        rows = read_overrides(path, {"ada": {"ada"}}, policy())
    except GraderError as error:
        assert "overrides.csv" in str(error)
        return
    for row in rows:
        assert row.student == "ada"
        assert isinstance(row.ruling, Extension) or math.isfinite(row.ruling.points)


WORKSHEET = """Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (submission)
Participant 7,Ada Example,ada@example.edu,Submitted,Team A,,20,"Friday, 15 January 2027, 4:59 PM"
"""


@fuzz
@given(damaged(WORKSHEET.encode()))
def test_damaged_worksheets(place, content):
    (path := place / "sheet.csv").write_bytes(content)
    try:
        people = read_roster(path).people
    except GraderError as error:
        assert "sheet.csv" in str(error)
        return
    assert all(one.keys and all(one.keys.values()) for one in people)
    assert all(one.submitted is None or one.submitted.year >= 1970 for one in people)


SETTINGS = {
    "timezone": "Europe/London",
    "packages": ["pandas>=2"],
    "limits": {"seconds": 1, "load_seconds": 2},
    "exercises": {"a": {"forbid": ["sorted"], "seed": 1, "pinned": {"s": 1}, "packages": ["x"]}},
    "assignments": {"hw": {"exercises": ["a"]}},
    "late": {"percent_per_day": 10, "grace_minutes": 5},
}


@fuzz
@given(mutated(SETTINGS, ["../x", "Europe", "a b", math.nan, math.inf]))
def test_odd_settings(place, settings):
    (place / FILE).parent.mkdir(exist_ok=True)
    (place / FILE).write_text(tomlkit.dumps(_without_nulls(settings)))
    try:
        read = read_settings(place)
    except GraderError as error:
        assert "course.toml" in str(error)
        return
    assert read.limits.seconds is None or 0 < read.limits.seconds <= 3600
    assert read.late is None or (read.zone and 0 <= read.late.percent_per_day <= 100)


def _without_nulls(value):
    """TOML has none."""
    if isinstance(value, dict):
        return {key: _without_nulls(part) for key, part in value.items()}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value or 0


def open_changed(place, sample, name, content):
    """The folder is refused and left as it was, or every grade in it can be worked out."""
    with tempfile.TemporaryDirectory(dir=place) as copy:
        root = shutil.copytree(sample, Path(copy, "results"))
        (root / name).write_bytes(content)
        before = {path: path.read_bytes() for path in root.rglob("[!.]*") if path.is_file()}
        try:
            with folder.claimed(root) as book:
                results = [grade(book.history(one), book.policy()) for one in book.people()]
        except GraderError:
            assert {path: path.read_bytes() for path in before} == before
        else:
            assert all(math.isfinite(result.score) for result in results)


@pytest.mark.slow
@fuzz
@given(st.data())
def test_damaged_folders_of_format_1(place, data):
    sample = STORED / "1"
    files = [sample / "run.json", *sorted(sample.glob("results/*")), *sorted(sample.glob("work/*"))]
    file = data.draw(st.sampled_from(files))
    content = json.dumps(data.draw(mutated(json.loads(file.read_bytes()))))
    open_changed(place, sample, file.relative_to(sample), content.encode())


@pytest.mark.slow
@fuzz
@given(st.data())
def test_damaged_databases(place, data):
    file = STORED / "2" / folder.DATABASE
    content = bytearray(file.read_bytes())
    used = [index for index, byte in enumerate(content) if byte]
    content[data.draw(st.sampled_from(used))] = data.draw(st.sampled_from(b'\0\1\xff"9a'))
    open_changed(place, file.parent, file.name, bytes(content))
