import contextlib
import json
import re
import socket
import threading
from urllib.request import Request, urlopen

import pytest
from marking import CHECKS, QUESTION, Marking, essay
from support import grader, write
from term import Term, answer, canvas, work

from grader.desk.actions import version_of
from grader.desk.app import Desk
from grader.desk.local import local_app
from grader.digest import digest
from grader.gradebook import database
from grader.gradebook.deciding import new_decision
from grader.gradebook.decisions import in_force
from grader.gradebook.grade import grade
from grader.gradebook.records import Score

pytestmark = pytest.mark.slow


@pytest.fixture
def marking(tmp_path):
    return Marking(tmp_path)


def scores(marking):
    with database.opened(marking.out / "gradebook.sqlite") as book:
        results = [grade(book.history(one), book.policy()) for one in book.people()]
    return ["review" if one.provisional else one.score for one in results]


def give(desk, ask, place, **content):
    ask("")
    group = desk.register.question(("essay", "test_why")).groups[place]
    return ask(QUESTION + group.digest, {"seen": group.version, **content})


def test_only_its_own_pages_are_answered(marking):
    desk, ask = marking.client()
    assert ask("").status_code == 200
    for path in ("/", "/wrong/", "/wrong/gradebook.csv", "/é/"):
        assert desk.app.test_client().get(path).status_code == 403
    for headers in (
        {"Host": "example.invalid"},
        {"Host": "localhost.example.invalid:80"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://localhost:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask("", headers=headers).status_code == 403
        assert (
            ask(QUESTION + "rubric", {"text": "a", "points": "1"}, headers=headers).status_code
            == 403
        )
    for path in (
        "gradebook.sqlite",
        "../gradebook.sqlite",
        "staff/..%2Frun.html",
        "questions/a/b/",
    ):
        assert ask(path).status_code == 404


def test_bad_input_is_refused_and_changes_nothing(marking):
    desk, ask = marking.client()
    for content in (
        {"points": "nan"},
        {"points": "9"},
        {"points": "1", "by": " "},
        {"items": 3},
        {"comment": "x" * 10_001},
    ):
        assert give(desk, ask, 0, **content).status_code == 400
    assert give(desk, ask, 0, items=["absent"]).status_code == 400
    early = {"seen": "1.0", "exercises": "essay", "text": "2019-01-01"}
    assert "before the deadline" in ask("staff/ada_40001/extension", early).text
    assert scores(marking) == ["review", "review", "review", 1]


def test_an_item_that_goes_leaves_no_wrong_mark(marking):
    desk, ask = marking.client()
    cause, brief = (
        item.id for item in desk.register.policy.exercises["essay"].manual["test_why"].rubric
    )
    give(desk, ask, 0, items=[cause, brief])
    give(desk, ask, 1, items=[brief])
    seen = re.search(
        rf'value="{brief}"><input type="hidden" name="seen" value="(\w+)',
        ask(QUESTION + "all").text,
    )[1]
    assert (
        ask(QUESTION + "rubric", {"id": brief, "seen": "stale", "remove": True}).status_code == 409
    )
    ask(QUESTION + "rubric", {"id": brief, "seen": seen, "remove": True})
    assert scores(marking) == [4, 4, "review", 1]
    for old, new, expected in (('cause": 3', 'cause": 2', 3), ("Names the", "Gives the", "review")):
        write(
            marking.course, {"solutions/one/essay/test_essay_hidden.py": CHECKS.replace(old, new)}
        )
        marking.hand_in(di=essay(""))
        assert scores(marking) == [expected, expected, "review", 1]


def test_an_equal_answer_that_comes_later_waits_for_the_marker(marking):
    desk, ask = marking.client()
    give(desk, ask, 0, items=["full"])
    marking.hand_in(di=essay("It is added to itself."))
    assert scores(marking) == [5, 5, "review", "review"]
    assert "Not everyone with this answer" in ask(QUESTION + "visit", {"move": "next"}).text


def test_the_class_page_shows_the_mark_that_was_just_given(marking):
    desk, ask = marking.client()

    def waiting():
        return int(re.search(r"Mark (\d+) answer", ask("index.html").text)[1])

    before = waiting()
    give(desk, ask, -1, items=[], points="1")
    assert waiting() == before - 1


def test_a_killed_server_loses_nothing_that_it_confirmed(marking):
    confirmed = []
    for saves in (3, 8, 14):
        pair = marking.client()[0].register.question(("essay", "test_why")).groups[0]
        with marking.served() as desk, contextlib.suppress(OSError, json.JSONDecodeError):
            address, seen = desk.address + QUESTION + pair.digest, pair.version
            for number in range(10_000):
                if number == saves:
                    threading.Timer(0.001 * saves, desk.process.kill).start()
                content = {
                    "by": "Tess",
                    "seen": seen,
                    "points": "1",
                    "comment": f"{saves}.{number}",
                }
                request = Request(
                    address, json.dumps(content).encode(), {"Content-Type": "application/json"}
                )
                with contextlib.closing(urlopen(request)) as response:
                    seen = json.loads(response.read1())["version"]
                confirmed.append(content["comment"])
    with database.opened(marking.out / "gradebook.sqlite") as book:
        ada, bo = ([one.comment for one in book.decisions(who)] for who in book.people()[:2])
    assert len(confirmed) >= 25 and set(confirmed) <= set(ada) and ada == bo
    with marking.served():
        marking.assert_everywhere([2, 2, "review", 1])


def test_a_busy_port_and_a_folder_without_results(marking, tmp_path):
    assert "holds no results" in grader("mark", tmp_path / "course", code=2).output
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = grader("mark", marking.out, "--port", taken.getsockname()[1], code=2).output
    assert "Choose another with --port" in said


def test_a_mark_gives_way_to_what_was_under_it_and_not_to_another_file(marking):
    marking.hand_in(di={"first.py": essay(""), "second.py": essay("", 3)})
    desk, ask = marking.client()

    def decide(who, kind, **content):
        seen = re.search(r'name="seen" value="([\d.]+)', ask(f"staff/{who}.html").text)[1]
        assert (
            ask(f"staff/{who}/{kind}", {"seen": seen, "exercise": "essay", **content}).status_code
            == 200
        )

    give(desk, ask, 1, points="3")
    decide("cy_40003", "score", check="test_why", points="4")
    decide("di_40004", "file", text="second.py")
    decide("di_40004", "score", check="test_double", points="0.5")
    assert scores(marking)[2:] == [5, 0.5]
    decide("cy_40003", "score", check="test_why", remove=True)
    decide("di_40004", "file", text="first.py")
    assert scores(marking)[2:] == [4, "review"]


def from_a_team(exercise, members, score=10):
    people = "".join(f"  - :name: {who}\n    :email: {who}@example.edu\n" for who in members)
    metadata = f"s_{exercise}:\n  :submitters:\n{people}"
    work = answer(exercise, score)
    return {f"s_{exercise}/{exercise}.py": work, "submission_metadata.yml": metadata}


def team_desk(term, members):
    """Returns a function that makes a decision, and gives each history and the policy after it."""
    term.grade(from_a_team("one", members, 6))
    desk = Desk(term.out, lambda: None)
    app, base = local_app(desk)

    def decide(who, kind, **form):
        id = f"{who}@example.edu"
        with desk.gradebook() as book:
            seen = version_of(book.history(desk.register.with_id(id).person))
        form |= {"by": "Tess", "seen": seen}
        assert app.test_client().post(f"{base}/staff/{id}/{kind}", json=form).status_code == 200
        with desk.gradebook() as book:
            return [book.history(one) for one in book.people()], book.policy()

    return decide


def test_a_score_goes_to_the_team_but_not_over_a_members_own(term):
    decide = team_desk(term, "abc")

    def scores_after(who, **form):
        histories, policy = decide(who, "score", exercise="one", **form)
        return [grade(history, policy).score for history in histories]

    assert scores_after("c", points="1", alone=True) == [6, 6, 1]
    assert scores_after("a", points="8") == [8, 8, 1]
    assert scores_after("b", points="9") == [9, 9, 1]
    assert scores_after("b", remove=True) == [6, 6, 1]
    assert scores_after("b", points="8") == [8, 8, 1]
    assert scores_after("b", points="2", alone=True) == [8, 2, 1]
    assert scores_after("a", points="9") == [9, 2, 1]


def test_an_extension_leaves_no_teammate_less_time_and_follows_a_rename(term):
    decide = team_desk(term, "ab")

    def days_after(who, **form):
        histories, _ = decide(who, "extension", exercises="one two", **form)
        return [[one.ruling.days for one in in_force(history.decisions)] for history in histories]

    assert days_after("b", text="1 day") == [[1], [1]]
    assert days_after("a", text="3 days") == [[3], [3]]
    settings = term.course / "exercises/course.toml"
    settings.write_text(settings.read_text("utf-8").replace("hw1", "week1"), "utf-8")
    term.grade(assignment="week1")
    assert days_after("a", remove=True) == [[], []]


def test_a_team_is_not_given_an_extension_that_would_leave_one_member_late(term):
    term.grade(from_a_team("one", "a"))
    term.grade(from_a_team("three", "b"), assignment="hw2")
    desk = Desk(term.out, lambda: None)
    app, base = local_app(desk)

    def extend(who, text):
        form = {"by": "Tess", "students": [f"{who}@example.edu -"], "exercises": "one two"}
        return app.test_client().post(f"{base}/class/extension", json=form | {"text": text})

    assert extend("b", "1 day").status_code == 200
    term.grade(from_a_team("two", "ab"))
    assert "b@example.edu has a shorter extension" in extend("a", "3 days").text
    assert extend("b", "3 days").status_code == 200


def set_score(ask, who, **content):
    seen = re.search(r'name="seen" value="([\d.]+)', ask(f"staff/{who}.html").text)[1]
    form = {"seen": seen, "exercise": "essay", "check": "test_why", **content}
    assert ask(f"staff/{who}/score", form).status_code == 200


def test_a_comment_for_one_student_stays_theirs_through_many_saves(marking):
    desk, ask = marking.client()
    set_score(ask, "ada_40001", points="1", comment="For Ada.")
    set_score(ask, "bo_40002", points="1", comment="For Bo.")
    for points in "23":
        ask("")
        question = desk.register.question(("essay", "test_why"))
        shown = question.saved(question.groups[0]).given.comment
        give(desk, ask, 0, points=points, comment=shown or "Good.")
    with database.opened(marking.out / "gradebook.sqlite") as book:
        comments = [book.history(one).decisions[-1].comment for one in book.people()[:2]]
    assert comments == ["For Ada. Good.", "For Bo. Good."]


def test_a_groups_old_mark_does_not_come_back_from_under_a_score(marking):
    desk, ask = marking.client()
    give(desk, ask, 0, points="2")
    set_score(ask, "ada_40001", points="4")
    give(desk, ask, 0, points="0")
    set_score(ask, "ada_40001", remove=True)
    assert scores(marking)[:2] == ["review", 1]


def test_a_comment_alone_leaves_a_score_that_an_item_replaces(marking):
    desk, ask = marking.client()
    set_score(ask, "cy_40003", points="3")
    give(desk, ask, 1, points="3", comment="Thin.")
    ask("")
    question = desk.register.question(("essay", "test_why"))
    given = question.saved(question.groups[1]).given
    assert (given.points, given.comment, given.is_apart) == ("3", "Thin.", True)


def test_the_course_can_change_an_item_that_the_desk_has_changed(marking):
    desk, ask = marking.client()
    with desk.gradebook() as book:
        [item, _] = book.policy().exercises["essay"].manual["test_why"].rubric
    change = {"id": item.id, "seen": digest(item), "text": "Reworded", "points": "3"}
    assert ask(QUESTION + "rubric", change).status_code == 200
    hidden = marking.course / "solutions/one/essay/test_essay_hidden.py"
    hidden.write_text(hidden.read_text("utf-8").replace('cause": 3', 'cause": 2'), "utf-8")
    marking.hand_in(cy=essay("No idea."))
    with desk.gradebook() as book:
        assert book.policy().exercises["essay"].manual["test_why"].rubric[0].points == 2
    # If the course goes back, the desk's change does not return with it.
    hidden.write_text(hidden.read_text("utf-8").replace('cause": 2', 'cause": 3'), "utf-8")
    marking.hand_in(cy=essay("No idea."))
    with desk.gradebook() as book:
        assert book.policy().exercises["essay"].manual["test_why"].rubric[0] == item


def test_a_comment_for_one_student_does_not_reach_an_equal_answer_that_comes_later(marking):
    desk, ask = marking.client()
    set_score(ask, "cy_40003", points="3", comment="You were ill.")
    give(desk, ask, 1, points="2", comment="You were ill. Thin.")
    marking.hand_in(di=essay("No idea."))
    ask("")
    question = desk.register.question(("essay", "test_why"))
    assert {question.saved(group).given.comment for group in question.groups} == {"", "Thin."}
    assert marking.comments()[2] == "You were ill. Thin."


def test_a_groups_old_comment_does_not_come_back_from_under_a_score(marking):
    desk, ask = marking.client()
    give(desk, ask, 0, points="2", comment="Rude.")
    set_score(ask, "ada_40001", points="4")
    give(desk, ask, 0, points="2", comment="Kind.")
    set_score(ask, "ada_40001", remove=True)
    assert marking.comments()[:2] == [None, "Kind."]


def test_a_comment_that_has_no_mark_yet_is_offered_with_a_score(marking):
    desk, ask = marking.client()
    give(desk, ask, 1, comment="Half way.")
    assert 'name="comment" value="Half way."' in ask("staff/cy_40003.html").text


def test_a_page_from_before_an_equal_answer_came_passes_on_no_private_comment(marking):
    desk, ask = marking.client()
    set_score(ask, "cy_40003", points="3", comment="For Cy.")
    ask("")
    alone = desk.register.question(("essay", "test_why")).groups[1]
    marking.hand_in(di=essay("No idea."))
    given = {"items": ["full"], "comment": "For Cy. Good."}
    assert ask(QUESTION + alone.digest, {"seen": alone.version, **given}).status_code == 409
    pair = desk.register.question(("essay", "test_why")).group(alone.digest)
    ask(QUESTION + pair.digest, {"seen": pair.version, **given})
    assert marking.comments()[2:] == ["For Cy.", "Good."]


def test_beside_a_student_who_is_set_apart_a_reply_has_what_was_saved(marking):
    desk, ask = marking.client()
    give(desk, ask, 0, points="1", comment="Good")
    set_score(ask, "ada_40001", points="3", comment="Good")
    reply = give(desk, ask, 0, points="2", comment="Good start").json
    assert (reply["given"]["points"], reply["given"]["comment"]) == ("2", "Good start")
    assert marking.comments()[:2] == ["Good", "Good start"]


def test_a_mark_out_of_other_points_is_refused(marking):
    desk, ask = marking.client()
    ask("")
    group = desk.register.question(("essay", "test_why")).groups[0]
    hidden = marking.course / "solutions/one/essay/test_essay_hidden.py"
    hidden.write_text(hidden.read_text("utf-8").replace("points(4)", "points(8)"), "utf-8")
    marking.hand_in(cy=essay("No idea."))
    reply = ask(QUESTION + group.digest, {"seen": group.version, "points": "4"})
    assert reply.status_code == 409 and "out of 8" in reply.text


def test_an_answer_whose_item_was_reworded_gets_no_mark_from_a_comment(marking):
    desk, ask = marking.client()
    ask("")
    cause, brief, *_ = desk.register.question(("essay", "test_why")).items
    give(desk, ask, 0, items=[cause.id, brief.id])
    hidden = marking.course / "solutions/one/essay/test_essay_hidden.py"
    hidden.write_text(hidden.read_text("utf-8").replace("Is brief", "Is short"), "utf-8")
    marking.hand_in(cy=essay("No idea."))
    give(desk, ask, 0, items=[cause.id], comment="Good.")
    question = desk.register.question(("essay", "test_why"))
    group = question.groups[0]
    assert not question.is_marked(group)
    visit = ask(QUESTION + "visit", {"move": "to", "answer": group.digest, "page": "a"})
    assert "has since reworded" in visit.text


def test_the_export_is_told_the_assignment_and_so_scales_up_no_part_of_one(tmp_path):
    term = Term(tmp_path)
    term.grade(canvas(9000, work(one=10)), assignment="one")
    app, base = local_app(Desk(term.out, lambda: None))
    client = app.test_client()
    [value] = re.findall(r'name="exercises" value="([^"]*)"', client.get(f"{base}/").text)
    reply = client.post(f"{base}/export", data={"exercises": value, "feedback": "yes"})
    assert "hw1 has no marks yet for two" in reply.text


def test_an_undo_brings_back_a_mark_that_staff_set_as_such(marking):
    desk, ask = marking.client()
    set_score(ask, "cy_40003", points="3")
    give(desk, ask, 1, items=["full"])
    assert give(desk, ask, 1, points="3", is_apart=True).json["given"]["is_apart"]


def test_a_correction_reaches_teammates_who_were_given_the_same_at_once(term):
    decide = team_desk(term, "ab")
    with Desk(term.out, lambda: None).gradebook(to_change=True) as book:
        for history in map(book.history, book.people()):  # as when a review is settled for all
            book.add_decision(history, new_decision(Score(2, "one"), ["one"], history))
        book.commit()
    histories, policy = decide("a", "score", exercise="one", points="5")
    assert [grade(history, policy).score for history in histories] == [5, 5]


def test_the_form_of_a_decision_for_one_member_stays_so(term):
    team_desk(term, "ab")("a", "score", exercise="one", points="1", alone=True)
    app, base = local_app(Desk(term.out, lambda: None))
    page = app.test_client().get(f"{base}/staff/a@example.edu.html").text
    assert page.count('name="alone" checked') == 1
