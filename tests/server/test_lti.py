"""Forged launches, and the quirks of Canvas, Moodle, Blackboard and Brightspace on a stand-in."""

import time

import pytest
from flask import request
from jwcrypto.jwk import JWK
from serving import Person, Served, hours
from stand_in import ROLE, SCOPES, StandIn
from support import eventually, grader, linux, write
from term import Term, work

from grader.server.lti.records import Place
from grader.server.store import Store

pytestmark = [linux, pytest.mark.slow]

SETTINGS = f"""title = "Term"
[assignments.hw1]
exercises = ["one", "two"]
[assignments.hw2]
exercises = ["three"]
due = {hours(5)}
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    term = Term(tmp_path_factory.mktemp("lti"))
    write(term.course, {"exercises/course.toml": SETTINGS})
    term.edit_checks("two", 3.5)
    with Served(term.course, term.out) as served:
        served.lms = StandIn(served.url)
        served.other_lms = StandIn(served.url, "https://college.example.edu")
        platforms = [*map(served.lms.settings, "ab"), served.other_lms.settings("a")]
        write(term.out, {"lti.toml": "".join(platforms)})
        [served.head] = served.invite("id\nhead", "--instructors")
        yield served
        served.lms.close()
        served.other_lms.close()


@pytest.fixture
def lms(served):
    served.lms.answer = lambda score: None
    return served.lms


def launched(lms, user, **claims):
    response = lms.enter(lms.form(user, **claims))
    assert response.ok, response.text
    return Person("/".join(response.url.split("/")[:5]) + "/")


def share(lms, user):
    score = lms.scores.get(user)
    return score and round(score["scoreGiven"] / score["scoreMaximum"] * 19.5, 2)


@pytest.mark.parametrize(
    "claims",
    [
        {"key": JWK.generate(kty="RSA", size=2048)},
        {"nonce": "another"},
        {"aud": "b"},
        {"iss": "https://other.example.edu"},
        {"exp": 1},
        {"iat": 2**33},
        {"deployment_id": "2"},
        {"context": {"id": "a teacher's own course"}},
        {"roles": ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"]},
        {"sub": ""},
    ],
    ids=lambda claims: next(iter(claims)),
)
def test_a_launch_that_is_not_right_is_refused(lms, claims):
    assert lms.enter(lms.form("mallory", **claims)).status_code in (400, 403)


def test_a_launch_works_once_in_its_own_browser_and_with_a_clock_that_is_ahead(lms):
    form = lms.form("ada", iat=int(time.time()) + 30)
    assert [lms.enter(one).status_code for one in (form | {"proof": ""}, form, form)] == [
        400,
        200,
        400,
    ]


@pytest.mark.parametrize(
    ("roles", "codes"),
    [
        (["#Instructor"], (200, 200)),
        (["#Instructor", "/Instructor#TeachingAssistant"], (200, 403)),
        (["#Learner", "/Instructor#TeachingAssistant"], (403, 403)),
    ],
)
def test_roles(lms, roles, codes):
    person = launched(lms, str(roles), roles=[ROLE + one for one in roles])
    assert (person.get("desk/").status_code, person.get("desk/class/").status_code) == codes


def test_a_launch_joins_the_roster_but_never_another_user(served, lms):
    [invited] = served.invite("id,email\nbo,bo@example.edu")
    invited.hands_in(work(one=10))
    assert launched(lms, "bo", email="Bo@example.edu").get("attempts/1").ok
    thief = launched(lms, "thief", email="bo@example.edu", name="Eve Other")
    assert thief.get("attempts/1").status_code == 404
    assert "Eve Other" not in invited.reads("assignments/hw1/mark")


def test_a_student_whose_email_is_given_later_is_joined_then(served, lms):
    [own] = served.invite("id\nzed")
    own.hands_in(work(one=10), "hw1")
    assert not launched(lms, "z", email="zed@example.edu").get("attempts/1").ok
    eventually(lambda: "not known to the LMS" in served.head.reads())
    served.invite("id,email\nzed,zed@example.edu")
    assert launched(lms, "z", email="zed@example.edu").get("attempts/1").ok


def test_an_email_that_was_corrected_leads_nobody_in(served, lms):
    served.invite("id,email\njane,john@example.edu")
    [own] = served.invite("id,email\njane,jane@example.edu")
    own.hands_in(work(one=10), "hw1")
    assert not launched(lms, "john", email="john@example.edu").get("attempts/1").ok
    assert launched(lms, "jane", email="jane@example.edu").get("attempts/1").ok


def test_a_student_whose_number_comes_later_is_joined_then(served, lms):
    [own] = served.invite("id\n7001")
    own.hands_in(work(one=10), "hw1")
    assert not launched(lms, "n").get("attempts/1").ok
    number = {"https://purl.imsglobal.org/spec/lti/claim/lis": {"person_sourcedid": "7001"}}
    assert launched(lms, "n", **number).get("attempts/1").ok


@pytest.mark.parametrize(("number", "email", "is_same"), [("81", "kim", True), ("82", "lu", False)])
def test_a_number_on_another_platform_is_the_same_student_only_with_their_email(
    served, lms, number, email, is_same
):
    claim = {"https://purl.imsglobal.org/spec/lti/claim/lis": {"person_sourcedid": number}}
    first = launched(lms, f"k{number}", email=f"kim{number}@example.edu", **claim)
    first.hands_in(work(one=10), "hw1")
    second = launched(served.other_lms, number, email=f"{email}{number}@example.edu", **claim)
    assert second.get("attempts/1").ok == is_same


def test_a_mistyped_id_gives_nobody_anothers_account(served, lms):
    [own] = served.invite("id,name,email\n7003,Cy Cole,cy@example.edu")
    own.hands_in(work(one=10), "hw1")
    claim = {"https://purl.imsglobal.org/spec/lti/claim/lis": {"person_sourcedid": "7003"}}
    zed = launched(lms, "zed", name="Zed Zorn", email="zed@example.edu", **claim)
    assert not zed.get("attempts/1").ok
    assert launched(lms, "cy3", email="cy@example.edu").get("attempts/1").ok


def test_a_student_who_has_been_joined_stays_so(served, lms):
    served.invite("id\nyan")
    drafts = "assignments/hw1/site/drafts"
    assert (
        launched(lms, "y", email="yan@example.edu").post(f"{drafts}/one", json={"code": "mine"}).ok
    )
    served.invite("id,email\nyan,yan@example.edu")
    launches = (launched(lms, "y", email="yan@example.edu") for _ in range(3))
    first, *later = (one.get(drafts).json() for one in launches)
    assert later == [first, first] and first["drafts"]["one"]["code"] == "mine"


def test_the_roster_is_read_page_by_page(served, lms):
    lms.members = [
        {"user_id": f"m{n}", "name": f"Member {n}", "roles": ["Learner"]} for n in range(120)
    ]
    launched(lms, "ada")
    served.head.post("lms")
    eventually(lambda: "Member 119" in served.head.reads("desk/"))


def test_scores_rise_by_whole_seconds_and_each_registration_has_its_own_token(lms):
    cy, di = launched(lms, "cy"), launched(lms, "di", client="b")
    di.hands_in(work(one=6))
    for score in (6, 10):
        cy.hands_in(work(one=score))
        eventually(lambda score=score: share(lms, "cy") == score)
    eventually(lambda: share(lms, "di") == 6)
    sent = lms.scores["cy"]
    assert sent["scoreMaximum"] == 100 and sent["submission"]["submittedAt"] <= sent["timestamp"]
    assert sent["https://canvas.instructure.com/lti/submission"] == {
        "new_submission": False,
        "prioritize_non_tool_grade": True,
    }
    assert set(lms.audiences) == {"brightspace"}


@pytest.mark.parametrize("code", [400, 403, 404, 422])
def test_one_students_refusal_stops_nobody_else(served, lms, code):
    gone, here = f"gone{code}", f"here{code}"
    lms.answer = lambda score: (f"{gone} has left", code) if score["userId"] == gone else None
    for user in (gone, here):
        launched(lms, user).hands_in(work(one=10))
    eventually(
        lambda: (
            share(lms, here) == 10 and f"answered {code}: {gone} has left" in served.head.reads()
        )
    )
    lms.answer = lambda score: None
    served.head.post("lms")
    eventually(lambda: share(lms, gone) == 10)


@pytest.mark.parametrize(("code", "headers"), [(429, {}), (403, {"X-Rate-Limit-Remaining": "0.0"})])
def test_throttling_is_waited_out(lms, code, headers):
    answers = [("slow down", code, headers | {"Retry-After": "1"})]
    lms.answer = lambda score: answers and answers.pop()
    launched(lms, f"patient{code}").hands_in(work(one=10))
    eventually(lambda: share(lms, f"patient{code}") == 10)
    assert not answers


def test_a_score_that_is_there_already_is_no_failure(served, lms):
    lms.scores["ed"] = {"scoreGiven": 10, "scoreMaximum": 19.5, "second": 2**32}
    launched(lms, "ed", resource_link={"id": "own"}).hands_in(work(one=10))
    launched(lms, "flo").hands_in(work(one=10))
    eventually(lambda: share(lms, "flo") == 10 and "on its way" not in served.head.reads())
    assert "409" not in served.head.reads()


def test_no_score_goes_while_it_is_hidden_or_in_review(served, lms):
    column = {"scope": SCOPES, "lineitem": f"{lms.address}/column/a?type_id=2"}
    own = {"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": column}
    gus = launched(lms, "gus", custom={"assignment": "hw2"}, resource_link={"id": "second"}, **own)
    gus.hands_in(work(three=10), "three")
    hal = launched(lms, "hal")
    hal.hands_in(work(one=6))
    eventually(lambda: share(lms, "hal") == 6)
    assert hal.post("assignments/hw1/mark", data={"check": "one/test_value", "why": "Please"}).ok
    hal.hands_in(work(one=10))
    eventually(
        lambda: "A review is open" in (said := served.head.reads()) and "Hidden results" in said
    )
    assert (share(lms, "gus"), share(lms, "hal")) == (None, 6)


def test_a_frame_that_may_store_nothing_uses_the_platforms_storage(lms, page):
    page.add_init_script(
        "Object.defineProperty(window, 'sessionStorage', { get() { throw new Error('blocked'); } })"
    )
    page.goto(f"{lms.address}/course")
    page.frame_locator("iframe").get_by_text("Hand in files").wait_for()


def test_a_column_that_is_made_anew_gets_the_scores_again(lms):
    own = {"resource_link": {"id": "renewed"}}
    launched(lms, "ivy", **own).hands_in(work(one=10))
    eventually(lambda: share(lms, "ivy") == 10)
    heard = []
    lms.answer = lambda score: heard.append((score["userId"], request.args.get("anew")))
    column = {"scope": SCOPES, "lineitem": f"{lms.address}/column/a?type_id=1&anew=yes"}
    launched(
        lms, "ivy", **own, **{"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": column}
    )
    eventually(lambda: ("ivy", "yes") in heard)


def test_a_link_that_is_pointed_elsewhere_says_that_its_scores_are_old(served, lms):
    own = {"resource_link": {"id": "copied"}}
    launched(lms, "jo", **own).hands_in(work(one=10))
    eventually(lambda: share(lms, "jo") == 10)
    launched(lms, "jo", **own, custom={"assignment": "hw2"})
    eventually(lambda: "The LMS still has an earlier score" in served.head.reads())


def test_a_backup_that_is_served_sends_its_marks_again(tmp_path, request):
    term = Term(tmp_path)
    write(term.course, {"exercises/course.toml": SETTINGS})
    term.edit_checks("two", 3.5)
    with Served(term.course, term.out) as served:
        lms = StandIn(served.url)
        request.addfinalizer(lms.close)
        write(term.out, {"lti.toml": lms.settings("a")})
        ada = launched(lms, "ada")
        ada.hands_in(work(one=6))
        eventually(lambda: share(lms, "ada") == 6)
        grader("backup", term.out, tmp_path / "copy")
        ada.hands_in(work(one=10))
        eventually(lambda: share(lms, "ada") == 10)
    time.sleep(1)  # a score's time must be a second later than the last
    with Served(term.course, tmp_path / "copy", port=served.port):
        eventually(lambda: share(lms, "ada") == 6)


def test_a_link_that_can_have_no_column_holds_up_no_other(served, lms):
    endpoint = {"scope": [one for one in SCOPES if one.endswith("score")]}
    claims = {"https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": endpoint}
    launched(lms, "kit", resource_link={"id": "practice"}, **claims).hands_in(work(one=6))
    launched(lms, "lou").hands_in(work(one=10))
    eventually(lambda: share(lms, "lou") == 10)


def test_a_column_that_is_linked_anew_forgets_its_old_assignment(served):
    def assignments():
        with Store(served.out).open() as records:
            places = [one for one in records.all(Place).values() if "college" in one.issuer]
        return [column.assignment for place in places for column in place.columns.values()]

    launched(served.other_lms, "ada")
    assert assignments() == ["hw1"]
    launched(served.other_lms, "ada", resource_link={"id": "new"}, custom={"assignment": "hw2"})
    assert assignments() == ["hw2"]
