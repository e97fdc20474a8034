"""Each platform's download gives every student their own work."""

import pickle
import time
import zipfile
from datetime import datetime, timezone
from functools import partial

import pytest
from downloads import (
    DOWNLOADS,
    GRADEBOOKS,
    Member,
    blackboard_download,
    brightspace_download,
    canvas_download,
    moodle_download,
    notebook,
    roster,
    write_folder,
    write_zip,
    zipped,
)
from fuzzing import damaged, fuzz
from hypothesis import given
from hypothesis import strategies as st
from uploads import BAYES, RIGHT, STUBS, WRONG, assert_sound, code, ids, latest

from grader.errors import GraderError
from grader.lms import blackboard, brightspace, canvas, layouts, moodle
from grader.lms.download import open_download, read_entry
from grader.lms.roster import read_roster, with_roster
from grader.result import NOTHING_HANDED_IN
from grader.submissions import names
from grader.submissions.matching import match

GOOD_ZIP = zipped({"threshold.py": RIGHT})
CLASS = [
    Member(1, "Ada", "Example", {"threshold-1.py": RIGHT, "my helper.py": "x = 1"}, late=True),
    Member(2, "Ada", "Example", {"hw.zip": zipped({"threshold.py": WRONG})}),
    Member(3, "Zoë", "O'Sample", {"hw.ipynb": notebook(RIGHT)}),
    Member(4, "Bo", "Absent"),
]
IDS = {
    "folder": ["user_1", "user_2", "user_3"],
    "canvas": ["exampleada_40001", "exampleada_40002", "osamplezoë_40003"],
    "moodle": ["ada_example_7001", "ada_example_7002", "zoë_o_sample_7003"],
    "blackboard": ["user_1", "user_2", "user_3"],
    "brightspace": ["ada_example_5001", "ada_example_5002", "zoë_o_sample_5003"],
    "gradescope": [f"user_{n}@example.edu" for n in (1, 2, 3)],
}
LAYOUTS = [
    *DOWNLOADS.items(),
    ("moodle", partial(moodle_download, separator="_/")),
    ("moodle", partial(moodle_download, separator="_")),
    ("brightspace", partial(brightspace_download, separator=" - ")),
]


@pytest.mark.parametrize(("platform", "build"), LAYOUTS)
def test_each_download_is_recognised_and_namesakes_stay_apart(save, platform, build):
    download = open_download(save(build(CLASS)))
    assert (download.platform, ids(download)) == (platform, IDS[platform])
    entries = pickle.loads(pickle.dumps(download.entries))
    submissions = [latest(entry) for entry in entries]
    assert [code(s).strip() for s in submissions] == [RIGHT.strip(), WRONG.strip(), RIGHT.strip()]
    assert "my helper.py" in submissions[0].files
    assert [entry.student.late for entry in entries] == [platform == "canvas", False, False]


@pytest.mark.parametrize(("platform", "build"), DOWNLOADS.items())
def test_a_wrapping_folder_in_a_zip_changes_nothing(tmp_path, platform, build):
    files = {f"week 1/{name}": content for name, content in build(CLASS).items()}
    download = open_download(
        write_zip(tmp_path / "a.zip", files | {"__MACOSX/._a": "", "a.csv": ""})
    )
    assert ids(download) == IDS[platform]
    assert code(latest(download.entries[0])) == RIGHT
    assert any("a.csv" in note for note in download.notes)


def test_a_plain_folder_names_students_by_their_entries(tmp_path):
    files = {"ada.zip": GOOD_ZIP, "bo.py": RIGHT, "Bo/threshold.py": RIGHT, "cy.pdf": "%PDF"}
    files |= {"di.x/.git/HEAD": "", "roster.csv": "", "out/week1/index.html": ""}
    (write_folder(tmp_path, files) / "empty").mkdir()
    download = open_download(tmp_path, skip=[tmp_path / "out" / "week1"])
    assert ids(download) == ["Bo", "ada", "bo.py", "cy", "di.x", "empty"]
    assert download.notes == ["Skipped roster.csv: it is not a student's folder, zip or code."]
    assert "is empty" in latest(download.entries[-1]).problem


def test_ids_differ_in_more_than_case(tmp_path):
    files = {f"{name}/threshold.py": RIGHT for name in ("Ada", "ada", "ada~2")}
    assert ids(open_download(write_zip(tmp_path / "a.zip", files))) == ["Ada", "ada~2", "ada~3"]


def test_a_class_of_one_is_not_unwrapped(save):
    assert ids(open_download(save({"ada/threshold.py": RIGHT}))) == ["ada"]


def test_dates_in_plain_names_are_not_canvas_ids(save):
    download = open_download(save({"ada_2027_01_hw.py": RIGHT, "bo_2027_01_hw.py": RIGHT}))
    assert download.platform == "folder"


@pytest.mark.parametrize("build", [blackboard_download, brightspace_download, LAYOUTS[-1][1]])
def test_each_attempt_has_its_own_files_and_time(save, build):
    earlier = {"threshold.py": WRONG, "helpers.py": "old", "bayes_rule.py": BAYES}
    ada = Member(1, "Ada", "Example", {"threshold.py": RIGHT, "helpers.py": "new"}, earlier=earlier)
    (entry,) = open_download(save(build([ada]))).entries
    read = [(time, match(upload, STUBS)) for time, upload in read_entry(entry)]
    assert [
        (time, {name: code(work, name) for name in work.files}) for time, work in read
    ] == ada.attempts


@pytest.mark.parametrize("dash", [" - ", "- "])
@pytest.mark.parametrize("order", [1, -1])
def test_brightspace_files_of_one_sitting_belong_together(save, dash, order):
    files = [("threshold.py", "import helpers"), ("helpers.py", "x = 1")][::order]
    stem = f"5001-81234{dash}Ada Sample-Example{dash}Jan 15, 2027"
    path = save({f"{stem} 90{2 * n} PM - {name}": text for n, (name, text) in enumerate(files)})
    (entry,) = open_download(path).entries
    assert (entry.student.name, entry.student.submitted) == (
        "Ada Sample-Example",
        datetime(2027, 1, 15, 21, 2),
    )
    works = [match(upload, STUBS) for _, upload in read_entry(entry)][::order]
    assert [sorted(work.files) for work in works] == [
        ["helpers.py", "threshold.py"],
        ["helpers.py"],
    ]


@pytest.mark.parametrize(
    ("names", "known", "user"),
    [
        (["group_2_40003_900101_x.py"], [], "40003"),
        (["team_10_11_LATE_40003_900101_x.py"], [], "40003"),
        (["group_2027_1_40003_900101_x.py", "bo_40004_900102_x.py"], [], "40003"),
        (["ada_40003_900101_20270115_x.py"], [], "40003"),
        (["ada_1003_9001_20270115_x.py", "bo_1004_9002_x.py"], [], "1003"),
        (["ada_1003_9001_20270115_x.py"], ["1003"], "1003"),
        (["group_55555_40003_900101_x.py"], ["40003"], "40003"),
    ],
)
def test_numbers_beside_canvass_own_are_no_user_id(save, names, known, user):
    download = open_download(save(dict.fromkeys(names, RIGHT)), known=known)
    [student] = [one.student for one in download.entries if one.student.return_as == names[0]]
    assert student.keys == {"canvas_id": user}


def test_attempts_in_an_unknown_order_are_not_guessed(save):
    times = {"5 janv. 2027 0930": RIGHT, "12 janv. 2027 0930": WRONG}
    path = save({f"1-2 - Ada Example - {time}/threshold.py": text for time, text in times.items()})
    download = open_download(path)
    assert "could not be read" in download.notes[0]
    assert list(latest(download.entries[0]).undecided) == ["threshold"]


@pytest.mark.parametrize(
    ("name", "parsed"),
    [
        ("exampleada_LATE_11_22_my_hw.py", ("exampleada", "11", "my_hw.py", "22", True)),
        ("example_ada2_late_11_22_a.py", ("example_ada2", "11", "a.py", "22", True)),
        ("late_11_22_01_a.py", ("late", "11", "01_a.py", "22", False)),
        ("anon_aB3xZ_22_a.py", ("anon", "aB3xZ", "a.py", "22", False)),
        ("LATE_anon_aB3xZ_22_a.py", ("anon", "aB3xZ", "a.py", "22", True)),
        ("exampleada_LATE_11_link.html", ("exampleada", "11", None, "", True)),
    ],
)
def test_canvas_names(name, parsed):
    assert canvas.readings(name)[0] == layouts.Parsed(*parsed)


@pytest.mark.parametrize(
    ("build", "name"),
    [
        (canvas_download, "absentbo_40004_text.html"),
        (moodle_download, "Bo Absent_7004_assignsubmission_onlinetext/onlinetext.html"),
        (blackboard_download, "Homework_1_user_4_attempt_2027-01-15-10-00-00.txt"),
    ],
)
def test_nobody_is_dropped_from_a_download(save, build, name):
    download = open_download(save(build(CLASS) | {name: "See my link", "emailed.py": RIGHT}))
    problems = [latest(entry).problem for entry in download.entries]
    assert sorted(problems) == ["", "", "", "", layouts.NO_FILE]
    assert "emailed" in download.notes[-1]


def test_gradescope_keeps_zeros_and_gives_each_team_member_an_entry(save):
    files = dict(DOWNLOADS["gradescope"](CLASS[:1]))
    metadata = "assignment_1234_export/submission_metadata.yml"
    partner = "  - :name: Bo\n    :sid:\n    :email: bo@example.edu\n  :created_at"
    files[metadata] = files[metadata].replace("  :created_at", partner)
    bo, ada = open_download(save(files)).entries
    assert ada.student.keys == {"email": "user_1@example.edu", "student_number": "0000001"}
    assert ada.student.submitted == datetime(2027, 1, 15, 21, 5, tzinfo=timezone.utc)
    assert code(latest(bo)) == RIGHT


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("none", "does not exist"),
        ("bad.zip", "Download it again"),
        ("a", "no submissions"),
        ("b", "Export"),
    ],
)
def test_a_bad_download_names_the_remedy(tmp_path, name, remedy):
    write_folder(tmp_path, {"bad.zip": "x", "a/README.md": "", "b/submission_metadata.yml": "["})
    with pytest.raises(GraderError, match=remedy):
        open_download(tmp_path / name)


def test_a_zip_is_parsed_once_for_all_its_students(tmp_path, monkeypatch):
    members = [Member(n, "Ada", "Example", {"threshold.py": f"x = {n}"}) for n in range(200)]
    entries = open_download(write_zip(tmp_path / "a.zip", canvas_download(members))).entries
    opened, real = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or real(file))
    assert [code(latest(entry)) for entry in entries] == [f"x = {n}" for n in range(200)]
    assert len(opened) == 1


# Rosters


@pytest.mark.parametrize("platform", DOWNLOADS)
@pytest.mark.parametrize("simple", [True, False])
def test_a_roster_adds_the_absent_and_notes_strangers(tmp_path, platform, simple):
    stranger = Member(9, "Cy", "Stranger", {"threshold.py": RIGHT})
    build = roster if simple else GRADEBOOKS.get(platform, GRADEBOOKS["canvas"])
    (tmp_path / "roster.csv").write_bytes(build(CLASS[1:]))
    path = write_zip(tmp_path / "a.zip", DOWNLOADS[platform]([*CLASS[1:], stranger]))
    download = with_roster(open_download(path), read_roster(tmp_path / "roster.csv"))
    absent = [e.student for e in download.entries if latest(e).problem == NOTHING_HANDED_IN]
    assert len(download.entries) == 4
    assert ["Absent" in student.name for student in absent] == [True]
    assert sum("not on the roster" in note for note in download.notes) == 1
    assert sum("Sample" in entry.student.name for entry in download.entries) == 1


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
def test_the_absent_get_the_id_that_they_would_have_had(tmp_path, platform):
    (tmp_path / "roster.csv").write_bytes(GRADEBOOKS[platform](CLASS[:3]))
    download = open_download(write_zip(tmp_path / "a.zip", DOWNLOADS[platform](CLASS[:1])))
    assert ids(with_roster(download, read_roster(tmp_path / "roster.csv"))) == IDS[platform]


def test_a_roster_settles_blackboard_usernames(tmp_path):
    (tmp_path / "roster.csv").write_bytes(roster(CLASS[:3]))
    download = open_download(write_zip(tmp_path / "a.zip", blackboard_download(CLASS, False)))
    assert "--roster" in download.notes[0]
    assert ids(with_roster(download, read_roster(tmp_path / "roster.csv"))) == IDS["blackboard"]


def test_a_roster_joins_brightspace_names_but_never_namesakes(tmp_path):
    (tmp_path / "roster.csv").write_bytes(GRADEBOOKS["brightspace"](CLASS[:3]))
    download = open_download(write_zip(tmp_path / "a.zip", brightspace_download(CLASS[1:])))
    ada, zoe = with_roster(download, read_roster(tmp_path / "roster.csv")).entries
    assert ada.student.keys == {}
    assert zoe.student.keys == {"student_number": "0000003", "username": "user_3"}


# Fuzzing

PARSERS = [
    *(canvas.readings, moodle.parse_name),
    *(blackboard.parse_name, brightspace.parse_name),
]
PIECES = ["_", "1", "-1", " - ", "1-2 - ", "LATE", "anon", "_assignsubmission_", "file", "a", "."]
PIECES += [".py", " (1)", "_attempt_2027-01-15-10-00-00", "Jan 5, 2027 905 PM", "/", "٣", "\n", " "]


@fuzz
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), max_size=4))
def test_any_names_give_unique_ids_and_readable_entries(tmp_path_factory, stems):
    files = dict.fromkeys([f"{stem}.py" for stem in [*stems, "a_1_2_b"]], RIGHT)
    path = write_zip(tmp_path_factory.mktemp("names") / "a.zip", files)
    download = open_download(path)
    assert len({id_.casefold() for id_ in ids(download)}) == len(download.entries) > 0
    for entry in download.entries:
        assert_sound(latest(entry))


@pytest.mark.parametrize("parse", [*PARSERS, names.proper_name])
def test_parsers_take_linear_time(parse):
    start = time.process_time()
    for piece in PIECES:
        parse("1-2 - " + piece * (30_000 // len(piece)) + "!")
    assert time.process_time() - start < 2


MEMBER = Member(1, "Ada", "Example", {"threshold.py": "x = 1"})
NAMES = [name for build in DOWNLOADS.values() for name in build([MEMBER])]
odd_names = (
    st.sampled_from(NAMES)
    .flatmap(lambda name: damaged(name.encode()))
    .map(lambda data: data.decode(errors="replace"))
)


@fuzz
@given(st.lists(odd_names | st.text(min_size=1, max_size=30), min_size=1, max_size=4, unique=True))
def test_odd_names_in_a_download(tmp_path, listed):
    for name in listed:
        names.proper_name(name)
    kept = {name.replace("\0", "") or "x": "x = 1" for name in listed}
    try:
        download = open_download(write_zip(tmp_path / "download.zip", kept))
    except GraderError:
        return
    stems = [entry.student.id for entry in download.entries]
    assert len({stem.casefold() for stem in stems}) == len(stems)
    assert all(stem and "/" not in stem and not stem.startswith(".") for stem in stems)
    for entry in download.entries:
        files = latest(entry, {"threshold": "def f(): ..."}).files
        assert all((tmp_path / name).resolve().is_relative_to(tmp_path) for name in files)
