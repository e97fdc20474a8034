"""What a marker or a student writes stays text, and breaks nothing. Set FUZZ to run longer."""

from html.parser import HTMLParser

import pytest
from fuzzing import fuzz, mutated, pieced
from hypothesis import given
from hypothesis import strategies as st
from marking import IDS, QUESTION, Marking

from grader.desk.actions import version_of
from grader.gradebook.grade import grade
from grader.reports.maths import as_typed, untrusted_markdown

FORM = {
    "points": "1",
    "comment": "Good",
    "exercise": "essay",
    "check": "test_why",
    "text": "2 days",
}
FORM |= {"items": ["full"], "exercises": "essay", "remove": False, "alone": False, "id": ""}
ODD = ["nan", "1e400", "-9", "99", "1,5", "essay essay", "test_double", "9999-12-31", "\ud800"]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return Marking(tmp_path_factory.mktemp("desk")).client()


@pytest.mark.slow
@fuzz
@given(st.sampled_from(["score", "extension", "file", "mark", "rubric"]), mutated(FORM, ODD))
def test_any_form_is_saved_or_refused_and_no_mark_leaves_its_bounds(desk, action, form):
    desk, ask = desk
    who = f"cy_{IDS['cy']}"
    with desk.gradebook() as book:
        person = desk.register.with_id(who).person
        path, seen = f"staff/{who}/{action}", version_of(book.history(person))
        group = desk.register.question(("essay", "test_why")).groups[0]
    if action in ("mark", "rubric"):
        path, seen = QUESTION + (group.digest if action == "mark" else action), group.version
    assert ask(path, {"seen": seen, **form}).status_code in (200, 400, 409)
    with desk.gradebook() as book:
        assert all(0 <= grade(book.history(one), book.policy()).score <= 5 for one in book.people())
    assert ask(f"staff/{who}.html").status_code == 200


class Inert(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "a", "iframe", "style", "link", "svg", "form")
        assert not [name for name, _ in attributes if name.startswith(("on", "href", "src"))]


@fuzz
@given(
    pieced(
        *("$", "$$", "\n", "`", "{", "}", "^", "_", "&", "\\\\", '"', "|", "[a]", "(javascript:x)", "!"),
        *("<script>", "<img src=x onerror=y>", "&lt;a&gt;", "\\text{", "\\href{x}{", "\\color{", "\\frac"),
        *("\\begin{align}", "\\end{align}", "\\style{", "\\hat", "\\operatorname{", "<http://x>"),
    ),
    st.booleans(),
)  # fmt: skip
def test_a_students_markdown_loads_and_runs_nothing(text, is_comment):
    Inert().feed(as_typed(text) if is_comment else untrusted_markdown(text))
