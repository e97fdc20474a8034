"""What was handed in is read as the student meant it, or refused with the reason."""

import io
import os
import stat
import struct
import subprocess
import sys
import zipfile

import pytest
from downloads import (
    notebook,
    write_folder,
    write_zip,
    zipped,
)
from fuzzing import fuzz
from hypothesis import given
from hypothesis import strategies as st
from support import posix
from uploads import BAYES, RIGHT, STUBS, UUID, WRONG, assert_sound, code, latest, said

from grader.lms.download import open_download
from grader.submissions import collect
from grader.submissions.matching import read_submission
from grader.submissions.notebook import from_cells
from grader.text import decode


@pytest.fixture
def read(save):
    return lambda files: read_submission(save(files), STUBS)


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
    importable = [name] * (name in ("hw1.py", "β.py", "hw/src/threshold.py"))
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
        [sys.executable, "threshold.py"], cwd=staged / "hw", capture_output=True, timeout=20
    )
    assert run.stdout.split() == [b"3", b"9"]
    assert "helpers-1.py was read as hw/helpers.py" in said(submission)


@pytest.mark.parametrize(
    "pair",
    [("threshold.py", "threshold (2).py"), ("a/threshold.py", "b/threshold.py"), ("a.py", "b.py")],
)
def test_two_different_candidates_are_left_to_staff(read, pair):
    submission = read({pair[0]: RIGHT, pair[1]: WRONG, "bayes_rule.py": BAYES})
    assert all(name in submission.undecided["threshold"] for name in pair)
    assert "threshold.py" not in submission.files
    assert code(submission, "bayes_rule.py") == BAYES


@pytest.mark.parametrize(
    "other", [RIGHT.replace("\n", "\r\n"), STUBS.sources["threshold"], "", "plot()"]
)
def test_copies_stubs_and_namesakes_are_no_rivals(read, other):
    submission = read({"threshold.py": other, "threshold-1.py": RIGHT})
    assert (code(submission), submission.undecided) == (RIGHT, {})
    is_copy = other.split() == RIGHT.split()
    assert ("threshold-1.py" in said(submission, "threshold")) != is_copy


def test_one_notebook_serves_several_exercises_beside_unstarted_files(read):
    files = {
        "threshold.py": "# Ada\n" + STUBS.sources["threshold"],
        "bayes_rule.py": STUBS.sources["bayes_rule"],
    }
    files |= {"blank.ipynb": notebook(*STUBS.sources.values()), "hw1.ipynb": notebook(RIGHT, BAYES)}
    origins = {name: file.origin for name, file in read(files).files.items()}
    assert origins == {"threshold.py": "hw1.ipynb", "bayes_rule.py": "hw1.ipynb"}


def test_the_named_file_has_a_better_claim_than_a_scratch_file(read):
    submission = read({"threshold.py": RIGHT, "scratch.py": WRONG})
    assert code(submission) == RIGHT
    assert [file.origin for file in submission.rivals["threshold"]] == ["scratch.py"]


def test_a_whole_handout_is_read_without_a_word(read, monkeypatch):
    monkeypatch.setattr(collect, "MAX_FILES", 15)
    files = {
        "exercises/risk/threshold.py": RIGHT,
        "exercises/risk/bayes_rule.py": STUBS.sources["bayes_rule"],
    }
    files |= dict.fromkeys(["conftest.py", "test_mine.py"], "def test_mine():\n    assert True")
    quiet = ["README.md", "pyproject.toml", "env/pyvenv.cfg"]
    quiet += ["exercises/risk/threshold.html", "exercises/risk/checks/test_threshold.py"]
    clutter = ["__MACOSX", ".ipynb_checkpoints", ".git", ".venv", "env", "tools/statgrade"]
    quiet += [f"{folder}/threshold-{n}.py" for folder in [*clutter, "hints"] for n in range(20)]
    submission = read({f"hw/{k}": v for k, v in (files | dict.fromkeys(quiet, WRONG)).items()})
    kept = {name.rpartition("/")[2] for name in submission.files}
    assert kept == {"bayes_rule.py", "threshold.py", "conftest.py", "test_mine.py"}
    assert not (submission.rivals or submission.unplaced)
    assert (code(submission), submission.notes, submission.undecided) == (RIGHT, {}, {})


def test_a_zip_inside_is_opened_and_a_skipped_file_is_named(read):
    inner = zipped({"hw/threshold.py": RIGHT, "__MACOSX/hw/._threshold.py": "x"})
    submission = read({"hw.zip": inner, "report.pdf": "%PDF", "fit.R": "1", "bad.zip": "no"})
    assert submission.files["threshold.py"].origin == "hw.zip/hw/threshold.py"
    assert [scan.origin for scan in submission.scans] == ["report.pdf"]
    assert "fit.R" in said(submission)
    assert "bad.zip is damaged" in said(submission)


def test_names_that_cannot_be_written_are_left_out(tmp_path):
    awkward = ["x" * 300 + ".py", "a.py/b.py", "nul.py", "what?.py", "bayes_rule.py/c.py"]
    files = {"threshold.py": RIGHT, "a.py": "1", "A.py": "2"} | dict.fromkeys(awkward, "3")
    submission = read_submission(write_zip(tmp_path / "a.zip", files), STUBS)
    assert sorted(submission.files) == ["A.py", "threshold.py"]
    assert len(submission.notes[""]) == len(awkward) + 1


# Text


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]
)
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
        ("%%bash\nls\nrm x", "get_ipython().run_cell_magic('bash', '', 'ls\\nrm x\\n')\n\n"),
        ("%%time\nx = 1", "\nx = 1"),
        ("\n!pip install \\\n  a\ny = 1", "\nget_ipython().system('pip install    a')\n\ny = 1"),
        ("\n  x = 1\n  y = 2", "\nx = 1\ny = 2"),
        ("x = (a\n  % b\n  != c)", None),
        ("x = a \\\n% b", None),
        ("s = '''\n%d\n!x\n'''  # why?", None),
    ],
)
def test_magics_go_and_python_stays_on_its_line(cell, python):
    file, notes = from_cells([cell], "live")
    assert (file.content.decode(), notes) == (f"{cell if python is None else python}\n", [])


def test_replacing_the_stub_or_rerunning_a_cell_earns_no_note():
    file, notes = from_cells([STUBS.sources["threshold"], "", RIGHT, RIGHT], "live")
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
    ada, bo = (latest(entry) for entry in open_download(path).entries)
    assert ada.files == {}
    assert reason in ada.problem
    assert str(tmp_path) not in ada.problem
    assert code(bo) == RIGHT
    assert set(tmp_path.rglob("*")) == before


def test_an_escaping_path_in_the_download_refuses_only_that_student(tmp_path):
    files = {"ada/../bo/threshold.py": WRONG, "bo/threshold.py": RIGHT, "../x.py": ""}
    download = open_download(write_zip(tmp_path / "class.zip", files))
    ada, bo = (latest(entry) for entry in download.entries)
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
    ada, bo = (latest(entry) for entry in open_download(work.parent).entries)
    os.close(held_open)
    assert list(ada.files) == ["bayes_rule.py"]
    assert said(ada).count("is a link or a device") == 3
    assert "is a link" in bo.problem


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
