"""From a download to the files for upload, with every mark on the right person."""

import io
import zipfile
from types import SimpleNamespace

import nbformat
import pytest
from downloads import (
    DOWNLOADS,
    GRADEBOOKS,
    Member,
    blackboard_download,
    blackboard_gradebook,
    canvas_gradebook,
    marks,
    moodle_gradebook,
    roster,
    write_zip,
)
from msgspec.structs import replace
from uploads import latest

from grader.errors import GraderError
from grader.lms.download import open_download
from grader.lms.feedback_zip import write_feedback_zip
from grader.lms.roster import read_roster, with_roster
from grader.lms.sheets import read_sheet
from grader.lms.upload import fill_gradebook
from grader.result import Result

# Each student's file holds their score out of 8, so a mark shows whose work it came from.
ADA = Member(1, "Ada", "Example", {"a.py": "8"})
ZOE = Member(2, "Zoë", "van Sample", {"a.py": "3"})
ABSENT = Member(3, "Bo", "Absent")
OTHER_ADA = Member(4, "Ada", "Example", {"a.py": "0"})
CLASS = [ZOE, ABSENT, ADA]


@pytest.fixture
def grade(tmp_path):
    def results(files, class_list=None):
        download = open_download(write_zip(tmp_path / "download.zip", files))
        if class_list:
            (tmp_path / "roster.csv").write_bytes(class_list)
            download = with_roster(download, read_roster(tmp_path / "roster.csv"))
        graded = []
        for entry in download.entries:
            work = latest(entry, {"a": ""})
            score = 0 if work.problem else int(work.files["a.py"].content)
            result = Result(score=score, max_score=8, exercises=(), problem=work.problem)
            graded.append(replace(result, student=entry.student))
        return graded

    return results


@pytest.fixture
def fill(tmp_path):
    def filled(content, results, column=None):
        (tmp_path / "gradebook.csv").write_bytes(content)
        return fill_gradebook(tmp_path / "gradebook.csv", results, column)

    return filled


@pytest.mark.parametrize("has_roster", [False, True])
@pytest.mark.parametrize("source", DOWNLOADS)
@pytest.mark.parametrize("platform", GRADEBOOKS)
def test_any_download_fills_any_gradebook(grade, fill, platform, source, has_roster):
    sheet = GRADEBOOKS[platform](CLASS)
    files = DOWNLOADS[source](CLASS)
    if (platform, source) in [("moodle", "folder"), ("moodle", "blackboard")] and not has_roster:
        assert fill(sheet, grade(files)).filled == 0  # the worksheet has no usernames
        return
    filled = fill(sheet, grade(files, roster(CLASS) if has_roster else None))
    assert marks(filled.content) == (["7.5", "20"] if platform == "canvas" else ["7.5", "", "20"])
    assert (filled.platform, filled.filled) == (platform, 2)
    assert ["Nothing was handed in" in line for line in filled.left_out] == [True] * has_roster


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
def test_namesakes_are_told_apart_by_id(grade, fill, platform):
    filled = fill(
        GRADEBOOKS[platform]([OTHER_ADA, ADA]), grade(DOWNLOADS[platform]([ADA, OTHER_ADA]))
    )
    assert marks(filled.content) == ["0", "20"]


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
def test_a_name_never_stands_in_for_an_id(grade, fill, platform):
    filled = fill(GRADEBOOKS[platform]([OTHER_ADA]), grade(DOWNLOADS[platform]([ADA])))
    assert filled.filled == 0
    assert "not in the gradebook" in filled.left_out[0]


@pytest.mark.parametrize(("listed", "handing_in"), [([OTHER_ADA], []), ([], [OTHER_ADA])])
def test_a_name_must_be_unique_on_both_sides(grade, fill, listed, handing_in):
    results = grade(DOWNLOADS["brightspace"]([ZOE, ADA, *handing_in]))
    filled = fill(GRADEBOOKS["brightspace"]([ZOE, ADA, *listed]), results)
    assert marks(filled.content) == ["7.5", "", *[""] * len(listed)]
    assert ["ambiguous" in line for line in filled.left_out] == [True] * (1 + len(handing_in))
    assert "unique on both sides" in filled.notes[0]


@pytest.mark.parametrize(
    ("platform", "sheet"),
    [
        (
            "canvas",
            "Student,ID,Section,Notes,Quiz (1),Homework 1 (2),Final Score\nPoints Possible,,,,5,20,(read only)\nAda,40001,A,,4.25,,4.25\nBo,40003,A,,4.25,4.25,4.25\n",
        ),
        (
            "blackboard",
            "Last Name,Username,Quiz [Total Pts: 5 Score] |1,Homework 1 [Total Pts: 20 Score] |2\nExample,user_1,4.25,\nAbsent,user_3,4.25,4.25\n",
        ),
        (
            "brightspace",
            "Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,Homework 1 Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator\n#user_1,Example,Ada,4.25,,#\n#user_3,Absent,Bo,4.25,4.25,#\n",
        ),
    ],
)
def test_an_upload_holds_no_mark_but_those_filled_in(grade, fill, platform, sheet):
    upload = fill(sheet.encode(), grade(DOWNLOADS[platform]([ADA])), "Homework 1").content
    assert marks(upload) == ["20"]
    assert b"4.25" not in upload
    assert b"Quiz" not in upload
    assert fill(upload, [], "Homework 1").platform == platform


def test_an_anonymous_download_is_named_as_the_cause(grade, fill):
    filled = fill(canvas_gradebook([ADA]), grade({"anon_aB3xZ_900100_a.py": "8"}))
    assert "turn off anonymous grading, download the submissions again" in filled.left_out[0]


@pytest.mark.parametrize(("platform", "mark"), [("canvas", "22.5"), ("moodle", "20")])
def test_extra_credit_goes_up_where_the_platform_takes_it(grade, fill, platform, mark):
    results = grade(DOWNLOADS[platform]([Member(1, "Ada", "Example", {"a.py": "9"})]))
    filled = fill(GRADEBOOKS[platform]([ADA]), results)
    assert marks(filled.content) == [mark]
    assert any("extra credit" in note for note in filled.notes) == (platform == "moodle")


def test_canvas_feedback_opens_under_the_name_of_the_upload(grade, tmp_path):
    [result] = grade(DOWNLOADS["canvas"]([ADA]))
    uploads = ["a.IPYNB", "a.zip", "a.html", "a.pdf"]
    results = [replace(result, student=replace(result.student, return_as=name)) for name in uploads]
    [left_out] = write_feedback_zip(tmp_path / "back.zip", results, report)
    assert "no report would open as a.pdf" in left_out
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        book, inner, page = map(archive.read, uploads[:3])
    nbformat.validate(book := nbformat.reads(book.decode(), 4))
    assert book.cells[0].source == "    exampleada_40001.txt"
    assert (
        zipfile.ZipFile(io.BytesIO(inner)).read("feedback.html") == page == b"exampleada_40001.html"
    )


def test_a_moodle_team_number_is_not_taken_for_a_participants(grade, fill, tmp_path):
    results = grade({"Team Red_7001_assignsubmission_file/a.py": "8"}, moodle_gradebook([ADA]))
    assert "another name" in fill(moodle_gradebook([ADA]), results).left_out[1]
    assert len(write_feedback_zip(tmp_path / "out.zip", results, report)) == 2


def test_two_entries_for_one_row_fill_neither(grade, fill):
    filled = fill(canvas_gradebook([ADA]), grade({"user_1/a.py": "8", "USER_1/a.py": "1"}))
    assert (marks(filled.content), len(filled.left_out)) == ([], 2)


@pytest.mark.parametrize("id_", ["40001", "0000001", "USER_1"])
def test_a_plain_folder_matches_any_id_column(grade, fill, id_):
    filled = fill(canvas_gradebook([ADA, ZOE]), grade({f"{id_}/a.py": "4", "2/a.py": "8"}))
    assert marks(filled.content) == ["10"]


def test_blackboard_without_receipts_is_settled_by_the_gradebook(grade, fill):
    filled = fill(blackboard_gradebook(CLASS, tabs=True), grade(blackboard_download(CLASS, False)))
    assert marks(filled.content) == ["7.5", "", "20"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]
)
def test_every_other_byte_stays(grade, fill, encoding):
    sheet = (
        'Identifier;"Full name";Note;Grade;Maximum grade\r\n'
        'Participant 7002;"Zoë van Sample";"a;""b""\nc";{};10,00\r\n'
        'Participant 7003; Bo Absent ;007;1,00;10,00\r\nParticipant 7001;Ada Example;;"{}";10,00'
    )
    filled = fill(sheet.format("", "2").encode(encoding), grade(DOWNLOADS["moodle"](CLASS)))
    assert filled.content == sheet.format("3,75", "10").encode(encoding)
    assert "Marks that replace a different one in the sheet: 1." in filled.notes


def test_moved_columns_and_ids_saved_as_decimals_still_match(grade, fill):
    sheet = "Homework 1 (5501),Section,ID,Student\n20,,,Points Possible\n{},A,40001.0,Ada\n"
    filled = fill(sheet.format("").encode(), grade(DOWNLOADS["canvas"]([ADA])))
    assert filled.content == sheet.format("20").encode()


def test_a_decimal_comma_is_quoted_among_commas(grade, fill):
    sheet = canvas_gradebook([ZOE]).replace(b"20.00", b'"20,00"')
    assert marks(fill(sheet, grade(DOWNLOADS["canvas"]([ZOE]))).content) == ["7,5"]


@pytest.mark.parametrize(
    ("platform", "edit", "changes", "reason"),
    [
        ("canvas", (b"101,,80", b"101,EX,80"), {}, "excused"),
        ("canvas", (b"101,,80", b"101,N/A,80"), {}, "not assigned"),
        ("moodle", (b"Yes", b"No"), {}, "locked"),
        ("canvas", (b"", b""), {"provisional": True}, "under review"),
        ("canvas", (b"", b""), {"score": 0, "max_score": 0}, "no points"),
        ("canvas", (b"", b""), {"score": 0, "problem": "Only a PDF."}, "Only a PDF."),
    ],
)
def test_what_must_not_be_written_is_listed(grade, fill, platform, edit, changes, reason):
    sheet = GRADEBOOKS[platform]([ADA]).replace(*edit)
    (result,) = grade(DOWNLOADS[platform]([ADA]))
    filled = fill(sheet, [replace(result, **changes)])
    assert (marks(filled.content), filled.filled) == ([""] if platform == "moodle" else [], 0)
    assert reason in filled.left_out[0]


def test_a_total_set_by_staff_is_exported_without_work(grade, fill):
    results = grade(DOWNLOADS["canvas"](CLASS), canvas_gradebook(CLASS))
    results = [replace(result, comment="") for result in results]
    assert marks(fill(canvas_gradebook(CLASS), results).content) == ["7.5", "0", "20"]


@pytest.mark.parametrize("column", ["homework 1", "Homework 1 (5501)"])
def test_a_column_is_named_with_or_without_its_id(grade, fill, column):
    filled = fill(canvas_gradebook([ADA], quiz=True), grade(DOWNLOADS["canvas"]([ADA])), column)
    assert (filled.column, marks(filled.content)) == ("Homework 1 (5501)", ["20"])


@pytest.mark.parametrize(
    ("sheet", "column", "message"),
    [
        (canvas_gradebook(CLASS, quiz=True), None, "--column:\n  Homework 1\n  Quiz 1"),
        (canvas_gradebook(CLASS), "Homework1", "Did you mean 'Homework 1'"),
        (canvas_gradebook(CLASS, maximum=0), None, "no maximum"),
        (moodle_gradebook(CLASS).replace(b"Maximum Grade", b"Scale"), None, "no maximum"),
        (blackboard_gradebook(CLASS).replace(b"20 Score", b"20 Letter"), None, "no maximum"),
        (b"Student,ID,Section\n", None, "no assignment column"),
        (roster(CLASS), None, "not the gradebook of a known platform"),
        (b"Kennung,Bewertung\n", None, "English"),
    ],
)
def test_an_unusable_gradebook_names_the_remedy(fill, sheet, column, message):
    with pytest.raises(GraderError, match=message):
        fill(sheet, [], column)


def report(student):
    return SimpleNamespace(text=lambda: f"{student.id}.txt", html=lambda: f"{student.id}.html")


@pytest.mark.parametrize(
    ("platform", "name", "content"),
    [
        ("canvas", "exampleada_40001_900100_a.py", b"exampleada_40001.txt"),
        (
            "moodle",
            "Ada Example_7001_assignsubmission_file/feedback.html",
            b"ada_example_7001.html",
        ),
    ],
)
def test_feedback_goes_back_under_the_platforms_names(grade, tmp_path, platform, name, content):
    results = grade(DOWNLOADS[platform](CLASS), GRADEBOOKS[platform](CLASS))
    results = [replace(result, provisional=result.score == 3) for result in results]
    left_out = write_feedback_zip(tmp_path / "feedback.zip", results, report)
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {name: content}
    assert ["no upload" in left_out[0], "under review" in left_out[1]] == [True, True]


def test_feedback_that_cannot_be_written_says_what_to_do(grade, tmp_path):
    with pytest.raises(GraderError, match="feedback folder"):
        write_feedback_zip(tmp_path / "out.zip", grade(blackboard_download(CLASS)), report)
    with pytest.raises(GraderError, match="Cannot write"):
        write_feedback_zip(tmp_path / "no" / "out.zip", grade(DOWNLOADS["canvas"](CLASS)), report)


def test_any_gradebook_may_have_teams_and_a_placeholder_is_none(tmp_path):
    rows = "".join(f"S{n},4000{n},,,A,{team}\n" for n, team in enumerate(("Red", "N/A", "-")))
    sheet = tmp_path / "class.csv"
    sheet.write_text(f"Student,ID,SIS User ID,SIS Login ID,Section,team\n{rows}", "utf-8")
    assert [person.team for person in read_sheet(sheet, "").people] == ["Red", "", ""]
