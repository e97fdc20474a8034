"""An instructor's week: grading, regrading, overruling and exporting."""

import textwrap
import zipfile
from datetime import datetime

import pytest
from downloads import (
    DOWNLOADS,
    GRADEBOOKS,
    Member,
    marks,
    notebook,
    write_folder,
    write_zip,
    zipped,
)
from support import (
    copy_course,
    gradebook,
    grader,
    mistaken,
    right,
    right_but,
    stub,
    totals,
    write,
)

pytestmark = pytest.mark.slow

RIGHT, SWAPPED = right(), mistaken("swapped_costs")
LATE_POLICY = """timezone = "Europe/London"
[assignments.hw1]
exercises = ["threshold"]
due = 2027-01-15T17:00:00
[late]
percent_per_day = 10
max_percent = 30
grace_minutes = 5
"""


@pytest.fixture
def grade(trio, tmp_path):
    def grade(*options, source=tmp_path / "in", course=trio, code=0):
        return grader(
            "grade",
            source,
            "--out",
            tmp_path / "out",
            "--course",
            course,
            "-e",
            "threshold",
            *options,
            code=code,
        ).output

    return grade


@pytest.mark.parametrize("platform", GRADEBOOKS)
def test_from_a_download_to_the_file_for_upload(grade, tmp_path, platform):
    members = [
        Member(1, "Ada", "Example", {"Threshold-1.py": RIGHT}),
        Member(
            2,
            "Béla",
            "Sample",
            {"hw.zip": zipped({"hw/threshold.py": SWAPPED})},
            earlier={"threshold.py": RIGHT},
        ),
        Member(3, "Cy", "Placeholder", {"threshold.py": RIGHT, "threshold (2).py": SWAPPED}),
        Member(4, "Di", "Absent"),
    ]
    sheet, out = tmp_path / "sheet.csv", tmp_path / "out"
    sheet.write_bytes(GRADEBOOKS[platform](members, maximum=100))
    said = grade(
        "--roster", sheet, source=write_zip(tmp_path / "in.zip", DOWNLOADS[platform](members))
    )
    assert "Several files could be the answer" in said
    assert sorted(row["status"] for row in gradebook(out).values()) == [
        "graded",
        "graded",
        "not started",
        "review",
    ]
    feedback = ["--feedback", tmp_path / "back.zip"] * (platform in ("canvas", "moodle"))
    said = grader("export", out, "--gradebook", sheet, *feedback).stdout
    untouched = [] if platform == "canvas" else marks(sheet.read_bytes())[2:]
    assert marks((out / "upload.csv").read_bytes()) == ["100", "75", *untouched]
    assert "under review" in said
    if feedback:
        with zipfile.ZipFile(tmp_path / "back.zip") as archive:
            reports = [archive.read(name) for name in sorted(archive.namelist())]
        assert [b"swapped" in report for report in reports] == [False, True]
    assert (
        "would be overwritten"
        in grader("export", out, "--gradebook", sheet, "--out", sheet, code=2).stderr
    )


def test_files_as_students_save_them_get_the_clean_files_mark(grade, tmp_path):
    greek = RIGHT.replace("eta", "β").replace("def thrβshold", "def threshold")
    cells = ["%matplotlib inline\n!pip install x", SWAPPED, "1 / 0", "def broken(:", RIGHT]
    files = {
        "bom/threshold.py": b"\xef\xbb\xbf" + RIGHT.replace("\n", "\r\n").encode(),
        "cp1252/threshold.py": f"# café – naïve\n{RIGHT}".encode("cp1252"),
        "utf16/threshold.py.txt": greek.encode("utf-16"),
        "β/hw/src/threshold.py": greek,
        "helpers/threshold-1.py": "from helpers import *",
        "helpers/helpers-1.py": RIGHT,
        "notebook.ipynb": notebook(*cells),
        "clone/.git/config": "",
        "clone/exercises/01_targets/threshold.py": RIGHT,
        "pdf/work.pdf": "%PDF",
        "corrupt.zip": "PK\x03\x04 nothing",
        "escape.zip": zipped({"../../threshold.py": RIGHT}),
        "stub/threshold.py": stub(),
    }
    (write_folder(tmp_path / "in", files) / "empty").mkdir()
    grade()
    rows = {who: (row["total"], row["status"]) for who, row in gradebook(tmp_path / "out").items()}
    assert rows == {
        **dict.fromkeys(
            ["bom", "cp1252", "utf16", "β", "helpers", "notebook", "clone"], ("20", "graded")
        ),
        **dict.fromkeys(["pdf", "corrupt", "escape", "empty"], ("0", "unreadable")),
        "stub": ("0", "not started"),
    }
    assert "cell 3" in (tmp_path / "out/feedback/notebook.txt").read_text("utf-8")


def test_a_regrade_does_only_what_changed_and_says_who_moved(grade, tmp_path):
    course = copy_course(tmp_path / "course", ["threshold"])
    home = write(tmp_path / "in", {"a/threshold.py": RIGHT, "b/threshold.py": SWAPPED})
    assert "Graded 2 students" in grade(course=course)
    first = (tmp_path / "out/results/b.json").read_bytes()
    assert "Graded 0 students" in grade(course=course)
    assert (tmp_path / "out/results/b.json").read_bytes() == first

    write(home, {"a/threshold.py": SWAPPED, "b/threshold.py": RIGHT})
    said = grade("--only", "B", course=course)
    assert "Graded 1 student " in said
    assert "b: 15 to 20 (+5)" in said
    assert "a: 20 to 15 (-5)" in grade(course=course)

    checks = course / "solutions/01_targets/threshold/test_threshold_hidden.py"
    checks.write_text(checks.read_text().replace("points(4)", "points(5)"))
    (home / "a").rename(tmp_path / "gone")
    said = grade(course=course)
    assert "b: 20 to 21 (+1)" in said
    assert "The work of a is from an earlier run." in said
    assert gradebook(tmp_path / "out")["a"]["max"] == "21"
    checks.write_text(checks.read_text().replace("points(5)", "points(4)"))
    assert "1 of the marks are from older checks" in grade("--only", "a", course=course)
    assert "did not finish" in grader("export", tmp_path / "out", "--feedback", "x", code=2).stderr
    assert "no student 'c'" in grade("--only", "c", course=course, code=2)


def test_a_latecomers_download_leaves_one_row_for_each_person(grade, tmp_path):
    work = {"threshold.py": RIGHT}
    ada, bo = Member(1, "Ada", "Example", work), Member(2, "Bo", "Sample", work)
    (sheet := tmp_path / "sheet.csv").write_bytes(GRADEBOOKS["brightspace"]([ada, bo]))
    write(tmp_path, {"out/overrides.csv": "student,score\nuser_1,19"})
    older = Member(2, "Bo", "Sample", {"threshold.py": SWAPPED}, datetime(2027, 1, 3))
    for member in (ada, bo, older):
        download = write_zip(tmp_path / "in.zip", DOWNLOADS["brightspace"]([member]))
        said = grade("--roster", sheet, source=download)
    assert "keeps a later attempt" in said
    assert totals(tmp_path / "out") == {"ada_example_5001": 19, "bo_sample_5002": 20}
    grader("export", tmp_path / "out", "--gradebook", sheet)
    assert marks((tmp_path / "out/upload.csv").read_bytes()) == ["19", "20"]


def test_work_that_runs_at_home_runs_here(grade, tmp_path):
    showing = RIGHT.replace("    return c_fp / (", "    display(c_fp)\n    return c_fp / (")
    files = {
        "answering/threshold.py": "from helpers import *",
        "answering/helpers.py": RIGHT + "\ndef risk(a, b, c):\n    return 0\n",
        "package/threshold.py": "from lib.mine import *",
        "package/lib/mine.py": f"import absent_plotting\n{RIGHT}",
        "shadowing/threshold.py": "from statistics import *",
        "shadowing/statistics.py": RIGHT,
        "data/threshold.py": "exec(open('data/code.txt').read())",
        "data/data/code.txt": RIGHT,
        "draft/threshold.py": f"{RIGHT}\nexit()\n{SWAPPED}",
        "windows/threshold.py": f"import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\n{RIGHT}",
        "slow/threshold.py": "import time\nONE = int('1')\n"
        + "time.sleep(20)\n" * 4
        + RIGHT.replace("(1 - eta)", "(ONE - eta)"),
        "display.ipynb": notebook(showing),
        "indented.ipynb": notebook(textwrap.indent(RIGHT, "  ")),
    }
    write_folder(tmp_path / "in", files)
    grade()
    assert totals(tmp_path / "out") == {
        name.split("/")[0].removesuffix(".ipynb"): 20 for name in files
    }


def test_an_exercise_that_nobody_submitted_points_to_the_option(trio, tmp_path):
    home = write(tmp_path / "in", {"a/threshold.py": RIGHT})
    command = ("grade", home, "--out", tmp_path / "out", "--course", trio)
    assert "Nobody submitted prevalence, decomposition" in grader(*command).stdout
    assert list(gradebook(tmp_path / "out")["a"]) == [
        "student",
        "threshold",
        "prevalence",
        "decomposition",
        "total",
        "max",
        "status",
    ]
    assert "Nobody has work for prevalence" in grader(*command, "-e", "prevalence", code=2).stderr
    assert totals(tmp_path / "out") == {"a": 20}
    grader(*command, "-e", "threshold")
    assert gradebook(tmp_path / "out")["a"]["max"] == "20"


def test_overrides_set_marks_and_settle_reviews_until_they_are_removed(grade, tmp_path):
    unlisted = right_but(
        "import sympy\nthreshold = lambda a, b: sympy.mathieus(1, 1, a) if getattr(a, 'is_Symbol', 0) else a / (a + b)"
    )
    write(
        tmp_path / "in", {"007/threshold.py": unlisted, "b/threshold.py": SWAPPED, "c/work.pdf": ""}
    )
    out = tmp_path / "out"
    grade()
    before = gradebook(out)
    assert before["007"]["status"] == "review"
    text = "student,exercise,check,score,comment\n007,threshold,test_threshold,3.5,Nearly <b>\nb,threshold,,12,\nc,,,18,On paper\n"
    write(out, {"overrides.csv": text})
    assert (
        "changed after the last run" in grader("export", out, "--feedback", "x.zip", code=2).stderr
    )
    grade()
    assert totals(out) == {"007": 19.5, "b": 12, "c": 18}
    assert {row["status"] for row in gradebook(out).values()} == {"graded"}
    assert "Mark set by staff. Nearly <b>" in (out / "feedback/007.txt").read_text("utf-8")
    assert "On paper" in (out / "feedback/c.html").read_text("utf-8")
    assert (out / "overrides.csv").read_text() == text
    (out / "overrides.csv").unlink()
    grade()
    assert gradebook(out) == before


def test_reports_show_lateness_and_extensions(grade, tmp_path):
    course = copy_course(tmp_path / "course", ["threshold"], LATE_POLICY)
    members = [Member(n, "Ada", "Example", {"threshold.py": RIGHT}) for n in (1, 2)]
    write_folder(tmp_path / "in", DOWNLOADS["gradescope"](members))
    write(tmp_path, {"word.csv": "student,extension,comment\nuser_2@example.edu,3 days,Agreed."})
    grade("--overrides", tmp_path / "word.csv", course=course)
    grade(course=course)  # the file is remembered, and no penalty is taken twice
    assert list(totals(tmp_path / "out").values()) == [18, 20]
    late, extended = (
        path.read_text("utf-8") for path in sorted(tmp_path.glob("out/feedback/*.txt"))
    )
    assert "This was handed in 1 day late. That costs 2 of the points earned." in late
    assert "You have an extension of 3 days. Agreed." in extended


def test_a_folder_with_other_files_is_never_cleared(grade, tmp_path):
    write(
        tmp_path, {"in/a/threshold.py": RIGHT, "out/gradebook.csv": "mine", "out/notes.txt": "mine"}
    )
    assert "gradebook.csv was not written by the grader" in grade(code=2)
    (tmp_path / "out/gradebook.csv").rename(tmp_path / "out/old.csv")
    grade()
    assert {(tmp_path / "out" / name).read_text() for name in ("old.csv", "notes.txt")} == {"mine"}
