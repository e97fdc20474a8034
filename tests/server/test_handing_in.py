"""What a student can hand in, and what they are shown of it."""

import io
import json
import resource
import zipfile

import pytest
from clusters import LocalCluster
from marking import CHECKS, STUB, essay
from serving import Person, Served, hours
from support import eventually, gradebook, grader, linux, write
from term import Term, answer, stub, work

from grader.course.course import load_course
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.attempts import marked_for_another
from grader.gradebook.decisions import deals
from grader.server.stops import require_data_apart
from grader.student.submitting import packed

pytestmark = [linux, pytest.mark.slow]

PUBLIC = "def test_runs(student):\n    assert student.{name}(1) != 0\n"


def settings(hw1="", hw2="", late=""):
    return f"""title = "Term"
timezone = "UTC"
[assignments.hw1]
exercises = ["one", "two"]
{hw1}
[assignments.hw2]
exercises = ["three"]
{hw2}
[late]
percent_per_day = 10
{late}"""


def course_of(root, text):
    term = Term(root)
    checks = {
        f"exercises/ch/checks/test_{one}.py": PUBLIC.format(name=one) for one in ("one", "two")
    }
    write(term.course, {"exercises/course.toml": text} | checks)
    return term


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """hw1 is open, with hidden results held back. hw2 has not opened."""
    text = settings(
        f"due = {hours(5)}\nattempts_per_day = 3\ncounts = 'best'", f"opens = {hours(5)}"
    )
    term = course_of(tmp_path_factory.mktemp("served"), text)
    with Served(term.course, term.out) as served:
        yield served


def test_submit_reports_as_check_does_and_shows_only_public_checks(served, tmp_path):
    [ada] = served.invite("id\nada")
    folder = write(tmp_path / "work", work(one=6))
    run = grader("submit", folder, "--to", ada.link, "--format", "json")
    result = json.loads(run.stdout)
    assert "Receipt 1-" in run.stderr and (result["score"], result["public_only"]) == (1, True)
    assert [one["name"] for one in result["exercises"][0]["checks"]] == ["test_runs"]
    assert "the same as your last" in grader("submit", folder, "--to", ada.link).stderr
    write(folder, {"one.py": "def one(x):\n    return 0\n"})
    grader("submit", folder / "one.py", "--to", ada.link, code=1)
    assert "Did you mean" in grader("submit", folder, "--to", ada.link, "-etow", code=2).output


def test_nothing_on_a_page_depends_on_a_hidden_check(served):
    def pages(who, scores):
        [person] = served.invite(f"id,name\n{who},Same")
        for score in scores:
            person.hands_in(work(one=score))
        paths = ("", "assignments/hw1/", "assignments/hw1/mark")
        return [
            person.reads(path).translate(dict.fromkeys(b"0123456789")) for path in paths
        ], person.get("attempts/2").json()["result"]

    assert pages("right_first", (10, 6)) == pages("right_last", (6, 10))


def test_nothing_is_served_before_it_opens(served):
    [bo] = served.invite("id\nbo")
    assert "hw2 Opens" in bo.reads()
    for path in ("", "mark", "site/three.html", "site/handout.zip", "site/drafts"):
        assert bo.get(f"assignments/hw2/{path}").status_code == 404
    assert bo.sends(work(three=10), "three").status_code == 400
    assert bo.hands_in(work(three=10))["score"] == 0
    handout = zipfile.ZipFile(io.BytesIO(bo.get("assignments/hw1/site/handout.zip").content))
    names = " ".join(handout.namelist())
    assert "one.py" in names and "three" not in names and "solutions" not in names
    assert bo.get("assignments/hw1/site/..%2f..%2f..%2fgradebook.sqlite").status_code == 404


def test_only_new_work_for_an_exercise_costs_an_attempt(served):
    [cy] = served.invite("id\ncy")
    cy.hands_in({"one.docx": "x"})
    assert cy.sends({"work.zip": "no zip"}).status_code == 400
    for remark in "abc":
        cy.hands_in({"one.py": answer("one") + f"{remark} = 1", "two.py": answer("two")})
    assert (
        "0 of 3 attempts left today" in (page := cy.reads("assignments/hw1/")) and "2 of 3" in page
    )
    for names in (["one"], []):
        assert "Nothing was handed in. You have used" in cy.sends(work(one=6), *names).text
    assert [one["name"] for one in cy.hands_in(work(one=6, two=6))["exercises"]] == ["two"]


def test_an_attempt_that_waits_uses_up_no_turn_of_another_exercise(served):
    [pat] = served.invite("id\npat")
    for number in range(3):
        assert pat.sends({"one.py": answer("one") + f"import time\ntime.sleep(0.{number + 3})"}).ok
    assert pat.hands_in(work(two=10), "two")["score"] == 1


def test_a_second_file_does_not_tell_which_of_two_answers_is_right(served):
    def told(who, first, second):
        [person] = served.invite(f"id\n{who}")
        return person.hands_in({"one.py": answer("one", first), "one_v2.py": answer("one", second)})

    assert told("quin", 10, 6) == told("ray", 6, 10)


def test_a_team_hands_in_together_where_the_assignment_says_so_and_keeps_its_members(tmp_path):
    term = course_of(
        tmp_path, settings(f"teams = true\ndue = {hours(-5)}\ncloses = {hours(-4)}\nshow = 'all'")
    )
    term.overrides("student,assignment,extension,comment\ncy,hw1,2 days,Illness")
    with Served(term.course, term.out) as served:
        cy, di, ed, fi = people = served.invite("id,team\ncy,a\ndi,a\ned,b\nfi,b")
        eventually(lambda: "with the extension" in cy.reads())  # the row waited for the invitation
        [cy] = served.invite("id\ncy")
        cy.hands_in(work(one=10), "hw1")
        cy.hands_in(work(three=10), "hw2")
        assert di.feedback(1)["score"] == 11 and "11 / 22" in di.reads()
        assert di.get("attempts/2").status_code == ed.get("attempts/1").status_code == 404
        assert "Illness" in cy.reads("assignments/hw1/mark") and "Illness" not in di.reads(
            "assignments/hw1/mark"
        )
        part = write(tmp_path, {"part.csv": "id,team\ncy,a\ned,a"}) / "part.csv"
        assert (
            "also has di"
            in grader("invite", term.out, "--roster", part, "--url", served.url, code=2).output
        )
        served.invite("id,team\ncy,a\ned,a\ndi,b\nfi,b")
        assert "not for all" in ed.sends(work(one=0), "hw1").json()["receipt"]
        cy.hands_in(work(two=6), "two")
        assert [one.get("attempts/2").ok for one in people] == [True, True, False, False]
        assert di.feedback(2)["score"] == 7 and fi.get("attempts/1").status_code == 404


def test_what_is_for_one_student_does_not_reach_another(tmp_path):
    term = course_of(tmp_path, settings(f"teams = true\ndue = {hours(-5)}\nshow = 'all'"))
    term.overrides("student,assignment,extension,team\nada,hw1,2 days,no")
    with Served(term.course, term.out) as served:
        ada, bo, cy, di = served.invite("id,team\nada,a\nbo,a\ncy,b\ndi,b")
        eventually(lambda: "with the extension" in ada.reads())
        bo.hands_in(work(one=10), "hw1")
        eventually(lambda: "11 / 22" in ada.reads() and "9.9 / 22" in bo.reads())
        served.invite("id,team\ncy,")
        cy.hands_in(work(one=10), "hw1")
        assert di.get("attempts/1").status_code == 404
        [ed] = served.invite("id,name,email\ned,Ed,office@example.org")
        ed.hands_in(work(one=10), "hw1")
        [fi] = served.invite("id,name,email\nfi,Fi,office@example.org")
        assert fi.get("attempts/1").status_code == 404


def test_a_team_has_its_longest_extension_and_a_resit_its_own_teams(tmp_path):
    resit = "[assignments.resit]\nexercises = ['one']\nteams = true\nshow = 'all'"
    term = course_of(tmp_path, settings(f"teams = true\ndue = {hours(-50)}\nshow = 'all'", resit))
    term.overrides("student,assignment,extension\nada,hw1,1 day\nbo,hw1,5 days")
    with Served(term.course, term.out) as served:
        ada, bo, cy = served.invite("id,team\nada,a\nbo,a\ncy,b")
        eventually(lambda: "with the extension" in bo.reads())
        bo.hands_in(work(one=10), "hw1")
        eventually(lambda: "11 / 22" in ada.reads())
        assert "resit Not handed in" in ada.reads()
        served.invite("id,team\nada,\nbo,b\ncy,b")
        bo.hands_in(work(one=6), "resit")
        assert cy.get("attempts/1").ok and not ada.get("attempts/2").ok


def test_a_column_of_ids_may_hold_student_numbers(served):
    [kim] = served.invite("username,student number\nkim,20231")
    kim.hands_in(work(one=10), "one")
    [again] = served.invite("id\n20231")
    assert again.get("attempts/1").ok


def test_a_folder_goes_to_the_open_assignment_whatever_its_file_is_called(tmp_path):
    term = course_of(tmp_path, settings(f"due = {hours(-5)}", f"due = {hours(5)}"))
    with Served(term.course, term.out) as served:
        [ada] = served.invite("id\nada")
        files = work(one=10) | {"three (1).py": work(three=10)["three.py"]}
        assert "for hw2, received" in ada.sends(files).json()["receipt"]
        assert "Say what it is for" in ada.sends(work(one=6) | {"scratch.py": "x = 1"}).text


def test_a_mark_does_not_reach_another_team_of_the_same_name(tmp_path):
    term = course_of(tmp_path, settings("teams = true"))
    with Served(term.course, term.out) as served:
        [head], [ada, bo] = (
            served.invite("id\nhead", "--instructors"),
            served.invite("id,team\nada,a\nbo,a"),
        )
        ada.hands_in(work(one=10), "hw1")
        cy, _, _, _ = served.invite("id,team,email\ncy,a,\ndi,a,\nada,b,n/a\nbo,b,")
        cy.hands_in(work(one=6), "hw1")
        form = {"seen": "1.0", "exercise": "one", "points": "3", "by": ""}
        assert head.post("desk/staff/ada/score", json=form).ok
        assert "3 / 22" in bo.reads() and "7 / 22" in cy.reads()
        [late] = served.invite("id,email\ned,n/a")
        assert "3 / 22" not in late.reads()


def test_an_exam_and_its_resit_have_their_own_decisions(tmp_path):
    resit = f'[assignments.resit]\nexercises = ["three"]\ndue = {hours(-30)}\nshow = "all"'
    term = course_of(tmp_path, settings(hw2=f"due = {hours(-99)}\nshow = 'all'", late=resit))
    with Served(term.course, term.out) as served:
        [head], [ada, _] = served.invite("id\nhead", "--instructors"), served.invite("id\nada\nbo")
        ada.hands_in(work(three=10), "resit")

        def mark_after(address, **form):
            assert head.post(f"desk/{address}", json={"by": "", **form}).ok
            return ada.reads().partition("resit ")[2].split()[0]

        own, whole = "staff/ada/extension", "class/extension"
        assert mark_after(own, seen="1.0", exercises="three/hw2", text="9") == "8"
        assert mark_after(whole, students=["ada -"], exercises="three/resit", text="9") == "10"
        assert head.reads("desk/staff/ada.html").count("Withdraw") == 2
        assert mark_after(own, seen="1.2", exercises="three/resit", remove=True) == "8"
        form = {"by": "", "seen": "0.0", "exercises": "three/hw2", "points": "7"}
        assert head.post("desk/staff/bo/score", json=form).ok
    with database.opened(term.out / "gradebook.sqlite") as book:
        on_paper, policy = book.history(book.people()[1]), book.policy()
    others = [marked_for_another(on_paper, policy, ["three"], name) for name in ("hw2", "resit")]
    assert others == ["", "hw2"]


def test_work_and_drafts_follow_renames_and_an_exercise_that_is_put_off(tmp_path):
    term = course_of(tmp_path, settings())
    with Served(term.course, term.out) as served:
        ada, bo = served.invite("id\nada\nbo")
        ada.hands_in(work(one=10), "hw1")
        bo.hands_in(work(one=10, two=10), "hw1")
        assert ada.post("assignments/hw2/site/drafts/three", json={"code": "mine"}).ok
        (term.course / "exercises/ch/three.py").rename(term.course / "exercises/ch/four.py")
        (term.course / "solutions/ch/three").rename(term.course / "solutions/ch/four")
        text = settings().replace(', "two"', "").replace('"three"', '"two", "four"')
        write(term.course, {"exercises/course.toml": f'{text}\n[exercises.four]\nwas = "three"'})
        eventually(lambda: "hw2 11 / 21" in bo.reads())
        assert "hw2 Not handed in" in ada.reads()
        assert ada.get("assignments/hw2/site/drafts").json()["drafts"]["four"]["code"] == "mine"
        from_an_old_tab = {"code": "mine, and more", "version": 1}
        assert ada.post("assignments/hw2/site/drafts/three", json=from_an_old_tab).ok
        assert "more" in ada.get("assignments/hw2/site/drafts").json()["drafts"]["four"]["code"]


def test_what_is_withheld_stays_so_and_a_resit_takes_its_name(tmp_path):
    resit = '[assignments.resit]\nexercises = ["one"]\n' + f"due = {hours(9)}"
    term = course_of(tmp_path, settings(f"due = {hours(5)}", late=resit))
    with Served(term.course, term.out) as served:
        [ada], [head] = served.invite("id\nada"), served.invite("id\nhead", "--instructors")
        ada.hands_in(work(one=6, two=6), "hw1")
        assert head.post(
            "desk/staff/ada/score",
            json={"seen": "1.0", "exercise": "one", "points": "7", "by": ""},
        ).ok
        assert "not for resit" in ada.sends(work(one=10)).json()["receipt"]
        assert ada.feedback(2) and "Staff set" not in ada.reads("assignments/hw1/mark")
        write(
            term.course,
            {"exercises/course.toml": settings(f"due = {hours(5)}").replace(', "two"', "")},
        )
        eventually(lambda: "resit" not in ada.reads())
        assert [len(one["checks"]) for one in ada.feedback(1)["exercises"]] == [1, 1]


def test_an_exams_data_is_not_taken_for_a_homeworks_of_the_same_name(tmp_path):
    term = course_of(tmp_path, settings(hw2=f"opens = {hours(5)}"))
    for folder, name in (("first", "one"), ("exam", "three")):
        files = {f"exercises/ch/{folder}/train.csv": "1"}
        files[f"solutions/ch/{name}/reference.py"] = answer(name, remark=f"{folder}/train.csv")
        write(term.course, files)
    with pytest.raises(GraderError, match=r"exam/train\.csv is for hw2"):
        require_data_apart(load_course(term.course))


@pytest.mark.parametrize("file", ["start.py", "lesson_figures/exam.svg"])
def test_an_exams_starting_file_or_figure_does_not_go_out_early(tmp_path, file):
    own = '\n[exercises.three]\nstudent_files = ["start.py"]'
    term = course_of(tmp_path, settings(hw2=f"opens = {hours(5)}") + own)
    stub = term.course / "exercises/ch/three.py"
    stub.write_text(stub.read_text() + "\n# ![](lesson_figures/exam.svg)\n")
    require_data_apart(load_course(term.course))
    write(term.course, {f"exercises/ch/{file}": "x = 1"})
    with pytest.raises(GraderError, match=f"{file} is for hw2"):
        require_data_apart(load_course(term.course))


def test_a_course_that_would_give_out_an_exam_early_is_not_served(tmp_path):
    term = course_of(tmp_path, settings(hw2=f"opens = {hours(5)}"))
    with Served(term.course, term.out) as served:
        [ada], [head] = served.invite("id\nada"), served.invite("id\nhead", "--instructors")
        files = {
            "exercises/ch/exam.csv": "1",
            "solutions/ch/three/reference.py": answer("three", remark="exam.csv"),
        }
        write(term.course, files)
        eventually(lambda: "a chapter of their own" in head.reads())
        unset = settings().replace('[assignments.hw2]\nexercises = ["three"]', "")
        write(term.course, {"exercises/course.toml": unset})
        eventually(lambda: "no assignment yet" in head.reads())
        write(term.course, {"exercises/course.toml": ""})
        eventually(lambda: "has no assignments now" in head.reads())
        assert "hw2 Opens" in ada.reads()


def test_drafts_follow_a_student_and_an_older_one_replaces_nothing(served):
    gus, hal = served.invite("id\ngus\nhal")
    address = "assignments/hw1/site/drafts"
    assert gus.post(f"{address}/one", json={"code": "first"}).json()["version"] == 1
    clash = gus.post(f"{address}/one", json={"code": "other", "version": 0})
    assert (clash.status_code, clash.json()["code"]) == (409, "first")
    assert hal.get(address).json()["drafts"] == {}


def test_limits_are_refused_at_once(served):
    [ivy] = served.invite("id\nivy")
    assert "30 MB" in ivy.sends({"one.py": "#" * 31_000_000}).text
    codes = [ivy.sends({}).status_code for _ in range(200)]
    assert codes[0] == 400 and 429 in codes


def test_a_students_code_cannot_read_the_servers_files(served):
    [jo] = served.invite("id\njo")
    for name in ("gradebook.sqlite", "server.sqlite"):
        source = (
            f"def one(x):\n    raise ValueError(open({str(served.out / name)!r}, 'rb').read(6))\n"
        )
        told = json.dumps(jo.hands_in({"one.py": source}))
        assert "b'SQLite'" not in told and "test_runs" in told


def test_a_revoked_link_stops_and_no_link_is_stored_or_logged(served):
    [kim], [again] = served.invite("id\nkim"), served.invite("id\nkim")
    assert kim.get().ok and again.get().ok
    kim.hands_in(work(one=10))
    grader("invite", served.out, "--revoke", "Kim")
    assert (kim.get().status_code, again.sends(work(one=6)).status_code) == (403, 403)
    key = kim.link.split("/")[-2].encode()
    files = [served.log, *served.out.glob("*.sqlite")]
    assert not any(key in path.read_bytes() for path in files)


def test_a_full_disk_acknowledges_nothing(served):
    [lu] = served.invite("id\nlu")
    eventually(served.is_idle)
    old = resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (20_000, old[1]))
    try:
        refused = lu.sends(work(one=10))
    finally:
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, old)
    assert refused.status_code == 503 and "nothing of it was stored" in refused.text
    assert lu.get("attempts/1").status_code == 404 and lu.hands_in(work(one=10))["score"] == 1


def test_a_backup_is_a_whole_results_folder_and_a_run_stays_out(served, tmp_path):
    [mo] = served.invite("id\nmo")
    mo.hands_in(work(one=10))
    run = ("grade", write(tmp_path / "in", {"mo/one.py": answer("one")}), "--out", served.out)
    assert "A server" in grader(*run, code=2).output
    grader("backup", served.out, tmp_path / "copy")
    with Served(served.course, tmp_path / "copy") as restored:
        assert Person(mo.link.replace(served.url, restored.url)).feedback(1)["score"] == 1
    assert gradebook(tmp_path / "copy")["mo"]["total"] == "11"


def test_late_work_the_close_extensions_and_edits_with_the_server_up(tmp_path):
    term = course_of(
        tmp_path,
        settings(f"due = {hours(-30)}\ncloses = {hours(5)}", f"due = {hours(5)}", "free_days = 1"),
    )
    with Served(term.course, term.out) as served:
        ada, bo = served.invite("id\nada\nbo")
        whole = ada.sends(work(one=10, three=10)).json()["receipt"]
        assert "for hw2," in whole and "not for hw1" in whole
        assert "It is late" in ada.sends(work(one=6)).json()["receipt"]
        assert ada.feedback(2)["public_only"] and "0 free late days" in ada.reads()

        term.overrides("student,assignment,extension\nbo,hw1,3 days")
        closed = settings(f"due = {hours(-30)}\ncloses = {hours(-1)}", f"due = {hours(5)}")
        write(term.course, {"exercises/course.toml": closed})
        eventually(lambda: "with the extension" in bo.reads() and "It is closed" in ada.reads())
        assert "does not count" in ada.sends(work(one=10)).json()["receipt"]
        assert ada.feedback(3)["public_only"]  # for Bo can still hand in

        term.overrides("student,assignment,extension\n")
        eventually(lambda: not ada.feedback(2)["public_only"])
        term.edit_checks("one", 5)
        eventually(lambda: ada.feedback(3)["score"] == 12)

        [head] = served.invite("id\nhead", "--instructors")
        write(term.course, {"exercises/course.toml": "["})
        eventually(lambda: "as it was before its last edit" in head.reads())
        assert bo.hands_in(work(one=10), "one")["score"] == 12


def test_each_student_has_their_own_variant(tmp_path):
    course = tmp_path / "course"
    grader("new", "course", course)
    write(course, {"solutions/seed.txt": "seed"})
    grader("new", "exercise", "exam", "--variants", "--course", course)
    with Served(course, tmp_path / "out") as served:
        stubs = {}
        for person in served.invite("id\nada\nbo\ncy\ndi\ned"):
            handout = person.get("assignments/01_basics/site/handout.zip").content
            stubs[
                zipfile.ZipFile(io.BytesIO(handout)).read("exercises/01_basics/exam.py").decode()
            ] = person
            if len(stubs) == 2:
                break
        (stub, source), (_, copier) = stubs.items()
        exec(stub, given := {})
        error = given["sd"] / given["n"] ** 0.5
        solved = stub.replace("error = ...", f"error = {error}").replace(
            "t = ...", f"t = {(given['mean'] - 5) / error}"
        )
        assert source.hands_in({"exam.py": solved})["score"] == 10
        assert copier.hands_in({"exam.py": solved})["score"] < 10

        # Handouts that are dealt afterwards, from a larger pool, replace nobody's numbers.
        toml = course / "exercises/course.toml"
        toml.write_text(toml.read_text().replace("variants = 20", "variants = 23"))
        write(tmp_path, {"one.csv": "id\nada"})
        grader(
            "release",
            "--roster",
            tmp_path / "one.csv",
            "--out",
            tmp_path / "handouts",
            "--course",
            course,
        )
    with served:
        assert source.feedback(1)["score"] == 10 and "10 / 10" in source.reads()


def test_hand_marks_wait_to_be_published_and_bear_their_markers_name(tmp_path):
    files = {
        "exercises/one/essay.py": STUB,
        "solutions/seed.txt": "seed",
        "solutions/one/essay/reference.py": essay("MODEL"),
        "solutions/one/essay/test_essay_hidden.py": CHECKS,
    }
    with Served(write(tmp_path / "course", files), tmp_path / "out") as served:
        [ada] = served.invite("id\nada")
        tess, head = served.invite("id,name,role\nt,Tess,TA\nh,Head,Instructor", "--staff")
        ada.hands_in({"essay.py": essay("Because.")})
        form = {"by": "Someone else", "seen": "1.0", "exercise": "essay", "check": "test_why"}
        assert tess.post(
            "desk/staff/ada/score", json=form | {"points": "3", "comment": "Nearly"}
        ).ok
        assert "Tess" in (page := tess.reads("desk/staff/ada.html")) and "Someone else" not in page
        assert "Nearly" not in ada.reads("assignments/one/mark") and "1 / 5 so far" in ada.reads()
        assert head.post("assignments/one/publish").ok
        assert "Nearly" in ada.reads("assignments/one/mark") and "4 / 5" in ada.reads()
        assert tess.post("desk/staff/ada/score", json=form | {"seen": "1.1", "points": "4"}).ok
        exam = f'[assignments.one]\nexercises = ["essay"]\ndue = {hours(1)}\nshow = "all"\n'
        resit = f'[assignments.resit]\nexercises = ["essay"]\nopens = {hours(50)}\nshow = "all"\n'
        write(
            served.course,
            {"exercises/course.toml": f'timezone = "UTC"\n{exam}{resit}due = {hours(60)}'},
        )
        eventually(lambda: "resit" in ada.reads())
        assert "5 / 5" in ada.reads()


def test_a_notebook_hands_itself_in(served, tmp_path, monkeypatch, capsys):
    from grader import submit_notebook

    [ned] = served.invite("id\nned")
    zipfile.ZipFile(io.BytesIO(ned.get("assignments/hw1/site/handout.zip").content)).extractall(
        tmp_path
    )
    monkeypatch.chdir(write(tmp_path, {"exercises/ch/one.py": answer("one")}))
    assert (
        submit_notebook("one", ned.link).result.score == 1 and "Receipt" in capsys.readouterr().out
    )


def test_judges_can_be_a_cluster(tmp_path):
    term = course_of(tmp_path, settings())
    with LocalCluster(tmp_path / "cluster") as cluster:
        cluster.add_machine()
        with Served(term.course, term.out, "--cluster", cluster.address) as served:
            assert served.invite("id\nada")[0].hands_in(work(one=6))["score"] == 7


@pytest.mark.parametrize(
    "options", [("--url", "http://stats.example.edu"), ("--host", "0.0.0.0"), ("--url", "stats")]
)
def test_a_public_address_must_be_https(options, tmp_path):
    assert "https" in grader("serve", tmp_path / "out", *options, code=2).output.lower()
    assert not (tmp_path / "out").exists()


def test_an_exams_marks_do_not_wait_for_a_resit_that_has_not_opened(tmp_path):
    resit = f'[assignments.resit]\nexercises = ["one"]\nopens = {hours(50)}\ndue = {hours(60)}'
    term = course_of(tmp_path, settings(f"due = {hours(-1)}", late=resit))
    with Served(term.course, term.out) as served:
        [ada] = served.invite("id\nada")
        ada.hands_in(work(one=6, two=10), "hw1")
        assert "/ 22" in ada.reads() and "public checks" not in ada.reads()


def test_a_hand_in_without_work_keeps_nobody_out_of_a_later_team(tmp_path):
    term = course_of(tmp_path, settings("teams = true"))
    with Served(term.course, term.out) as served:
        ada, bo = served.invite("id\nada\nbo")
        bo.hands_in({"one.py": stub("one")}, "hw1")
        served.invite("id,team\nada,a\nbo,a")
        ada.hands_in(work(one=10), "hw1")
        assert bo.get("attempts/2").ok


def test_moodles_default_group_is_no_team(tmp_path):
    term = course_of(tmp_path, settings("teams = true"))
    rows = [
        f"Participant {n},{who},{who}@example.edu,Default group,," for n, who in enumerate("ab")
    ]
    roster = "\n".join(["Identifier,Full name,Email address,Group,Grade,Maximum Grade", *rows])
    with Served(term.course, term.out) as served:
        one, other = served.invite(roster)
        one.hands_in(work(one=10), "hw1")
        assert not other.get("attempts/1").ok


def test_a_team_called_0_may_be_none(served, tmp_path):
    roster = write(tmp_path, {"class.csv": "id,team\nzo,0\nzu,0"}) / "class.csv"
    invite = ("invite", served.out, "--roster", roster, "--url", served.url)
    assert "may mean no team" in grader(*invite, "--course", served.course, code=2).output


def test_work_after_the_close_tries_out_no_answer_for_a_resit(tmp_path):
    resit = f'[assignments.resit]\nexercises = ["one"]\nopens = {hours(50)}\ndue = {hours(60)}'
    term = course_of(tmp_path, settings(f"due = {hours(-1)}\ncloses = {hours(-1)}", late=resit))
    with Served(term.course, term.out) as served:
        [ada] = served.invite("id\nada")
        [marked] = ada.hands_in(work(one=6), "hw1")["exercises"]
        assert [check["hidden"] for check in marked["checks"]] == [False]


def test_a_team_shares_an_extension_whichever_exercise_it_has_begun_with(tmp_path):
    term = course_of(tmp_path, settings(f"teams = true\ndue = {hours(5)}"))
    with Served(term.course, term.out) as served:
        [head] = served.invite("id\nhead", "--instructors")
        ada, bo, cy, _ = served.invite("id,team\nada,a\nbo,a\ncy,\ndi,")
        ada.hands_in(work(two=10), "two")
        form = {"by": "", "seen": "1.0", "exercises": "one two", "text": "9"}
        assert head.post("desk/staff/ada/extension", json=form).ok
        assert "with the extension" in bo.reads()
        cy.hands_in(work(one=10), "one")
        served.invite("id,team\ncy,b\ndi,b")
        assert "You handed in one alone" in cy.sends(work(two=10), "hw1").json()["receipt"]


def test_submit_sends_what_a_marker_may_read_and_no_settings(tmp_path):
    files = {"writeup.md": "Twice.", "proof.Rmd": "So.", "keys.cfg": "mine"}
    sent = zipfile.ZipFile(io.BytesIO(packed(write(tmp_path, files | work(one=6)), print)))
    assert [name for name in files if sent.read(name) == files[name].encode()] == [*files][:2]


def test_a_file_that_is_not_kept_is_named_on_the_receipt(served, tmp_path):
    [own] = served.invite("id\nlarge")
    folder = write(tmp_path, work(one=6) | {"proof.rar": "x" * 3_000_000})
    assert "proof.rar is too large" in grader("submit", folder, "--to", own.link).output


def test_a_row_goes_to_the_student_whose_id_is_also_a_teams_name(tmp_path):
    term = course_of(tmp_path, settings("teams = true"))
    with Served(term.course, term.out) as served:
        ada, bob, _ = served.invite("id,team\nada,bob\nbob,\ncy,bob")
        ada.hands_in(work(one=10), "hw1")
        bob.hands_in(work(one=0), "hw1")
    write(term.out, {"overrides.csv": "student,exercise,score\nbob,one,6"})
    with served, database.opened(term.out / "gradebook.sqlite") as book:
        histories = map(book.history, book.people())
        assert [one.person.student.id for one in histories if one.decisions] == ["bob"]


def test_a_restart_deals_no_variant_that_nobody_has_opened(tmp_path):
    course = tmp_path / "course"
    grader("new", "course", course)
    for name in ("quiz", "exam"):
        grader("new", "exercise", name, "--variants", "--chapter", name, "--course", course)
    with Served(course, tmp_path / "out") as served:
        [ada] = served.invite("id\nada")
        assert ada.get("assignments/quiz/site/handout.zip").ok
    with served, database.opened(served.out / "gradebook.sqlite") as book:
        assert list(deals(book.history(book.people()[0]))) == ["quiz"]


def test_an_id_is_not_given_to_a_second_person(served, tmp_path):
    served.invite("id,name,email\nfirst,Ada King,ada@example.edu")
    roster = write(tmp_path, {"a.csv": "id,name,email\nfirst,Zed Roe,zed@example.edu"}) / "a.csv"
    invite = ("invite", served.out, "--roster", roster, "--url", served.url)
    assert "that of Ada King" in grader(*invite, "--course", served.course, code=2).output
    with database.opened(served.out / "gradebook.sqlite") as book:
        assert "Zed Roe" not in [one.student.name for one in book.people()]


def test_work_that_only_hidden_checks_see_is_not_called_none(tmp_path):
    term = course_of(tmp_path, settings(f"due = {hours(5)}"))
    extra = "def more():\n    raise NotImplementedError\n"
    files = {
        "exercises/ch/one.py": stub("one") + extra,
        "solutions/ch/one/reference.py": answer("one") + "def more():\n    return 1\n",
        "solutions/ch/one/test_more_hidden.py": "def test_more(student):\n    assert student.more()",
    }
    write(term.course, files)
    with Served(term.course, term.out) as served:
        [ada] = served.invite("id\nada")
        ada.hands_in({"one.py": answer("one") + extra})
        said = json.dumps(ada.hands_in({"one.py": stub("one") + "def more():\n    return 1\n"}))
        assert "No work" not in said and '"has_unseen_work": true' in said
        assert "earlier attempt" not in ada.reads("assignments/hw1/mark")


def test_a_pdf_at_the_top_of_a_handout_is_handed_in(tmp_path):
    write(tmp_path, {"exercises/ch/one.py": answer("one"), "proof.pdf": "%PDF-"})
    work = packed(tmp_path / "exercises", print, [tmp_path / "proof.pdf"])
    assert zipfile.ZipFile(io.BytesIO(work)).namelist() == ["ch/one.py", "proof.pdf"]


def test_an_extension_reaches_a_member_who_once_handed_in_alone(tmp_path):
    term = course_of(tmp_path, settings(f"teams = true\ndue = {hours(5)}"))
    with Served(term.course, term.out) as served:
        [head] = served.invite("id\nhead", "--instructors")
        ada, _ = served.invite("id\nada\nbo")
        ada.hands_in(work(one=6, two=6), "hw1")
        form = {"by": "", "seen": "0.0", "exercises": "one two", "text": "9"}
        assert head.post("desk/staff/bo/extension", json=form).ok
        served.invite("id,team\nada,a\nbo,a")
        ada.hands_in(work(one=10), "hw1")
        assert "with the extension" in ada.reads()
