"""The pages, in a real browser."""

import shutil

import pytest
from msgspec.structs import replace
from support import mistaken, need, right, right_but, write

from grader.reports import report
from grader.reports.classroom import Summary
from grader.result import Student

pytestmark = pytest.mark.slow

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    chromium = need(shutil.which("chromium"), "chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, faults = browser.new_page(), []
        page.on(
            "request", lambda request: request.url.startswith("file:") or faults.append(request)
        )
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        yield page
        browser.close()
    assert faults == []


def test_a_report_fits_a_phone_and_follows_the_colour_scheme(page, mark, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(report.html(mark(mistaken("swapped_costs"))), "utf-8")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    above, below = (part.bounding_box() for part in page.locator("mfrac > *").all())
    assert above["y"] < below["y"]
    assert page.locator("svg.chart path.line").count() == 2
    assert page.locator(".check.failed .word").first.inner_text() == "failed"
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).color"))
    assert len(colours) == 2


def test_the_class_page_of_a_thousand_students(page, mark, tmp_path):
    odd = right_but("def threshold(c_fp, c_fn):\n    return c_fp / (c_fp + 2 * c_fn)")
    results = [mark(source) for source in (right(), right(), mistaken("swapped_costs"), odd)]
    summary = Summary()
    for number in range(1000):
        student = Student(f"s{number}", "<img src=x onerror=alert(1)>" * (number == 0))
        summary.add(result := replace(results[number % 4], student=student))
        if number == 998:
            write(tmp_path, {"staff/s998.html": report.staff_html(result)})
    (tmp_path / "index.html").write_text(summary.page([]), "utf-8")
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator("section").first.get_attribute("id") == "attention"
    assert "25% 250 of 1000" in page.locator("#mistakes tr", has_text="Swapped costs").inner_text()
    assert "c_fp + 2 * c_fn" in page.locator("#groups pre").first.inner_text()
    rows = page.locator("#students tbody tr:not([hidden])")
    assert rows.count() == 1000
    for first in ("15", "20"):
        page.click("th:has-text('Total')")
        assert rows.first.locator("td").nth(2).inner_text() == first
    page.fill("#search", "S998")
    assert rows.count() == 1
    rows.locator("a").click()
    assert "The graded run, hidden from the student" in page.inner_text("main")
    assert "c_fn / (c_fp + c_fn)" in page.locator("details pre").text_content()
