import pytest
from marking import QUESTION, Marking, essay, press, settled, sit_down, type_in

pytestmark = pytest.mark.slow


@pytest.fixture
def marking(tmp_path):
    return Marking(tmp_path)


def test_marking_a_question_by_keyboard(marking, page):
    marking.assert_everywhere(["review", "review", "review", 1])
    with marking.served() as desk:
        sit_down(page, desk.address).keyboard.press("1")
        page.wait_for_selector("#about .about")
        assert "2 students gave it" in page.inner_text("#answer")
        assert "Say it in one sentence" in page.inner_text("#asked")
        assert page.locator("#model math").count() == 1
        press(page, "h")
        assert "ada" not in page.inner_text("main")
        press(page, "1", "2")
        type_in(page, "c", "Well put, 10/10.")
        press(page, "Enter", "2", "Shift+Digit1")
        marking.assert_everywhere([5, 5, 2, 1])
        marking.assert_told("cy", "+1 Is brief Comment: Well put, 10/10.")
        assert "MODEL" not in marking.feedback("cy")

        press(page, "u", "u")
        marking.assert_everywhere([5, 5, "review", 1])
        type_in(page, "p", "0,5")
        press(page, "a")
        page.keyboard.type("-1")
        press(page, "Tab")
        page.keyboard.type("Rambles")
        press(page, "Enter")
        press(page, "ArrowLeft", "3")
        marking.assert_everywhere([4, 4, 1.5, 1])

        press(page, "e")
        page.fill("#rubric form >> nth=0 >> [name=points]", "2")
        page.fill("#rubric form >> nth=0 >> [name=text]", "Hints at the cause")
        press(page, "Enter")
        marking.assert_everywhere([3, 3, 1.5, 1])
        marking.assert_told("bo", "+2 Hints at the cause +1 Is brief −1 Rambles")

        press(page, "Escape", "Enter")
        assert "Every answer to this question is marked" in page.inner_text("#answer")
        page.click("#onward")
        page.wait_for_selector("body[aria-busy=false] #export")
        page.set_input_files("[name=gradebook]", marking.sheet())
        with page.expect_download() as download:
            page.click("text=Fill it in")
        assert download.value.path().read_bytes() == (marking.out / "upload.csv").read_bytes()


def test_a_restart_and_a_resubmission(marking, page):
    with marking.served() as desk:
        press(sit_down(page, desk.address + QUESTION), "f", "Enter", "0")
    type_in(page, "c", "Typed while it was down")
    assert "Typed while it was down" in page.inner_text("#unsaved")
    assert page.inner_text("#saved") == "Not saved"
    with marking.served(desk.port) as desk:
        marking.assert_everywhere([5, 5, 1, 1])
        sit_down(page, desk.address)
        page.wait_for_selector("#saved:text-is('Saved')")
        marking.hand_in(ada=essay("It is added to itself.", 3), bo=essay("On second thoughts."))
        marking.assert_everywhere([4, "review", 1, 1])
        marking.assert_told("cy", "Typed while it was down")
        sit_down(page, desk.address + QUESTION)
        assert "On second thoughts." in page.inner_text("#answer")
        assert page.inner_text("#progress").split() == ["2", "by", "Tess", "2", "of", "3", "marked"]


def test_settling_reviews_and_overruling(marking, page):
    blank = essay("", 3)
    helped = "from helper import three\n" + essay("", "three")
    marking.hand_in(
        ada={"first.py": essay(""), "second.py": blank},
        bo="import absent_package\n" + essay("", "absent_package.two"),
        cy={"essay.py": helped, "helper.py": "three = 3  # HELPER\n"},
    )
    marking.assert_everywhere(["review", "review", 0, 1])
    static = (marking.out / "staff/ada_40001.html").read_text("utf-8")
    assert "grader mark" in static and "return 2 * x" in static and "return 3 * x" in static
    with marking.served() as desk:
        page.goto(desk.address)
        page.click("#reviews a >> nth=0")
        settled(page)
        page.click(".secret:has-text('would earn 1') button")
        settled(page)
        page.keyboard.press("n")
        page.wait_for_url("**/bo_40002.html*")
        settled(page)
        assert "absent_package.two" in page.inner_text("pre.numbered")
        form = page.locator("#score-essay-test_double")
        form.locator("[name=points]").fill("7")
        press(page, "Enter")
        assert "between 0 and 1" in page.inner_text("#trouble")
        form.locator("[name=points]").fill("1")
        press(page, "Enter")
        marking.assert_everywhere([1, 1, 0, 1])
        assert page.inner_text("#essay-test_double .word") == "marked by staff"
        assert "review" not in marking.feedback("bo")

        sit_down(page, desk.address + "staff/cy_40003.html")
        assert "# HELPER" in page.text_content("#essay")
        assert page.text_content("details:has-text('in full') > pre").count(",") == 39
        page.click("#set-essay summary")
        page.fill("#score-essay [name=points]", "2.5")
        press(page, "Enter")
        page.click("#extend-1 summary")
        page.fill("#extension-1 [name=text]", "3 days")
        press(page, "Enter")
        marking.assert_everywhere([1, 1, 2.5, 1])
        assert "An extension of 3 days" in page.inner_text("#history")
        page.click("#score-essay [name=remove]")
        marking.assert_everywhere([1, 1, 0, 1])


def test_a_students_text_runs_nothing_and_loads_nothing(marking, page):
    nasty = (
        "<script>alert(1)</script> <img src=x onerror=alert(2)> <svg onload=alert(3)> "
        "![a](https://example.invalid/a.png) [b](javascript:alert(4)) <https://example.invalid> "
        r"$\href{javascript:alert(5)}{c} \text{<img src=x onerror=alert(6)>}$ $\def\a{\a\a}\a$"
    )
    marking.hand_in(ada=essay(nasty), bo=essay(nasty))
    with marking.served() as desk:
        for path in (QUESTION, "staff/ada_40001.html"):
            sit_down(page, desk.address + path)
            assert "<script>alert(1)</script>" in page.inner_text("main")
            assert page.locator(".prose :is(script, img, svg, a, [href])").count() == 0
