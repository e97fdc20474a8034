"""What was handed in is read as the student meant it, or refused with the reason."""

import io
import multiprocessing
import os
import pickle
import stat
import struct
import subprocess
import sys
import time
import zipfile
from datetime import datetime, timezone
from functools import partial

import msgspec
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
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import GraderError
from grader.intake import collect, names, platforms
from grader.intake.download import NOTHING_HANDED_IN, open_download, read_entry
from grader.intake.matching import read_submission
from grader.intake.notebook import from_cells
from grader.intake.roster import with_roster
from grader.intake.text import decode

STUBS = {
    "threshold": '"""Find it."""\n\n\ndef threshold(a, b):\n    raise NotImplementedError\n',
    "bayes_rule": '"""Apply it."""\n\n\ndef posterior(p):\n    raise NotImplementedError\n',
}
RIGHT = "def threshold(a, b):\n    return a / (a + b)\n"
WRONG = "def threshold(a, b):\n    return b / (a + b)\n"
BAYES = "def posterior(p):\n    return p\n"
UUID = "123e4567-e89b-42d3-a456-426614174000"

fuzz = settings(max_examples=100, derandomize=True, deadline=None, database=None)
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, FIFOs and fork")


@pytest.fixture(params=["folder", "zip"])
def save(request, tmp_path):
    if request.param == "zip":
        return partial(write_zip, tmp_path / "work.zip")
    return partial(write_folder, tmp_path / "work")


@pytest.fixture
def read(save):
    return lambda files: read_submission(save(files), STUBS)


def said(submission, exercise=""):
    return " ".join(note.text for note in submission.notes.get(exercise, ()))


def code(submission, name="threshold.py"):
    return submission.files[name].content.decode()


def ids(download):
    return [entry.student.id for entry in download.entries]


# Finding the answer


@pytest.mark.parametrize(
    "name",
    [
        *("Threshold.py", "threshold-1.py", "threshold (2).py", "threshold.py.txt"),
        *("hw/src/threshold.py", f"threshold-{UUID}.py", "threshold.py-1.txt", "THRESHOLD.PY"),
        *("threshold-1.py.txt", "threshold - Copy.py", "threshold (1)-2.py", "threshold.py.py"),
        *("hw1.py", "β.py"),
    ],
)
def test_a_renamed_file_is_matched_with_a_note(read, name):
    submission = read({name: RIGHT})
    importable = [name] * (name in ("hw1.py", "β.py"))
    assert list(submission.files) == [*importable, "threshold.py"]
    assert code(submission) == RIGHT
    assert name in said(submission, "threshold")


def test_a_lone_file_is_a_submission(tmp_path):
    write_folder(tmp_path, {"Bayes Rule.py": BAYES, "hw.ipynb": notebook(RIGHT)})
    assert list(read_submission(tmp_path / "Bayes Rule.py", STUBS).files)[-1] == "bayes_rule.py"
    assert list(read_submission(tmp_path / "hw.ipynb", STUBS).files) == ["threshold.py"]


def test_own_modules_and_data_work_once_staged(read, tmp_path):
    imports = "import helpers\nfrom lib.tools import f\nprint(helpers.x + f, open('a.csv').read())"
    files = {"threshold-1.py": imports, "helpers-1.py": "x = 1", "lib/tools.py": "f = 2"}
    submission = read({f"hw/{k}": v for k, v in (files | {"a-1.csv": "9"}).items()})
    staged = write_folder(tmp_path / "staged", {k: f.content for k, f in submission.files.items()})
    run = subprocess.run(
        [sys.executable, "threshold.py"], cwd=staged, capture_output=True, timeout=20
    )
    assert run.stdout.split() == [b"3", b"9"]
    assert "helpers-1.py was read as helpers.py" in said(submission)


@pytest.mark.parametrize(
    "pair",
    [("threshold.py", "threshold (2).py"), ("a/threshold.py", "b/threshold.py"), ("a.py", "b.py")],
)
def test_two_different_candidates_are_left_to_staff(read, pair):
    submission = read({pair[0]: RIGHT, pair[1]: WRONG, "bayes_rule.py": BAYES})
    assert all(name in submission.undecided["threshold"] for name in pair)
    assert "threshold.py" not in submission.files
    assert code(submission, "bayes_rule.py") == BAYES


@pytest.mark.parametrize("other", [RIGHT.replace("\n", "\r\n"), STUBS["threshold"], "", "plot()"])
def test_copies_stubs_and_namesakes_are_no_rivals(read, other):
    submission = read({"threshold.py": other, "threshold-1.py": RIGHT})
    assert (code(submission), submission.undecided) == (RIGHT, {})
    assert "threshold-1.py" in said(submission, "threshold")


def test_one_notebook_serves_several_exercises_beside_unstarted_files(read):
    files = {"threshold.py": "# Ada\n" + STUBS["threshold"], "bayes_rule.py": STUBS["bayes_rule"]}
    files |= {"blank.ipynb": notebook(*STUBS.values()), "hw1.ipynb": notebook(RIGHT, BAYES)}
    origins = {name: file.origin for name, file in read(files).files.items()}
    assert origins == {"threshold.py": "hw1.ipynb", "bayes_rule.py": "hw1.ipynb"}


def test_the_named_file_wins_over_a_scratch_file_and_says_so(read):
    submission = read({"threshold.py": RIGHT, "scratch.py": WRONG})
    assert code(submission) == RIGHT
    assert said(submission, "threshold") == "threshold.py was marked rather than scratch.py."


def test_a_whole_handout_is_read_without_a_word(read, monkeypatch):
    monkeypatch.setattr(collect, "MAX_FILES", 15)
    files = {
        "exercises/risk/threshold.py": RIGHT,
        "exercises/risk/bayes_rule.py": STUBS["bayes_rule"],
    }
    quiet = ["README.md", "pyproject.toml", "conftest.py", "env/pyvenv.cfg", "test_mine.py"]
    quiet += ["exercises/risk/threshold.html", "exercises/risk/checks/test_threshold.py"]
    clutter = ["__MACOSX", ".ipynb_checkpoints", ".git", ".venv", "env", "tools/statgrade"]
    quiet += [f"{folder}/threshold-{n}.py" for folder in [*clutter, "hints"] for n in range(20)]
    submission = read({f"hw/{k}": v for k, v in (files | dict.fromkeys(quiet, WRONG)).items()})
    assert sorted(submission.files) == ["bayes_rule.py", "threshold.py"]
    assert (code(submission), submission.notes, submission.undecided) == (RIGHT, {}, {})


def test_a_zip_inside_is_opened_and_a_skipped_file_is_named(read):
    inner = zipped({"hw/threshold.py": RIGHT, "__MACOSX/hw/._threshold.py": "x"})
    submission = read({"hw.zip": inner, "report.pdf": "%PDF", "bad.zip": "no"})
    assert submission.files["threshold.py"].origin == "hw.zip/hw/threshold.py"
    assert "report.pdf" in said(submission)
    assert "bad.zip is damaged" in said(submission)


def test_names_that_cannot_be_written_are_left_out(tmp_path):
    awkward = ["x" * 300 + ".py", "a.py/b.py", "nul.py", "what?.py", "bayes_rule.py/c.py"]
    files = {"threshold.py": RIGHT, "a.py": "1", "A.py": "2"} | dict.fromkeys(awkward, "3")
    submission = read_submission(write_zip(tmp_path / "a.zip", files), STUBS)
    assert sorted(submission.files) == ["A.py", "threshold.py"]
    assert len(submission.notes[""]) == len(awkward) + 1


# Text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_source_means_the_same_however_it_was_saved(tmp_path, encoding, end):
    source = f"# -*- coding: {encoding} -*-\nmarké = '“½ – €”'\n".replace("\n", end)
    folder = write_folder(tmp_path, {"threshold.py": source.encode(encoding)})
    content = read_submission(folder, STUBS).files["threshold.py"].content
    assert content.decode() == "# -*- coding: utf-8 -*-\nmarké = '“½ – €”'\n"


@fuzz
@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_valid_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode()).text == text


@fuzz
@given(st.text("éÉüñßçø€“”–… ,\nab", min_size=1))
def test_western_text_is_read_as_cp1252(text):
    assert decode(f"é {text}".encode("cp1252")).text == f"é {text}"


# Notebooks


def test_a_notebook_gives_its_last_definitions_and_names_the_cell(read):
    cells = ["md:# Title", "%matplotlib inline\n!pip install x", WRONG, "1 / 0", "oops(("]
    submission = read({"hw.ipynb": notebook(*cells, f"%%time\n{RIGHT}", BAYES)})
    note = submission.notes["threshold"][-1]
    assert note.text == "threshold is defined more than once; the last one, in cell 6, is marked."
    assert str(note.place) == "hw.ipynb, cell 6, line 2"
    assert "more than once" not in said(submission, "bayes_rule")


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%%bash\nls\nrm x", "\n\n"),
        ("%%time\nx = 1", "\nx = 1"),
        ("%time x = f()", "x = f()"),
        ("if x:\n    !echo it's (\n%load_ext a", "if x:\n    pass\n"),
        ("files = !ls\nnp.sum?", "\n"),
        ("from grader import check_notebook\ncheck_notebook(\n  'a',\n)\ny = 1", "\n\n\n\ny = 1"),
        ("x = (a\n  % b\n  != c)", None),
        ("x = a \\\n% b", None),
        ("s = '''\n%d\n!x\n'''  # why?", None),
    ],
)
def test_magics_go_and_python_stays_on_its_line(cell, python):
    file, notes = from_cells([cell], "live")
    assert (file.content.decode(), notes) == (f"{cell if python is None else python}\n", [])


def test_replacing_the_stub_or_rerunning_a_cell_earns_no_note():
    file, notes = from_cells([STUBS["threshold"], "", RIGHT, RIGHT], "live")
    assert (file.cells, notes) == (((1, 1), (7, 3), (10, 4)), [])


# Work that cannot be read


def with_member(name, attributes=0, method=zipfile.ZIP_STORED):
    info, buffer = zipfile.ZipInfo(name), io.BytesIO()
    info.external_attr = attributes << 16
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(info, RIGHT, method)
    return buffer.getvalue()


def with_field(archive, offset, form, value):
    """The zip with a field of its first directory record changed."""
    data = bytearray(archive)
    struct.pack_into(form, data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


GOOD_ZIP = zipped({"threshold.py": RIGHT})
UNREADABLE = {
    "pdf": ({"answers.pdf": "%PDF"}, "only answers.pdf"),
    "clutter": ({".DS_Store": ""}, "is empty"),
    "corrupt": ({"a.zip": GOOD_ZIP[:-30]}, "a.zip is damaged"),
    "notebook": ({"a.ipynb": "[" * 100_000}, "not a notebook"),
    "encrypted": ({"a.zip": with_field(GOOD_ZIP, 8, "<H", 1)}, "encrypted"),
    "bzip2": ({"a.zip": with_member("a.py", method=zipfile.ZIP_BZIP2)}, "unusual"),
    "dots": ({"a.zip": zipped({"threshold.py": RIGHT, "a/../../x.py": ""})}, "leads outside"),
    "backslash": ({"a.zip": with_member("..\\x.py")}, "leads outside"),
    "absolute": ({"a.zip": with_member("/nowhere/x.py")}, "leads outside"),
    "drive": ({"a.zip": with_member("C:/x.py")}, "leads outside"),
    "link": ({"a.zip": with_member("threshold.py", stat.S_IFLNK)}, "symbolic link"),
    "declared": ({"a.zip": with_field(GOOD_ZIP, 24, "<I", 10**9)}, "limit of 250 MB"),
    "lying": ({"a.zip": with_field(zipped({"a.py": "#" * 3_000_000}), 24, "<I", 9)}, "damaged"),
    "large": ({"threshold.py": "#" * 2_000_001}, "limit of 2 MB"),
    "code": ({f"{n}.py": "#" * 1_900_000 for n in range(3)}, "5 MB of code"),
    "many": ({"a.zip": zipped({f"{n}.md": "" for n in range(2001)})}, "more than 2,000 files"),
    "members": ({"a.zip": b"PK\x01\x02" * 100_001}, "100,000 members"),
    "nested": (
        {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": GOOD_ZIP})})})},
        "3 deep",
    ),
    "deep": ({"a.zip": with_member("a/" * 5000 + "x.py")}, "20 deep"),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_unreadable_work_gets_a_row_that_says_why(save, tmp_path, case):
    files, reason = UNREADABLE[case]
    path = save({f"ada/{k}": v for k, v in files.items()} | {"bo/threshold.py": RIGHT})
    before = set(tmp_path.rglob("*"))
    ada, bo = (read_entry(entry, STUBS) for entry in open_download(path).entries)
    assert ada.files == {}
    assert reason in ada.problem
    assert str(tmp_path) not in ada.problem
    assert code(bo) == RIGHT
    assert set(tmp_path.rglob("*")) == before


def test_an_escaping_path_in_the_download_refuses_only_that_student(tmp_path):
    files = {"ada/../bo/threshold.py": WRONG, "bo/threshold.py": RIGHT, "../x.py": ""}
    download = open_download(write_zip(tmp_path / "class.zip", files))
    ada, bo = (read_entry(entry, STUBS) for entry in download.entries)
    assert ("leads outside" in ada.problem, code(bo), len(download.notes)) == (True, RIGHT, 1)


@posix
def test_links_and_fifos_are_never_opened(tmp_path):
    secret = write_folder(tmp_path / "secret", {"threshold.py": RIGHT})
    work = write_folder(tmp_path / "class" / "ada", {"bayes_rule.py": BAYES})
    (work / "threshold.py").symlink_to(secret / "threshold.py")
    (work / "more").symlink_to(secret)
    (work.parent / "bo").symlink_to(secret)
    os.mkfifo(work / "pipe.py")
    held_open = os.open(work / "pipe.py", os.O_RDWR)  # so that even a wrong read would return
    os.write(held_open, b"#" * 100)
    ada, bo = (read_entry(entry, STUBS) for entry in open_download(work.parent).entries)
    os.close(held_open)
    assert list(ada.files) == ["bayes_rule.py"]
    assert said(ada).count("is a link or a device") == 3
    assert "is a link" in bo.problem


# Downloads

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
    submissions = [read_entry(entry, STUBS) for entry in entries]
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
    assert code(read_entry(download.entries[0], STUBS)) == RIGHT
    assert any("a.csv" in note for note in download.notes)


def test_a_plain_folder_names_students_by_their_entries(tmp_path):
    files = {"ada.zip": GOOD_ZIP, "bo.py": RIGHT, "Bo/threshold.py": RIGHT, "cy.pdf": "%PDF"}
    files |= {"di.x/.git/HEAD": "", "roster.csv": "", "out/week1/index.html": ""}
    (write_folder(tmp_path, files) / "empty").mkdir()
    download = open_download(tmp_path, skip=[tmp_path / "out" / "week1"])
    assert ids(download) == ["Bo", "ada", "bo.py", "cy", "di.x", "empty"]
    assert download.notes == ["Skipped roster.csv: it is not a student's folder, zip or code."]
    assert "is empty" in read_entry(download.entries[-1], STUBS).problem


def test_ids_differ_in_more_than_case(tmp_path):
    files = {f"{name}/threshold.py": RIGHT for name in ("Ada", "ada", "ada~2")}
    assert ids(open_download(write_zip(tmp_path / "a.zip", files))) == ["Ada", "ada~2", "ada~3"]


def test_a_class_of_one_is_not_unwrapped(save):
    assert ids(open_download(save({"ada/threshold.py": RIGHT}))) == ["ada"]


def test_dates_in_plain_names_are_not_canvas_ids(save):
    download = open_download(save({"ada_2027_01_hw.py": RIGHT, "bo_2027_01_hw.py": RIGHT}))
    assert download.platform == "folder"


@pytest.mark.parametrize("build", [blackboard_download, brightspace_download, LAYOUTS[-1][1]])
def test_all_files_come_from_the_latest_attempt(save, build):
    earlier = {"threshold.py": WRONG, "helpers.py": "old", "bayes_rule.py": BAYES}
    ada = Member(1, "Ada", "Example", {"threshold.py": RIGHT, "helpers.py": "new"}, earlier=earlier)
    (entry,) = open_download(save(build([ada]))).entries
    submission = read_entry(entry, STUBS)
    assert {name: code(submission, name) for name in submission.files} == ada.files
    assert entry.student.submitted == ada.submitted
    assert "Of 2 attempts" in said(submission)


def test_attempts_in_an_unknown_order_are_not_guessed(save):
    times = {"5 janv. 2027 0930": RIGHT, "12 janv. 2027 0930": WRONG}
    path = save({f"1-2 - Ada Example - {time}/threshold.py": text for time, text in times.items()})
    download = open_download(path)
    assert "could not be read" in download.notes[0]
    assert list(read_entry(download.entries[0], STUBS).undecided) == ["threshold"]


@pytest.mark.parametrize(
    ("name", "parsed"),
    [
        ("exampleada_LATE_11_22_my_hw.py", ("exampleada", "11", "my_hw.py", "", True)),
        ("example_ada2_late_11_22_a.py", ("example_ada2", "11", "a.py", "", True)),
        ("late_11_22_01_a.py", ("late", "11", "01_a.py", "", False)),
        ("anon_aB3xZ_22_a.py", ("anon", "aB3xZ", "a.py", "", False)),
        ("LATE_anon_aB3xZ_22_a.py", ("anon", "aB3xZ", "a.py", "", True)),
        ("exampleada_LATE_11_link.html", ("exampleada", "11", None, "", True)),
    ],
)
def test_canvas_names(name, parsed):
    assert platforms.parse_canvas(name) == platforms.Parsed(*parsed)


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
    problems = [read_entry(entry, STUBS).problem for entry in download.entries]
    assert sorted(problems) == ["", "", "", "", platforms.NO_FILE]
    assert "emailed" in download.notes[-1]


def test_gradescope_keeps_zeros_and_gives_each_team_member_an_entry(save):
    files = dict(DOWNLOADS["gradescope"](CLASS[:1]))
    metadata = "assignment_1234_export/submission_metadata.yml"
    partner = "  - :name: Bo\n    :sid:\n    :email: bo@example.edu\n  :created_at"
    files[metadata] = files[metadata].replace("  :created_at", partner)
    bo, ada = open_download(save(files)).entries
    assert ada.student.keys == {"email": "user_1@example.edu", "student_number": "0000001"}
    assert ada.student.submitted == datetime(2027, 1, 15, 21, 5, tzinfo=timezone.utc)
    assert code(read_entry(bo, STUBS)) == RIGHT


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


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_readers_share_no_offset_and_parse_the_zip_once(tmp_path, monkeypatch):
    members = [Member(n, "Ada", "Example", {"threshold.py": f"x = {n}"}) for n in range(600)]
    entries = open_download(write_zip(tmp_path / "a.zip", canvas_download(members))).entries
    opened, real = [], zipfile.ZipFile
    monkeypatch.setattr(zipfile, "ZipFile", lambda file: opened.append(file) or real(file))
    here = [read_entry(entry, STUBS) for entry in entries]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        forked = pool.map_async(partial(read_entry, stubs=STUBS), entries).get(30)
    assert [code(submission) for submission in forked] == [f"x = {n}" for n in range(600)]
    assert (forked, len(opened)) == (here, 1)


# Rosters


@pytest.mark.parametrize("platform", DOWNLOADS)
@pytest.mark.parametrize("simple", [True, False])
def test_a_roster_adds_the_absent_and_notes_strangers(tmp_path, platform, simple):
    stranger = Member(9, "Cy", "Stranger", {"threshold.py": RIGHT})
    build = roster if simple else GRADEBOOKS.get(platform, GRADEBOOKS["canvas"])
    (tmp_path / "roster.csv").write_bytes(build(CLASS[1:]))
    path = write_zip(tmp_path / "a.zip", DOWNLOADS[platform]([*CLASS[1:], stranger]))
    download = with_roster(open_download(path), tmp_path / "roster.csv")
    absent = [
        e.student for e in download.entries if read_entry(e, STUBS).problem == NOTHING_HANDED_IN
    ]
    assert len(download.entries) == 4
    assert ["Absent" in student.name for student in absent] == [True]
    assert sum("not on the roster" in note for note in download.notes) == 1
    assert sum("Sample" in entry.student.name for entry in download.entries) == 1


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
def test_the_absent_get_the_id_that_they_would_have_had(tmp_path, platform):
    (tmp_path / "roster.csv").write_bytes(GRADEBOOKS[platform](CLASS[:3]))
    download = open_download(write_zip(tmp_path / "a.zip", DOWNLOADS[platform](CLASS[:1])))
    assert ids(with_roster(download, tmp_path / "roster.csv")) == IDS[platform]


def test_a_roster_settles_blackboard_usernames(tmp_path):
    (tmp_path / "roster.csv").write_bytes(roster(CLASS[:3]))
    download = open_download(write_zip(tmp_path / "a.zip", blackboard_download(CLASS, False)))
    assert "--roster" in download.notes[0]
    assert ids(with_roster(download, tmp_path / "roster.csv")) == IDS["blackboard"]


def test_a_roster_joins_brightspace_names_but_never_namesakes(tmp_path):
    (tmp_path / "roster.csv").write_bytes(GRADEBOOKS["brightspace"](CLASS[:3]))
    download = open_download(write_zip(tmp_path / "a.zip", brightspace_download(CLASS[1:])))
    ada, zoe = with_roster(download, tmp_path / "roster.csv").entries
    assert ada.student.keys == {}
    assert zoe.student.keys == {"student_number": "0000003", "username": "user_3"}


# Fuzzing

PARSERS = [
    *(platforms.parse_canvas, platforms.parse_moodle),
    *(platforms.parse_blackboard, platforms.parse_brightspace),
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
        assert_sound(read_entry(entry, STUBS))


@pytest.mark.parametrize("parse", [*PARSERS, names.proper_name])
def test_parsers_take_linear_time(parse):
    start = time.process_time()
    for piece in PIECES:
        parse("1-2 - " + piece * (30_000 // len(piece)) + "!")
    assert time.process_time() - start < 2


def assert_sound(submission):
    assert not (submission.problem and submission.files)
    assert all(names.is_writable(tuple(key.split("/"))) for key in submission.files)
    assert (
        msgspec.msgpack.decode(msgspec.msgpack.encode(submission), type=type(submission))
        == submission
    )


@fuzz
@given(st.booleans(), st.lists(st.tuples(st.integers(0, 10**4), st.binary(max_size=3)), max_size=4))
def test_mangled_zips_and_notebooks_never_raise(tmp_path_factory, is_zip, edits):
    book = notebook("%time x = 'é'", WRONG, RIGHT).encode()
    data = bytearray(zipped({"a/hw.ipynb": book, "a/b.py": BAYES}) if is_zip else book)
    for at, replacement in edits:
        data[at % len(data) : at % len(data) + 1] = replacement
    path = tmp_path_factory.getbasetemp() / ("mangled.zip" if is_zip else "mangled.ipynb")
    path.write_bytes(data)
    assert_sound(read_submission(path, STUBS))
