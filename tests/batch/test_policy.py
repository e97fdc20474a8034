"""An assignment's rules, what is decided for everyone, and what waits for the close."""

import json
import os
import zipfile
from datetime import datetime, timedelta

import pytest
from downloads import (
    DOWNLOADS,
    Member,
    blackboard_gradebook,
    canvas_gradebook,
    moodle_gradebook,
    roster,
)
from msgspec.structs import replace
from support import grader, write
from term import SETTINGS, answer, canvas, work

from grader.gradebook import database
from grader.gradebook.records import Policy

pytestmark = pytest.mark.slow

PAST = SETTINGS.replace("2027-", "2026-")
DUE = datetime(2026, 1, 15, 17)
ADA, BO = "user_1", "user_2"


def settle(term, hw1="", late="", text=PAST):
    text = text.replace("[assignments.hw2]", f"{hw1}\n[assignments.hw2]") + late
    write(term.course, {"exercises/course.toml": text})


def hand_in(term, hours, files, number=1, *options):
    member = Member(number, "Ada", f"Example{number}", files, DUE + timedelta(hours=hours))
    return term.grade(DOWNLOADS["blackboard"]([member]), *options)


@pytest.mark.parametrize(
    ("hw1", "late", "message"),
    [
        ("closes = 2026-01-14", "", "closes before it is due"),
        ("opens = 2026-01-16", "", "due before it opens"),
        ('closes = "soon"', "", "without quotes"),
        ('counts = "first"', "", "first"),
        ("", "percent_per_hour = 1", "not both"),
        ("late.free_days = 2", "free_days = 1", "more than the term has"),
    ],
)
def test_a_policy_that_contradicts_itself_is_refused(term, hw1, late, message):
    settle(term, hw1, late)
    assert message in term.grade({"ada/one.py": answer("one")}, code=2)


def test_work_after_the_close_is_kept_and_counts_once_there_is_an_extension(term):
    settle(term, "closes = 2026-01-16T17:00:00")
    hand_in(term, -1, work(one=6))
    hand_in(term, 30, work(one=10))
    assert term.totals[ADA] == 6 and "does not count" in term.read(f"feedback/{ADA}.txt")
    term.overrides(f"student,extension\n{ADA},1 day")
    term.grade()
    assert term.totals[ADA] == 9


def test_a_mark_for_earlier_work_is_reviewed_when_an_extension_lets_in_later_work(term):
    settle(term, "closes = 2026-01-15T17:00:00")
    hand_in(term, -1, work(one=6))
    hand_in(term, 3, work(one=10))
    rows = f"student,exercise,score,extension\n{ADA},one,7,\n"
    for text, total in ((rows, 7), (f"{rows}{ADA},,,1 day", "review")):
        term.overrides(text)
        term.grade()
        assert term.totals[ADA] == total


def test_a_late_try_that_gains_nothing_costs_no_free_day(term):
    settle(term, 'counts = "best"', "free_days = 2")
    hand_in(term, -1, work(one=10, two=6))
    hand_in(term, 30, work(one=6, two=6))
    assert term.totals[ADA] == 16 and "2 free days left" in term.read(f"feedback/{ADA}.txt")
    hand_in(term, 50, work(two=10))
    said = "3 days late, which uses 2 free days and leaves 1 day to be charged. You have 0 free"
    assert term.totals[ADA] == 19 and said in term.read(f"feedback/{ADA}.txt")


def test_one_row_extends_for_several_and_for_every_assignment(term):
    settle(term)
    for number in (1, 2, 3):
        hand_in(term, 3, work(one=10), number)
    term.overrides(f"student,assignment,extension\n{ADA}; {BO},*,1 day")
    term.grade()
    assert list(term.totals.values()) == [10, 10, 9]


@pytest.mark.parametrize(
    ("score", "totals", "most"),
    [("full", [14, 20, 0], "20"), ("4", [14, 20, 0], "20"), ("drop", [10, 16, 0], "16")],
)
def test_a_faulty_check_is_decided_once_for_everyone_and_withdrawn(term, score, totals, most):
    settle(term)
    people = [Member(n, "Ada", f"Example{n}") for n in (1, 2, 3)]
    hand_in(term, -1, work(two=10), 1, "--roster", term.file("roster.csv", roster(people)))
    term.overrides(f"student,exercise,check,score\n*,one,test_value,{score}")
    term.grade()
    hand_in(term, -1, work(one=6, two=10), 2)  # a latecomer has it too, with no review
    assert list(term.totals.values()) == totals
    assert f",{most},not started" in term.read("gradebook.csv")
    term.overrides("student,exercise,check,score")
    term.grade()
    assert list(term.totals.values()) == [10, 16, 0]


def test_an_exercises_mark_is_reviewed_when_one_of_its_checks_is_then_left_out(term):
    settle(term)
    hand_in(term, -1, work(one=6))
    rows = f"student,exercise,check,score\n{ADA},one,,8\n"
    for text, total in ((rows, 8), (f"{rows}*,one,test_value,drop", "review"), (rows, 8)):
        term.overrides(text)
        term.grade()
        assert term.totals[ADA] == total


def test_zeros_go_only_to_those_whose_time_is_up(term):
    settle(term)
    people = [Member(n, "Ada", f"Example{n}") for n in (1, 2, 3, 4)]
    sheet = canvas_gradebook(people)
    files = canvas(9000, work(one=10), "example1ada_40001")
    term.grade(
        files | canvas(9100, {"one.docx": "x"}, "example4ada_40004"),
        "--roster",
        term.file("r.csv", sheet),
    )
    term.overrides("student,extension\nuser_3,2999-01-01")
    term.grade()
    assert [mark for mark in term.export(sheet) if mark] == ["10"]
    assert [mark for mark in term.export(sheet, "--zero-missing") if mark] == ["10", "0"]
    assert "has until 2999" in term.said


@pytest.mark.parametrize("cell", ["B+", "85%", "Needs Grading"])
def test_no_zero_replaces_a_mark_that_is_no_number(term, cell):
    settle(term)
    term.grade(canvas(9000, work(one=10), "example1ada_40001"))
    rows = f"Points Possible,,,,,20\nA,40001,,,A,\nB,40002,,,A,{cell}\n"
    sheet = f"Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (1)\n{rows}"
    assert "0" not in term.export(sheet, "--zero-missing")
    assert "has a mark, which is kept" in term.said


def test_unzipping_a_download_makes_it_no_newer(term):
    settle(term)
    folder = write(term.root / "unzipped", canvas(9000, work(one=10), "example1ada_40001"))
    for file in folder.iterdir():
        os.utime(file, (0, (DUE - timedelta(days=1)).timestamp()))
    term.grade(folder)
    sheet = term.file("sheet.csv", canvas_gradebook([Member(n, "Ada", "Example") for n in (1, 2)]))
    said = grader("export", term.out, "--gradebook", sheet, "--zero-missing", code=2).output
    assert "Grade a new one" in said


def test_worked_solutions_wait_for_the_last_extension(term):
    settle(term)
    hand_in(term, -1, work(one=6))
    term.overrides(f"student,extension\n{ADA},2999-01-01")
    command = (
        "release",
        "--for",
        "solutions",
        "--out",
        term.root / "s",
        "--course",
        term.course,
        "-ehw1",
    )
    assert "Grade again first" in grader(*command, code=2).output
    term.grade()
    assert f"{ADA} can hand in" in grader(*command, code=2).output
    term.overrides("student,extension")
    term.grade()
    grader(*command)


def on_platform(term, form, score, course=None):
    file = term.file("work/one.py", answer("one", score))
    return json.loads(
        grader(
            "check", file, "--course", course or term.course, "--format", form, code=int(score < 10)
        ).stdout
    )


def test_gradescope_shows_nothing_of_hidden_checks_until_the_deadline(term):
    right, wrong = (on_platform(term, "gradescope", score) for score in (10, 6))
    assert (right["score"], wrong["score"]) == (10, 6) and right["output"] == wrong["output"]
    assert [test["visibility"] for test in wrong["tests"]] == ["after_due_date"] * 2
    settle(term, 'show = "marks"')
    assert [test["output"] for test in on_platform(term, "gradescope", 6)["tests"]][
        1
    ] == "failed, 0 / 4"


def test_on_gradescope_a_second_file_does_not_tell_which_answer_is_right(term):
    def shown(guess):
        term.file("two/one.py", answer("one", 6))
        term.file("two/old/one.py", answer("one", guess, remark="a guess"))
        command = ("check", term.root / "two", "--course", term.course, "--format", "gradescope")
        found = json.loads(grader(*command, code=1).stdout)
        return found["output"], [test for test in found["tests"] if "visibility" not in test]

    assert shown(10) == shown(6)


@pytest.mark.parametrize(("year", "shown"), [("2999-", 0), ("2026-", 2)])
def test_a_prairielearn_bundle_knows_when_to_show_them(term, year, shown):
    settle(term, text=SETTINGS.replace("2027-", year))
    grader(
        "release",
        "--for",
        "prairielearn",
        "--out",
        term.root / "pl",
        "--course",
        term.course,
        "-eone",
    )
    document = on_platform(term, "prairielearn", 6, term.root / "pl/question/tests/course")
    assert (document["score"], len(document["tests"])) == (0.6, shown)


def test_the_grace_follows_a_free_day(term):
    settle(term, late="free_days = 2\ngrace_minutes = 15")
    hand_in(term, 24.1, work(one=10))
    assert term.totals[ADA] == 10 and "1 free day left" in term.read(f"feedback/{ADA}.txt")


def test_going_back_to_work_that_was_on_time_is_not_late(term):
    settle(term)
    for hours, score in ((-1, 10), (30, 0), (31, 10)):
        hand_in(term, hours, work(one=score))
    assert term.totals[ADA] == 10


@pytest.mark.parametrize(("score", "total"), [("full", 20), ("drop", 10)])
def test_a_late_try_at_a_faulty_exercise_costs_nothing(term, score, total):
    settle(term, late="free_days = 1")
    hand_in(term, -1, work(one=10))
    hand_in(term, 60, work(two=10))
    term.overrides(f"student,exercise,score\n*,two,{score}")
    term.grade()
    assert term.totals[ADA] == total and "1 free day left" in term.read(f"feedback/{ADA}.txt")


def test_free_days_are_not_given_again_in_a_second_folder(term):
    settle(term, late="free_days = 2")
    hand_in(term, 30, work(one=10))
    term.out = term.root / "second"
    member = Member(1, "Ada", "Example1", work(three=10), DUE)
    assert "in one folder" in term.grade(
        DOWNLOADS["blackboard"]([member]), assignment="hw2", code=2
    )


def test_solutions_wait_for_an_extension_on_what_is_not_graded_and_by_todays_deadline(term):
    settle(term)
    hand_in(term, -1, work(one=10))
    term.overrides(f"student,assignment,extension\n{ADA},hw2,2999-01-01\n{ADA},hw1,7 days")
    term.grade()
    yesterday = datetime.now() - timedelta(days=2)
    settle(term, text=PAST.replace("2026-01-15", f"{yesterday:%Y-%m-%d}"))
    for name in ("hw1", "hw2"):
        release = ("release", "--for", "solutions", "-e", name, "--out", term.root / "solutions")
        assert f"{ADA} can hand in" in grader(*release, "--course", term.course, code=2).output
    sheet = term.file("sheet.csv", canvas_gradebook([Member(1, "Ada", "Example1")]))
    said = grader("export", term.out, "--gradebook", sheet, "--zero-missing", code=2).output
    assert "Grade again first" in said


def test_an_exam_and_its_resit_are_not_exported_as_each_other(term):
    settle(term, late='[assignments.resit]\nexercises = ["one", "two"]\ndue = 2026-03-01T17:00:00')
    people = [
        Member(n, "Ada", f"Example{n}", work(one=6), DUE + timedelta(hours=3)) for n in (1, 2)
    ]
    term.grade(DOWNLOADS["blackboard"](people))
    again = Member(1, "Ada", "Example1", work(one=6), datetime(2026, 2, 20))
    term.grade(DOWNLOADS["blackboard"]([again]), assignment="resit")
    sheet = canvas_gradebook(people)
    assert [mark for mark in term.export(sheet, "-ehw1") if mark] == ["5.4"]
    assert [mark for mark in term.export(sheet, "-eresit") if mark] == ["6"]


RESIT = '[assignments.resit]\nexercises = ["one", "two"]\ndue = 2999-03-01T17:00:00'


def test_a_download_that_could_be_for_the_exam_or_the_resit_is_asked_about(term):
    settle(term, late=RESIT)
    download = DOWNLOADS["blackboard"]([Member(1, "Ada", "Example1", work(one=6), DUE)])
    assert "Say which" in term.grade(download, assignment="one two", code=2)


def test_a_resit_of_a_part_is_exported_and_gets_no_zeros_while_it_is_open(term):
    settle(term, late=RESIT)
    people = [Member(1, "Ada", "Example1", work(one=6, two=6), DUE)]
    exam = term.download(DOWNLOADS["blackboard"](people))
    term.grade(exam)
    again = Member(1, "Ada", "Example1", work(one=10), datetime(2026, 2, 20))
    term.grade(DOWNLOADS["blackboard"]([again]), assignment="resit")
    term.grade(exam)
    assert term.export(canvas_gradebook(people), "-eresit")[0] == "16"
    export = ("export", term.out, "--gradebook", term.root / "sheet.csv", "-eresit")
    assert "until 2999" in grader(*export, "--zero-missing", code=2).output


def test_a_score_must_fit_in_what_is_left_after_a_drop(term):
    settle(term)
    hand_in(term, -1, work(one=6))
    term.overrides(f"student,exercise,check,score\n*,one,test_value,drop\n{ADA},one,,8")
    assert "between 0 and 6" in term.grade(code=2)


def test_full_marks_do_not_reach_someone_who_handed_in_only_another_assignment(term):
    term.overrides("student,exercise,check,score\n*,three,test_value,full")
    term.grade(
        {"ada/one.py": answer("one"), "bo/three.py": answer("three", 6)}, assignment="hw1 hw2"
    )
    assert term.totals == {"ada": 10, "bo": 10}


def test_the_best_attempt_is_chosen_with_the_number_that_the_class_was_given(term):
    settle(term, 'counts = "best"')
    hand_in(term, -1, work(one=0))
    hand_in(term, 160, work(one=6))
    term.overrides("student,exercise,check,score\n*,one,test_value,1")
    term.grade()
    assert term.totals[ADA] == 2.1


def test_a_resit_that_came_after_its_close_leaves_the_exams_mark(term):
    settle(term, late=RESIT.replace("due = 2999", "closes = 2026"))
    people = [Member(1, "Ada", "Example1", work(one=6), DUE)]
    term.grade(DOWNLOADS["blackboard"](people))
    again = Member(1, "Ada", "Example1", work(one=10), datetime(2026, 4, 1))
    term.grade(DOWNLOADS["blackboard"]([again]), assignment="resit")
    assert term.export(canvas_gradebook(people), "-ehw1")[0] == "6"
    assert not any(term.export(canvas_gradebook(people), "-eresit"))


def test_a_run_for_the_whole_course_is_no_hand_in_for_a_later_assignment(term):
    settle(term)
    people = [Member(n, "Ada", f"Example{n}", work(one=10), DUE) for n in (1, 2)]
    term.grade(DOWNLOADS["blackboard"](people), assignment="")
    later = Member(1, "Ada", "Example1", work(three=10), DUE + timedelta(days=9))
    term.grade(DOWNLOADS["blackboard"]([later]), assignment="hw2")
    assert [mark for mark in term.export(canvas_gradebook(people), "-ehw2") if mark] == ["20"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('["three"]', '["two", "three"]'),
        ("2026-01-15", "2026-01-17"),
        ("Europe/London", "Asia/Tokyo"),
        ("[late]", "[exercises.three]\nforbid = ['sum']\n[late]"),
    ],
)
def test_an_export_waits_for_an_edit_that_could_move_its_marks(term, old, new):
    settle(term, late="free_days = 2")
    hand_in(term, 30, work(one=10))
    later = Member(1, "Ada", "Example1", work(three=10), datetime(2026, 1, 31))
    term.grade(DOWNLOADS["blackboard"]([later]), assignment="hw2")
    settle(term, late="free_days = 2", text=PAST.replace(old, new))
    sheet = term.file("sheet.csv", canvas_gradebook([later]))
    said = grader("export", term.out, "--gradebook", sheet, "-ehw2", code=2).output
    assert "Grade again first" in " ".join(said.split())


def test_work_on_paper_gets_what_everyone_is_given(term):
    settle(term)
    term.overrides("student,exercise,score\nbo,one,10\ncy,one,0\n*,two,full")
    term.grade({"ada/one.py": answer("one")}, "--roster", term.file("class.csv", "id\nada\nbo\ncy"))
    assert term.totals == {"ada": 20, "bo": 20, "cy": 0}


def test_a_resit_gives_back_no_free_days(term):
    resit = '[assignments.resit]\nexercises = ["one"]\ndue = 2026-03-01T17:00:00'
    settle(term, late=f"free_days = 2\n{resit}")
    hand_in(term, 30, work(one=6))
    for name, files, time in (("hw2", work(three=10), (1, 31)), ("resit", work(one=10), (2, 20))):
        member = Member(1, "Ada", "Example1", files, datetime(2026, *time))
        term.grade(DOWNLOADS["blackboard"]([member]), assignment=name)
    assert term.export(canvas_gradebook([member]), "-ehw2")[0] == "16"  # of the column's 20


def test_a_copy_of_the_courses_data_makes_no_work_late(term):
    settle(term)
    write(term.course, {"exercises/ch/weights.csv": "1\n"})
    own = {"one.py": answer("one") + "path = 'weights.csv'"}
    hand_in(term, -1, own)
    hand_in(term, 69, own | {"weights.csv": "1\r\n"})
    hand_in(term, 70, own | {"weights.csv": "1\n"})
    hand_in(term, 71, own | {"weights.csv": "0\n"})  # from before the course corrected it
    assert term.totals[ADA] == 10
    hand_in(term, 72, own | {"my.weights.csv": "2\n"})
    assert term.totals[ADA] == 7


def test_an_old_copy_of_the_courses_module_makes_no_work_late(term):
    settle(term)
    write(term.course, {"exercises/ch/helper.py": "TWO = 2  # since reworded"})
    own = {"one.py": "import helper\n" + answer("one")}
    hand_in(term, -1, own)
    hand_in(term, 70, own | {"helper.py": "TWO = 2"})
    assert term.totals[ADA] == 10


def test_no_zero_rests_on_a_download_from_before_the_deadline(term):
    settle(term)
    people = [Member(n, "Ada", f"Example{n}") for n in (1, 2)]
    early = term.download(canvas(9000, work(one=10), "example1ada_40001"))
    os.utime(early, (0, (DUE - timedelta(days=1)).timestamp()))
    term.grade(early)
    sheet = term.file("sheet.csv", canvas_gradebook(people))
    export = ("export", term.out, "--gradebook", sheet, "--zero-missing")
    assert "Grade a new one" in grader(*export, code=2).output
    term.grade(canvas(9000, work(one=10), "example1ada_40001"))
    term.grade(early)
    assert "Filled in 2 marks" in grader(*export).output


def test_no_report_goes_to_someone_who_can_still_hand_in(term):
    settle(term)
    term.grade(canvas(9000, work(one=6)) | canvas(9100, work(one=6), "examplebo_40002"))
    export = ("export", term.out, "--feedback", term.root / "reports.zip")
    term.overrides("student,extension\nexamplebo_40002,2999-01-01")
    term.grade()
    assert "examplebo_40002: can hand in until 2999" in grader(*export).output
    assert len(zipfile.ZipFile(export[-1]).namelist()) == 1
    term.overrides("student,extension\n*,2999-01-01")
    term.grade()
    assert "until 2999" in grader(*export, code=2).output
    settle(term, 'show = "all"')
    term.grade()
    assert "Wrote 2 reports" in grader(*export).output


@pytest.mark.parametrize(
    ("counts", "files"),
    [("best", work(one=0)), ("last", {"one.pdf": "%PDF-1.4"}), ("best", {"scan.pdf": "%PDF-1.4"})],
)
def test_free_days_are_spent_on_a_mark_that_staff_gave(term, counts, files):
    settle(term, f'counts = "{counts}"', "free_days = 3")
    hand_in(term, -1, work(one=10), 2)
    hand_in(term, 30, files)
    term.overrides(f"student,exercise,score\n{ADA},one,8")
    term.grade()
    assert term.totals[ADA] == 8 and "1 free day left" in term.read(f"feedback/{ADA}.txt")


def test_a_late_scan_beside_typed_work_is_late_too(term):
    settle(term)
    hand_in(term, 30, work(one=10) | {"two.pdf": "%PDF-1.4"})
    term.overrides(f"student,exercise,score\n{ADA},two,10")
    term.grade()
    assert term.totals[ADA] == 16


def test_a_download_with_no_assignment_named_replaces_no_earlier_work(term):
    term.grade(canvas(9000, work(one=6)))
    said = term.grade(canvas(9100, work(one=10, three=10)), assignment="", code=2)
    assert "work for hw1" in said and list(term.totals.values()) == [6]


@pytest.mark.parametrize(
    ("resit", "is_told"), [("", True), (f"{RESIT}\nopens = 2999-01-01", False)]
)
def test_an_exams_reports_do_not_prepare_for_its_resit(term, resit, is_told):
    settle(term, late=resit)
    mistake = '"""That is three times."""\n' + answer("one", 6)
    write(term.course, {"solutions/ch/one/mistakes/tripled.py": mistake})
    term.grade(canvas(9000, work(one=6, two=10)))
    grader("export", term.out, "-ehw1", "--feedback", term.root / "reports.zip")
    with zipfile.ZipFile(term.root / "reports.zip") as reports:
        report = reports.read(reports.namelist()[0]).decode()
    assert "16 / 20" in report
    assert ("three times" in report) == is_told


def test_a_mark_or_a_report_of_one_sitting_is_not_taken_for_the_others(term):
    settle(term, late=f"{RESIT}\nopens = 2999-01-01")
    people = [Member(n, "Ada", f"Example{n}") for n in (1, 2, 3)]
    ada, bo, cy = (f"example{n}ada_4000{n}" for n in (1, 2, 3))
    each = (canvas(9000 + 10 * n, work(one=6), who) for n, who in enumerate((ada, bo, cy)))
    term.grade({name: text for files in each for name, text in files.items()})
    term.grade(canvas(9100, work(one=10), ada), assignment="resit")
    said = grader("export", term.out, "-eHW1", "--feedback", term.root / "reports.zip").output
    assert "Wrote 2 reports" in said and f"{ada}: their mark is from their work for resit" in said
    term.overrides(f"student,assignment,score\n{ada},hw1,7\n{bo},resit,9")
    term.grade(assignment="resit")
    assert term.totals == {ada: "review", bo: 9, cy: 6}
    assert [mark for mark in term.export(canvas_gradebook(people), "-eresit") if mark] == ["9"]


def test_a_score_for_work_done_alone_does_not_reach_a_later_teammate(term):
    def handed_in(number, score, members):
        people = "".join(f"  - :name: {who}\n    :email: {who}@example.edu\n" for who in members)
        metadata = f"s_{number}:\n  :submitters:\n{people}"
        return {f"s_{number}/one.py": answer("one", score), "submission_metadata.yml": metadata}

    term.overrides("student,exercise,score,comment\na@example.edu,one,3,PRIVATE")
    term.grade(handed_in(1, 6, "a"))
    term.grade(handed_in(2, 10, "ab"))
    assert list(term.totals.values()) == ["review", 10]


def test_a_canvas_team_gets_no_zeros(term):
    settle(term, "teams = true")
    term.grade(canvas(9000, work(one=10), "example1ada_40001"))
    sheet = canvas_gradebook([Member(n, "Ada", f"Example{n}") for n in (1, 2)])
    assert [mark for mark in term.export(sheet, "--zero-missing") if mark] == ["10"]
    assert "only one member of a team" in term.said


def test_a_late_canvas_team_is_not_exported_while_an_unnamed_student_has_more_time(term):
    settle(term, "teams = true")
    sheet = canvas_gradebook([Member(n, "Ada", f"Example{n}") for n in (1, 2, 3)])
    roster = term.file("roster.csv", sheet)
    files = canvas(9000, work(one=10), "example1ada_LATE_40001")
    files |= canvas(9001, work(one=10), "example3ada_40003")
    term.overrides("student,assignment,extension\n40002,hw1,3 days")
    term.grade(files, "--roster", roster)
    assert [mark for mark in term.export(sheet) if mark] == ["10"]
    assert "does not say whether example2ada_40002" in " ".join(term.said.split())
    term.overrides("student,assignment,extension\n40001,hw1,3 days")
    term.grade(files)
    assert [mark for mark in term.export(sheet) if mark] == ["10", "10"]


def test_a_folder_that_is_added_under_a_students_own_id_holds_their_row(term):
    ada = Member(1, "Ada", "Example1", work(one=6))
    emailed = {f"{ada.username}/{name}": text for name, text in work(one=10).items()}
    term.grade(dict(DOWNLOADS["blackboard"]([ada])) | emailed)
    assert term.export(blackboard_gradebook([ada])) == ["Needs Grading"]


def test_a_row_for_one_assignment_goes_before_the_row_for_all(term):
    settle(term)
    late = Member(1, "Ada", "Example1", work(one=10), DUE + timedelta(days=4))
    term.overrides(
        f"student,assignment,extension\n{late.username},*,1 day\n{late.username},hw1,5 days"
    )
    term.grade(dict(DOWNLOADS["blackboard"]([late])))
    assert list(term.totals.values()) == [10]


def test_a_worksheet_that_was_older_than_its_download_is_corrected(term):
    settle(term)
    stale = Member(1, "Ada", "Example1", work(one=10), DUE - timedelta(days=1))
    fresh = Member(1, "Ada", "Example1", work(one=10), DUE + timedelta(days=3))
    download = term.download(dict(DOWNLOADS["moodle"]([fresh])))
    term.grade(download, "--roster", term.file("old.csv", moodle_gradebook([stale])))
    assert list(term.totals.values()) == [10]
    term.grade(download, "--roster", term.file("new.csv", moodle_gradebook([fresh])))
    assert list(term.totals.values()) < [10]


def test_moodle_work_that_was_never_timed_is_reviewed_and_another_worksheet_is_refused(term):
    settle(term, "closes = 2026-01-16T17:00:00")
    first = Member(1, "Ada", "Example1", work(one=10))
    term.grade(dict(DOWNLOADS["moodle"]([first])))
    again = Member(1, "Ada", "Example1", work(one=6), DUE + timedelta(days=5))
    download = term.download(dict(DOWNLOADS["moodle"]([again])))
    term.grade(download, "--roster", term.file("w.csv", moodle_gradebook([again])))
    assert list(term.totals.values()) == ["review"]
    other = term.file("other.csv", moodle_gradebook([again]).replace(b"7001", b"8001"))
    said = grader("export", term.out, "--gradebook", other, code=2).output
    assert "worksheet of another assignment" in said


def test_a_new_deadline_stops_an_export_and_rules_that_were_never_recorded_do_not(term):
    settle(term, text='timezone = "Europe/London"')
    term.grade(canvas(9000, work(one=10), "example1ada_40001"), assignment="one")
    settle(term)
    sheet = canvas_gradebook([Member(1, "Ada", "Example1")])
    export = ("export", term.out, "--gradebook", term.file("s.csv", sheet))
    assert "Grade again first" in grader(*export, code=2).output
    term.grade()
    with database.opened(term.out / "gradebook.sqlite") as book:
        book.keep_state(replace(book.state(Policy), rules={}))  # as in format 2
        book.commit()
    assert "Filled in 1 mark" in grader(*export).output


def test_a_faulty_question_of_an_exam_is_not_given_in_a_resit_that_is_set_later(term):
    settle(term)
    term.overrides("student,exercise,check,score\n*,one,test_value,full")
    people = [Member(n, "Ada", f"Example{n}", work(one=6), DUE) for n in (1, 2)]
    term.grade(DOWNLOADS["blackboard"](people))
    settle(term, late=RESIT)
    again = Member(1, "Ada", "Example1", work(one=6), datetime(2026, 2, 20))
    term.grade(DOWNLOADS["blackboard"]([again]), assignment="resit")
    assert term.totals == {ADA: 6, BO: 10}


def test_a_students_mark_is_reviewed_once_the_class_is_given_more(term):
    settle(term)
    rows = f"student,exercise,check,score\n{ADA},one,test_value,2\n"
    term.overrides(rows)
    hand_in(term, -1, work(one=6))
    term.overrides(rows + "*,one,test_value,4")
    term.grade()
    assert term.totals == {ADA: "review"}


def test_an_undated_assignment_does_not_lift_a_deadline(term):
    settle(term, late='[assignments.revision]\nexercises = ["one", "two"]')
    download = DOWNLOADS["blackboard"]([Member(1, "Ada", "Example1", work(one=6), DUE)])
    assert "Say which" in term.grade(download, assignment="one two", code=2)
