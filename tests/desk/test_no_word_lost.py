"""What a marker gives goes to the answer that it was meant for, and over nobody's head."""

import time

import pytest
from browsing import assert_accessible, assert_fits_a_phone
from marking import CHECKS, QUESTION, SHEET, Marking, essay, press, settled, sit_down, type_in
from support import eventually, write

from grader.desk import holds

pytestmark = pytest.mark.slow


@pytest.fixture
def marking(tmp_path):
    return Marking(tmp_path)


@pytest.fixture
def desk(marking):
    with marking.served() as desk:
        yield desk.address


def first_of(held, page):
    """The first request that is held back. Playwright tells of one only while it is called."""
    return eventually(lambda: page.wait_for_timeout(20) or held, 30)[0]


def lit(page):
    return page.locator(".item:has(:checked) > span:not(.soft)").all_inner_texts()


@pytest.mark.parametrize(
    ("choice", "total", "comment"),
    [("theirs", 4, "Hers"), ("mine", 3, "His"), ("both", 3, "Hers His")],
)
def test_in_a_clash_both_are_shown_and_the_marker_chooses(
    marking, desk, new_tab, choice, total, comment
):
    first = sit_down(new_tab(), desk + QUESTION)
    second = sit_down(new_tab(), first.url, "Sam")
    assert "Tess has this answer open" in second.inner_text("#about")
    press(second, "p", "2", "Tab")
    press(first, "1")  # it meets Sam's points
    first.click("#keep-mine")
    type_in(first, "c", "Hers")
    second.keyboard.type("His")
    press(second, "Enter")
    assert second.inner_text("#clash-theirs") == "+3 Names the cause\n“Hers”"
    assert second.inner_text("#clash-mine") == "2 further\n“His”"
    press(second, "Enter")
    assert marking.comments()[:2] == ["Hers", "Hers"] and "His" in second.inner_text("#unsaved")
    second.click("#unsaved a")
    second.click(f"#keep-{choice}")
    second.wait_for_selector("#saved:text-is('Saved')")
    marking.assert_everywhere([total, total, "review", 1])
    assert marking.comments()[:2] == [comment, comment]


def test_each_marker_gets_another_answer(desk, new_tab):
    tess, sam, kim = (
        sit_down(new_tab(apart=True), desk + QUESTION, name) for name in ("Tess", "Sam", "Kim")
    )
    assert "added to" in tess.inner_text("#answer") and "No idea" in sam.inner_text("#answer")
    assert "open before Tess and Sam" in kim.inner_text("#answer")
    sam.goto(desk)
    press(tess, "f")
    press(kim, "Enter")
    assert "No idea" in kim.inner_text("#answer") and "2 by Tess" in kim.inner_text("#progress")


def test_a_hold_lapses(marking, monkeypatch):
    _, ask = marking.client()

    def gets_the_pair(page):
        return "added to" in ask(QUESTION + "visit", {"page": page, "move": "next"}).text

    assert gets_the_pair("a") and not gets_the_pair("b")
    later = time.monotonic() + holds.SECONDS
    monkeypatch.setattr(holds.time, "monotonic", lambda: later)
    assert gets_the_pair("c")


def test_no_marks_and_full_marks_mean_what_they_say(marking, desk, page):
    sit_down(page, desk + QUESTION)
    for keys, items, total in (
        ("120", ["No marks"], 1),
        ("2", ["Is brief"], 2),
        ("f", ["Full marks"], 5),
    ):
        press(page, *keys)
        assert lit(page) == items
        marking.assert_everywhere([total, total, "review", 1])


def test_typing_before_the_next_answer_has_come_is_for_that_answer(marking, desk, page):
    held = []
    press(sit_down(page, desk + QUESTION), "f")
    page.route("**/visit", lambda route: held.append(route))
    page.keyboard.press("Enter")
    page.keyboard.type("2cfor 0")
    assert "added to" not in page.inner_text("#answer")
    first_of(held, page).continue_()
    page.wait_for_selector("#answer :text('No idea')")
    page.keyboard.type(" of 1 unsure")
    press(page, "Enter")
    assert marking.comments()[:3] == ["", "", "for 0 of 1 unsure"]
    marking.assert_everywhere([5, 5, 2, 1])

    page.unroute("**/visit")
    page.keyboard.press("Enter")
    type_in(page, "c", "For nobody")
    assert "No answer was on the screen" in page.inner_text("#unsaved")
    assert "Not finished" in page.inner_text("#answer") and "Every answer" not in page.inner_text(
        "#answer"
    )
    sit_down(page, desk)
    page.wait_for_selector("#unsaved :text('For nobody')")
    assert "Everything is marked" not in page.inner_text("#export")


def test_a_mark_set_apart_from_the_rubric(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "Enter", "2")
    sit_down(page, desk + "staff/cy_40003.html")
    form = "#score-essay-test_why"
    assert page.locator(f"{form} [name=remove]").count() == 0
    page.click("#set-essay-test_why summary")

    def overrule():
        page.fill(f"{form} [name=points]", "4")
        press(page, "Enter")
        marking.assert_everywhere(["review", "review", 5, 1])

    overrule()
    page.dblclick(f"{form} [name=remove]")
    settled(page)
    marking.assert_everywhere(["review", "review", 2, 1])
    assert page.locator(f"{form} [name=remove]").count() == 0
    overrule()
    page.click("text=Mark it with the rubric")
    page.wait_for_selector("#answer :text('No idea')")
    assert "apart from the rubric: 4" in page.inner_text("#about")
    press(page, "1")
    marking.assert_everywhere(["review", "review", 4, 1])


def test_comments_keep_their_keys(marking, desk, page):
    type_in(sit_down(page, desk + QUESTION), "c", "First.")
    press(page, "ArrowRight")
    type_in(page, "c", "Second.")
    press(page, "ArrowLeft", "Shift+Digit2")
    press(page, "ArrowRight", "Shift+Digit1")
    assert page.input_value("#comment") == "Second. First."
    assert [one.split(maxsplit=1)[1] for one in page.locator(".reuse").all_inner_texts()[:2]] == [
        "First.",
        "Second.",
    ]


def test_removing_an_item_asks_first_and_can_be_undone(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1", "2")
    page.click("[data-edits] >> nth=0")
    page.click(".editing [name=remove]")
    assert "those who have it (2) will change" in page.inner_text("#confirm")
    press(page, "Enter")
    marking.assert_everywhere([5, 5, "review", 1])
    page.click(".editing [name=remove]")
    page.click("text=Remove it")
    marking.assert_everywhere([2, 2, "review", 1])
    assert page.inner_text(".item:has-text('Is brief') kbd") == "2"
    press(page, "u")
    marking.assert_everywhere([5, 5, "review", 1])

    sit_down(page, desk + QUESTION + "all").click("[data-edits] >> nth=1")
    page.click(".editing [name=remove]")
    page.click("text=Remove it")
    marking.assert_everywhere([4, 4, "review", 1])
    page.click("#changes summary")
    assert "Removed: +1 Is brief" in page.inner_text("#changes")
    page.click("text=Put it back")
    marking.assert_everywhere([5, 5, "review", 1])


def test_a_removal_is_undone_after_another_key_was(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1")
    marking.assert_everywhere([4, 4, "review", 1])
    page.click("[data-edits] >> nth=0")
    page.click(".editing [name=remove]")
    page.click("text=Remove it")
    marking.assert_everywhere(["review", "review", "review", 1])
    press(page, "2")
    marking.assert_everywhere([2, 2, "review", 1])
    press(page, "u")
    marking.assert_everywhere(["review", "review", "review", 1])
    press(page, "u")
    marking.assert_everywhere([4, 4, "review", 1])


def test_words_stay_as_they_were_typed(marking, desk, page):
    words = "Costs are $1 and $3; use w*x + b*y"
    marking.hand_in(ada=essay(words), bo=essay(words))
    press(sit_down(page, desk + QUESTION), "1")
    type_in(page, "c", words)
    assert page.inner_text("#answer .prose") == words and not page.is_visible("#preview")
    type_in(page, "c", " for $x_i$")
    preview = page.inner_html("#preview").partition("</span> ")[2]
    sit_down(page, desk + "staff/ada_40001.html").goto(desk + "feedback/ada_40001.html")
    assert (
        page.inner_html(".note.said") == preview
        and preview.startswith(words)
        and "<math" in preview
    )


def test_a_gradebook_with_several_assignments_offers_them(marking, desk, page):
    sheet = SHEET.replace("(1)", "(1),Homework 2 (2)").replace(",5", ",5,10") + "di,40004,,,A,,\n"
    sit_down(page, desk).set_input_files(
        "[name=gradebook]", write(marking.root, {"two.csv": sheet}) / "two.csv"
    )
    page.click("text=Fill it in")
    page.select_option("[name=column]", index=2)
    with page.expect_download() as download:
        page.click("text=Fill it in")
    assert download.value.path().read_text("utf-8-sig").split()[-1].endswith(",2")
    assert not page.is_visible("#trouble")


def test_a_history_names_the_items_and_the_mark(desk, page):
    sit_down(page, desk + QUESTION)
    for key in "12":
        press(page, key)
    sit_down(page, desk + "staff/ada_40001.html")
    assert page.locator("#history .events >> nth=1 >> b").all_inner_texts() == [
        "4 of 4 for test_why of essay: +3 Names the cause; +1 Is brief"
    ]
    page.locator("#history").scroll_into_view_if_needed()
    assert page.locator("#whose").bounding_box()["y"] == 0 and "5 / 5" in page.inner_text("#whose")


def test_a_question_without_points_holds_nobody_up(tmp_path, page):
    marking = Marking(tmp_path, CHECKS.replace("points(4)", "points(0)"))
    assert marking.totals == [1, 1, 1, 1]
    with marking.served() as desk:
        assert "Everything is marked" in sit_down(page, desk.address).inner_text("#export")
        press(sit_down(page, desk.address + QUESTION), "0")
        type_in(page, "c", "Thank you.")
        marking.assert_told("ada", "Thank you.")


def test_all_the_answers_to_a_question(desk, page):
    press(sit_down(page, desk + QUESTION), "1", "Enter", "2")
    page.keyboard.press("v")
    page.wait_for_selector("body[aria-busy=false] #answers")

    def marks():
        return page.locator("#answers tbody tr:visible .mark").all_inner_texts()

    assert marks() == ["3", "1"]
    page.click("th:has-text('Mark') >> nth=0")
    assert marks() == ["1", "3"]
    page.click("text=2 have it")
    assert marks() == ["3"]
    page.select_option("#only", "")
    page.fill("#search", "no idea")
    page.click("#answers tr:visible a >> nth=0")
    page.wait_for_selector("#answer :text('No idea')")


def test_reviews_with_one_cause_are_settled_together(marking, desk, page):
    stuck = "import absent_package\n" + essay("", "absent_package.two")
    marking.hand_in(ada=stuck, bo=stuck, cy=stuck)
    sit_down(page, desk).click("text=Settle all 3")
    settled(page)
    assert_accessible(page)
    page.uncheck("label:has-text('cy') input")
    page.fill("[name=points]", "50")
    page.reload()
    settled(page)
    page.fill("[name=comment]", "We lack that package.")
    press(page, "Enter")
    marking.assert_everywhere([0.5, 0.5, "review", 1])
    marking.assert_told("bo", "We lack that package.")


def test_every_page_is_accessible_and_the_class_page_leads_to_the_desk(desk, page):
    press(sit_down(page, desk + QUESTION), "1")
    for path in ("", QUESTION, QUESTION + "all", "staff/ada_40001.html"):
        sit_down(page, desk + path)
        assert_fits_a_phone(page)
        assert_accessible(page)
    page.click("#bar :text('Class page')")
    assert_accessible(page)
    page.click("#attention a:text-is('Mark')")
    page.wait_for_selector("#answer :text('No idea')")


def test_undo_meets_a_colleague_of_the_same_name(marking, desk, new_tab):
    first = sit_down(new_tab(), desk + QUESTION)
    address = first.url
    press(first, "1", "Enter")
    type_in(sit_down(new_tab(apart=True), address), "c", "Hers")
    press(first, "u")
    assert "Hers" in first.inner_text("#clash-theirs") and marking.comments()[0] == "Hers"


def test_an_item_that_came_while_the_rubric_was_open_is_seen_and_stays(marking, desk, new_tab):
    first = sit_down(new_tab(), desk + QUESTION)
    press(first, "e", "Escape")
    _, ask = marking.client()
    for _ in range(2):  # as if the first reply had been lost
        ask(QUESTION + "rubric", {"text": "Gives an example", "points": "1.5"})
    press(first, "Enter")
    assert first.locator("[data-words*='Gives an example']").count() == 1


def test_a_second_undo_does_not_take_a_colleagues_work_unseen(marking, desk, new_tab):
    first = sit_down(new_tab(), desk + QUESTION)
    press(first, "1")
    type_in(sit_down(new_tab(apart=True), first.url, "Sam"), "c", "His")
    press(first, "ArrowRight", "ArrowLeft", "2", "u", "u")
    assert "His" in first.inner_text("#clash-theirs") and marking.comments()[0] == "His"


def test_a_mark_that_staff_set_meanwhile_is_a_clash(marking, desk, new_tab):
    first = sit_down(new_tab(), desk + QUESTION)
    press(first, "Enter")
    second = sit_down(new_tab(apart=True), desk + "staff/cy_40003.html", "Sam")
    second.click("#set-essay-test_why summary")
    second.fill("#score-essay-test_why [name=points]", "4")
    press(second, "Enter")
    press(first, "2")
    assert first.inner_text("#clash-theirs") == "4, set by staff"
    marking.assert_everywhere(["review", "review", 5, 1])


def test_an_item_that_is_put_back_counts_where_a_comment_came_meanwhile(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1", "2")
    page.click("[data-edits] >> nth=0")
    page.click(".editing [name=remove]")
    page.click("text=Remove it")
    settled(page)
    type_in(page, "c", "Good")
    press(page, "u", "u")
    marking.assert_everywhere([5, 5, "review", 1])


def test_an_item_that_is_put_back_does_not_add_to_a_new_mark(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1")
    page.click("[data-edits] >> nth=0")
    page.click(".editing [name=remove]")
    page.click("text=Remove it")
    settled(page)
    press(page, "2")
    page.goto(desk + QUESTION + "all")
    page.click("#changes summary")
    page.click("text=Put it back")
    page.wait_for_selector("text=Put it back", state="detached")
    marking.assert_everywhere([2, 2, "review", 1])


def test_all_answers_are_listed_where_staff_have_set_a_mark(marking):
    _, ask = marking.client()
    form = {"seen": "1.0", "exercise": "essay", "check": "test_why", "points": "2"}
    assert ask("staff/cy_40003/score", form).status_code == 200
    assert "set by staff" in ask(QUESTION + "all").text


def test_a_page_that_a_restart_cut_off_takes_nothing_from_a_live_one(marking, new_tab):
    old, new = new_tab(), new_tab()
    with marking.served() as desk:
        sit_down(old, desk.address + QUESTION)
    with marking.served(desk.port) as desk:
        press(sit_down(new, desk.address + QUESTION), "p", "3")
        time.sleep(3.5)  # in which each page looks for drafts that were left
        assert not old.is_visible("#unsaved")
        press(new, "Backspace", "Enter")
        assert new.inner_text("#saved") == "Saved"


def held_back(page, pattern):
    """Requests that wait until the function that is returned lets them go."""
    waiting = []
    page.route(pattern, lambda route: waiting.append(route))

    def let_go():
        page.wait_for_timeout(100)
        page.unroute(pattern)
        settled(page)

    return let_go


def test_undo_takes_back_what_was_given_before_the_answer_came(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1", "2")
    let_go = held_back(page, "**/visit")
    for key in ("Enter", "1", "u"):
        page.keyboard.press(key)
    let_go()
    marking.assert_everywhere([5, 5, "review", 1])


def test_a_comment_that_is_begun_before_the_answer_comes_is_saved_once(marking, desk, page):
    type_in(sit_down(page, desk + QUESTION), "c", "Good.")
    press(page, "f")
    let_go = held_back(page, "**/visit")
    for key in ("Enter", "2", "Shift+Digit1", "c"):
        page.keyboard.press(key)
    page.keyboard.type(" See notes")
    let_go()
    press(page, "Enter")
    assert marking.comments()[2] == "Good. See notes"


def test_a_space_that_is_typed_before_the_answer_comes_is_kept(marking, desk, page):
    type_in(sit_down(page, desk + QUESTION), "c", "Good.")
    press(page, "f", "ArrowRight")
    let_go = held_back(page, "**/visit")
    for key in ("ArrowLeft", "c", "Space"):
        page.keyboard.press(key)
    let_go()
    page.keyboard.type("More")
    press(page, "Enter")
    assert marking.comments()[0] == "Good. More"


def test_a_mark_that_staff_set_outlasts_a_comment_and_a_stray_key(marking, desk, page):
    row = "student,exercise,check,score,comment\ncy_40003,essay,test_why,3,On appeal.\n"
    write(marking.out, {"overrides.csv": row})
    marking.hand_in(cy=essay("No idea."))
    press(sit_down(page, desk + QUESTION), "ArrowRight")
    press(page, "2")
    assert page.inner_text("#score") == "1"
    press(page, "u")
    type_in(page, "c", " Agreed.")
    marking.assert_everywhere(["review", "review", 4, 1])
    assert marking.comments()[2] == "On appeal. Agreed."


def test_a_deduction_may_be_given_its_minus_last(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "f", "p", ".", "5", "Home", "-", "Enter")
    marking.assert_everywhere([4.5, 4.5, "review", 1])


def test_points_can_be_given_back_after_a_deduction(marking, page):
    marking.client()[1](QUESTION + "rubric", {"text": "Long", "points": "-1"})
    with marking.served() as desk:
        press(sit_down(page, desk.address + QUESTION), "f", "3", "p", ".", "5", "Enter")
        page.dispatch_event("body", "keydown", {"code": "Numpad2", "key": "ArrowDown"})
        marking.assert_everywhere([4.5, 4.5, "review", 1])


def test_comments_of_their_own_stay_with_each_student(marking, desk, page):
    form = "#score-essay-test_why"
    for who, comment in (("ada_40001", "For Ada"), ("bo_40002", "For Bo"), ("bo_40002", "")):
        sit_down(page, desk + f"staff/{who}.html")
        page.evaluate("document.querySelector('#set-essay-test_why').open = true")
        page.type(f"{form} [name=comment]", comment)
        page.fill(f"{form} [name=points]", "2")
        press(page, "Enter")
    page.click("text=Mark it with the rubric")
    page.wait_for_selector("#answer :text('added')")
    press(page, "f")
    marking.assert_everywhere([5, 5, "review", 1])
    assert marking.comments()[:2] == ["For Ada", "For Bo"]


def test_a_new_item_is_not_a_removed_one_with_the_same_words(marking):
    _, ask = marking.client()
    first = ask(QUESTION + "rubric", {"text": "Clear", "points": "1"}).json
    ask(QUESTION + "rubric", first)
    assert ask(QUESTION + "rubric", {"text": "Clear", "points": "1"}).json["id"] != first["id"]


def test_what_is_typed_during_a_save_keeps_its_field_and_is_not_called_saved(marking, desk, page):
    sit_down(page, desk + "staff/cy_40003.html")
    page.click("#set-total-1 summary")
    page.evaluate(
        "() => { const real = fetch; window.fetch = async (...sent) => { await gate; return real(...sent); };"
        " window.gate = new Promise((open) => (window.open_gate = open)); }"
    )
    page.fill("#score-total-1 [name=comment]", "Agreed")
    page.fill("#score-total-1 [name=points]", "3")
    page.keyboard.press("Enter")
    page.fill("#score-total-1 [name=points]", "4")
    page.evaluate("open_gate()")
    page.wait_for_selector("text=is not saved yet")
    page.keyboard.type(".5")
    press(page, "Enter")
    marking.assert_told("cy", "Total 4.5 / 5")
    assert page.input_value("#score-total-1 [name=comment]") == "Agreed"


def test_news_that_overtakes_a_save_is_not_taken_for_a_colleagues(marking, desk, page):
    sit_down(page, desk + QUESTION)
    page.evaluate(
        """() => {
            const real = fetch, pause = (time) => new Promise((go) => setTimeout(go, time));
            window.fetch = async (address, options) => {
                const isNews = address.includes("visit");
                await pause(isNews ? 200 : 0);
                return real(address, options).finally(() => pause(isNews ? 0 : 600));
            };
        }"""
    )
    press(page, "1", "2")
    press(page, "u", "u")
    assert not page.is_visible("#clash") and lit(page) == []


def test_undo_does_not_take_a_mark_that_staff_set_since(marking, desk, new_tab):
    first = sit_down(new_tab(), desk + QUESTION)
    press(first, "Enter", "2", "Enter")
    second = sit_down(new_tab(apart=True), desk + "staff/cy_40003.html", "Sam")
    second.click("#set-essay-test_why summary")
    second.fill("#score-essay-test_why [name=points]", "4")
    press(second, "Enter")
    press(first, "u")
    assert first.inner_text("#clash-theirs") == "4, set by staff"
    marking.assert_everywhere(["review", "review", 5, 1])


@pytest.mark.parametrize(
    "row", ["*,essay,test_why,full", "*,essay,test_why,2", "cy_40003,essay,test_why,full"]
)
def test_marking_under_a_faulty_questions_marks_does_not_keep_them(marking, desk, page, row):
    def decide(rows):
        write(marking.out, {"overrides.csv": f"student,exercise,check,score\n{rows}\n"})
        marking.hand_in(cy=essay("No idea."))

    decide(row)
    press(sit_down(page, desk + QUESTION + "all"))
    page.click("text=No idea")
    page.wait_for_selector("#answer :text('No idea')")
    assert "It stands until it is withdrawn" in page.inner_text("#about")
    type_in(page, "c", "Say more.")
    decide("")
    marking.assert_everywhere(["review", "review", "review", 1])
    press(page, "2")
    marking.assert_everywhere(["review", "review", 2, 1])
    assert marking.comments()[2] == "Say more."


def test_undo_after_a_clash_leads_back_to_the_colleagues_words(marking, desk, new_tab):
    first = sit_down(new_tab(), desk + QUESTION)
    second = sit_down(new_tab(), first.url, "Sam")
    type_in(first, "c", "Hers")
    press(first, "1")
    type_in(second, "c", "His")
    press(second, "2")
    second.click("#keep-both")
    settled(second)
    press(second, "u")
    assert marking.comments()[0] == "Hers"
    press(second, "u")
    assert second.is_visible("#clash") and marking.comments()[0] == "Hers"


def test_what_is_in_a_field_is_saved_when_the_page_is_left(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "f", "p")
    page.keyboard.type("-2")
    page.evaluate("dispatchEvent(new Event('pagehide'))")
    marking.assert_everywhere([3, 3, "review", 1])


def test_a_slow_click_that_ends_the_typing_is_not_lost(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "f", "p")
    page.keyboard.type("1")
    page.click(".item:has-text('Is brief')", delay=600)
    marking.assert_everywhere([3, 3, "review", 1])


def test_a_comment_for_one_student_is_not_given_unseen_to_a_second(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "f", "Enter", "f", "c")
    page.keyboard.type("For Cy.")
    marking.hand_in(di=essay("No idea."))
    press(page, "Enter")
    assert "Another student has given the same answer" in page.inner_text("#clash")
    assert marking.comments()[2:] == ["", None]


def test_a_form_that_was_not_saved_is_listed_on_every_page(marking, desk, page):
    form = "#score-essay-test_why"
    sit_down(page, desk + "staff/ada_40001.html")
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    page.fill(f"{form} [name=points]", "2")
    page.route("**/score", lambda route: route.abort())
    press(page, "Enter")
    page.unroute("**/score")
    sit_down(page, desk)
    assert_accessible(page)
    page.click("#unsent a")
    page.wait_for_url("**/ada_40001.html")
    settled(page)
    page.press(f"{form} [name=points]", "Enter")
    marking.assert_everywhere([3, "review", "review", 1])
    assert sit_down(page, desk).is_hidden("#unsent")


def test_a_link_waits_for_a_save_and_a_refusal_keeps_the_page(marking, desk, page):
    form, held = "#score-essay-test_why", []
    address = sit_down(page, desk + "staff/ada_40001.html").url
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    page.fill(f"{form} [name=points]", "99")
    page.route("**/score", lambda route: held.append(route))
    page.keyboard.press("Enter")
    page.keyboard.press("n")
    first_of(held, page).continue_()
    settled(page)
    assert page.url == address and "Not saved" in page.inner_text("#trouble")


def test_a_comment_keeps_the_space_at_which_typing_paused(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1")
    type_in(page, "c", "Good ")
    press(page, "Escape")
    type_in(page, "c", "but short")
    press(page, "Escape")
    assert marking.comments()[0] == "Good but short"


def test_typing_in_a_second_form_is_not_called_saved(marking, desk, page):
    sit_down(page, desk + "staff/ada_40001.html")
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    page.fill("#score-essay-test_double [name=points]", "0")
    page.fill("#score-essay-test_why [name=points]", "2")
    press(page, "Enter")
    assert page.inner_text("#saved") == "Not saved" and "another form" in page.inner_text(
        "#trouble"
    )
    assert sit_down(page, desk).is_visible("#unsent")


def test_an_undo_that_overtakes_its_slip_still_takes_it_back(marking, desk, page):
    press(sit_down(page, desk + QUESTION), "1")
    sit_down(page, page.url)
    held = []
    page.route(page.url, lambda route: held.append(route), times=1)
    page.keyboard.press("0")
    slip = first_of(held, page)
    page.keyboard.press("u")
    slip.continue_()
    settled(page)
    assert page.is_hidden("#clash")
    marking.assert_everywhere([4, 4, "review", 1])


def test_an_undo_before_its_answer_came_leads_back_to_that_answer(marking, desk, page):
    marking.hand_in(di=essay("Third."))
    press(sit_down(page, desk + QUESTION), "f")
    let_go = held_back(page, "**/visit")
    for key in ("Enter", "1", "Enter", "u", "2"):
        page.keyboard.press(key)
    let_go()
    assert lit(page) == ["Is brief"]
    press(page, "ArrowLeft")
    assert lit(page) == ["Full marks"]
    eventually(lambda: sorted(marking.totals, key=str) == [2, 5, 5, "review"], 30)


def test_typing_just_after_an_undo_repeats_no_word(marking, desk, page):
    type_in(sit_down(page, desk + QUESTION), "c", "Good.")
    press(page, "1", "Enter")
    let_go = held_back(page, "**/visit")
    page.keyboard.type("uc But no\n")
    let_go()
    assert page.input_value("#comment") == "Good. But no"


def test_a_comment_reaches_the_student_without_a_mark_and_beside_a_waiver(marking, desk, page):
    type_in(sit_down(page, desk + QUESTION), "c", "It\x92s alone")
    marking.assert_told("ada", "s alone")
    press(page, "1", "ArrowRight", "ArrowLeft")
    assert page.input_value("#comment") == "It\x92s alone"
    page.goto(desk + "class/")
    page.select_option("#waiving [name=check]", "essay/why")
    page.click("#waiving button.main")
    marking.assert_told("ada", "Everyone gets these marks")
    assert marking.feedback("ada").count("s alone") == 1


def test_a_students_page_takes_no_mark_for_points_that_have_changed(marking, desk, page):
    form = "#score-essay-test_why"
    sit_down(page, desk + "staff/ada_40001.html")
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    more = CHECKS.replace("points(4)", "points(10)")
    write(marking.course, {"solutions/one/essay/test_essay_hidden.py": more})
    marking.hand_in(cy=essay("Other."))
    page.fill(f"{form} [name=points]", "4")
    press(page, "Enter")
    assert "out of 10" in page.inner_text("#trouble") and marking.totals[0] == "review"
