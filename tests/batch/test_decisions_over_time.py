"""What staff decided still holds, or is reviewed, once more is known or the rules have changed."""

import os
from datetime import datetime, timedelta, timezone

import pytest
from downloads import DOWNLOADS, Member, canvas_gradebook, moodle_gradebook, write_folder
from support import grader, write
from term import SETTINGS, answer, work

from grader.course.course import load_course
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.deciding import new_decision
from grader.gradebook.records import Extension, Score
from grader.server.stops import require_zone

pytestmark = pytest.mark.slow

PAST = SETTINGS.replace("2027-", "2026-")
DUE = datetime(2026, 1, 15, 17)
ADA = "user_1"


def settle(term, hw1="", text=PAST):
    text = text.replace("[assignments.hw2]", f"{hw1}\n[assignments.hw2]")
    write(term.course, {"exercises/course.toml": text})


def ada(hours, files):
    return Member(1, "Ada", "Example", files, DUE + timedelta(hours=hours))


def hand_in(term, hours, files):
    term.grade(DOWNLOADS["blackboard"]([ada(hours, files)]))


def decide_at_the_desk(term, who, ruling, exercises):
    with database.reopened(term.out / "gradebook.sqlite") as book:
        [person] = [one for one in book.people() if one.student.id == who]
        history = book.history(person)
        book.add_decision(history, new_decision(ruling, exercises, history))
        book.commit()


def test_a_moodle_teams_decisions_go_to_its_members(term):
    settle(term)
    term.grade({"Red_71_assignsubmission_file/one.py": answer("one", 6)})
    decide_at_the_desk(term, "red_71", Score(3, "one", "test_value"), ["one"])
    decide_at_the_desk(term, "red_71", Extension(days=3), ["one", "two"])
    late = '"Saturday, 17 January 2026, 10:00 AM"'
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (submission)\n"
    sheet += "".join(f"Participant 700{n},Ada Example{n},Red,,20,{late}\n" for n in (1, 2))
    term.grade(None, "--roster", term.file("worksheet.csv", sheet))
    assert list(term.totals.values()) == [9, 9]


def test_an_extension_from_before_the_teams_hand_in_reaches_all_of_it(term):
    def download(name, time, *people):
        members = "".join(f"  - :email: {who}@example.edu\n" for who in people)
        about = f"{name}:\n  :submitters:\n{members}  :created_at: {time} Z\n"
        return {"submission_metadata.yml": about, f"{name}/one.py": answer("one")}

    settle(term)
    roster = term.file("roster.csv", "email\na@example.edu\nb@example.edu\nc@example.edu")
    term.grade(download("s_1", "2026-01-15 10:00:00", "c"), "--roster", roster)
    decide_at_the_desk(term, "a@example.edu", Extension(days=3), ["one", "two"])
    term.grade(download("s_2", "2026-01-17 10:00:00", "a", "b"))
    assert list(term.totals.values()) == [10, 10, 10]


def test_a_mark_does_not_pass_to_the_work_that_a_new_deadline_lets_in(term):
    settle(term, "closes = 2026-01-15T17:00:00")
    hand_in(term, -1, work(one=0))
    hand_in(term, 24, work(one=10))
    term.overrides(f"student,exercise,score\n{ADA},one,3")
    term.grade()
    assert term.totals[ADA] == 3
    settle(term, "closes = 2026-01-18T17:00:00")
    term.grade()
    assert term.totals[ADA] == "review"


def test_a_lowered_mark_does_not_stand_over_a_better_attempt_unseen(term):
    settle(term, 'counts = "best"')
    hand_in(term, -9, work(one=10))
    term.overrides(f"student,exercise,score\n{ADA},one,2")
    term.grade()
    assert term.totals[ADA] == 2
    hand_in(term, -1, work(one=6))
    assert term.totals[ADA] == "review"
    term.overrides(f"student,exercise,score\n{ADA},one,6")
    term.grade()
    assert term.totals[ADA] == 6


def test_a_worksheets_time_from_after_the_download_does_not_date_it(term):
    settle(term)
    again = ada(48, work(one=10))
    download = term.download(DOWNLOADS["moodle"]([again]))
    os.utime(download, (DUE.timestamp(), DUE.timestamp()))
    sheet = moodle_gradebook([again])
    term.grade(download, "--roster", term.file("worksheet.csv", sheet))
    assert list(term.totals.values()) == [10]
    assert term.export(sheet) == [""] and "Download the work again" in " ".join(term.said.split())


def test_a_students_own_mark_is_not_raised_unseen_by_a_faulty_question(term):
    settle(term)
    hand_in(term, -1, work(one=10))
    head, full = "student,exercise,check,score,comment\n", "*,one,test_value,full,\n"
    copied = f"{ADA},one,test_value,0,Copied"
    for rows, total in ((copied, 6), (full + copied, "review"), (f"{full}{copied} anyway", 6)):
        term.overrides(head + rows)
        term.grade()
        assert term.totals[ADA] == total


def test_no_penalty_is_taken_from_given_marks_under_a_mark_of_staffs(term):
    settle(term)
    hand_in(term, 30, work(one=6))
    term.overrides(f"student,exercise,check,score\n*,one,test_value,full\n{ADA},one,,10")
    term.grade()
    assert term.totals[ADA] == 8.8


def test_a_file_that_came_by_mail_makes_no_download_fresh(term):
    settle(term)
    download = term.download(DOWNLOADS["blackboard"]([ada(-50, work(one=10))]))
    os.utime(download, (DUE.timestamp() - 10**5,) * 2)
    term.grade(download)
    term.grade(write_folder(term.root / "mail", {"cy/one.py": answer("one")}))
    sheet = term.file("sheet.csv", canvas_gradebook([ada(0, {})]))
    said = grader("export", term.out, "--gradebook", sheet, "--zero-missing", code=2).output
    assert "The download is from" in said


def test_without_a_zone_reports_wait_until_the_time_is_up_everywhere(term):
    due = datetime.now(timezone.utc) - timedelta(hours=3)
    text = f'[assignments.hw1]\nexercises = ["one"]\ndue = {due:%Y-%m-%dT%H:%M:%S}'
    write(term.course, {"exercises/course.toml": text})
    hand_in(term, 0, work(one=10))
    said = grader("export", term.out, "--feedback", term.root / "reports.zip", code=2).output
    assert "can hand in until" in said
    with pytest.raises(GraderError, match="no time zone"):
        require_zone(load_course(term.course))


def test_an_exam_is_not_taken_for_a_resit_that_has_more_exercises(term):
    resit = '[assignments.resit]\nexercises = ["one", "two"]\ndue = 2026-03-01T17:00:00'
    settle(term, text=PAST.replace('exercises = ["one", "two"]', 'exercises = ["one"]') + resit)
    hand_in(term, -1, work(one=10))
    bo = Member(2, "Bo", "Example", work(one=10, two=10), datetime(2026, 2, 20))
    term.grade(DOWNLOADS["blackboard"]([bo]), assignment="resit")
    assert term.export(canvas_gradebook([ada(0, {}), bo]), "-eresit") == ["20"]
