"""A real browser, in which a page may raise no error and reach for nothing but its own address."""

import contextlib
import shutil
from functools import cache

from support import need

from grader.authoring import runtime

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
OWN = (
    "file:",
    "data:",
    "blob:",
    "about:",
    "http://127.0.0.1:",
    "https://127.0.0.1:",
    "http://localhost:",
)
PHONE, WIDE = {"width": 390, "height": 800}, {"width": 1400, "height": 850}
AXE = "4.14.1"

CUT_FORMULAS = """() => [...document.querySelectorAll("math")].filter((formula) => {
    if (!formula.checkVisibility()) return false;
    const boxes = [formula, ...formula.querySelectorAll("mi, mn, mo, mtext")].map((one) => one.getBoundingClientRect());
    const drawn = boxes.filter((box) => box.width);
    for (let frame = formula.parentElement; frame; frame = frame.parentElement) {
        if (frame !== document.documentElement && getComputedStyle(frame).overflowX === "visible") continue;
        const { left, right } = frame.getBoundingClientRect();
        if (drawn.some((box) => box.left < left - 1 || box.right > right + 1)) return true;
    }
    return false;
}).map((formula) => formula.textContent)"""
SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll("article, #results, .prose")]
    .filter((frame) => frame.scrollWidth > frame.clientWidth).map((frame) => frame.localName)"""


def launched(playwright, name):
    if name == "firefox":  # as Debian ships it, and not Playwright's own build
        path = need(shutil.which("firefox-esr"), "firefox-esr")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
    return playwright.chromium.launch(executable_path=need(shutil.which(name), name), args=QUIET)


@contextlib.contextmanager
def browser(name="chromium", **options):
    """Yields a function that opens a tab. With `apart`, it is in another person's browser."""
    from playwright.sync_api import sync_playwright

    faults = []
    with sync_playwright() as playwright:
        program = launched(playwright, name)

        def new_context():
            context = program.new_context(**options)
            context.set_default_timeout(60_000)
            context.on("request", lambda sent: sent.url.startswith(OWN) or faults.append(sent))
            return context

        shared = new_context()

        def new_tab(apart=False):
            page = (new_context() if apart else shared).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: faults.append(dialog))
            return page

        yield new_tab
        program.close()
    assert faults == []


def assert_fits_a_phone(page):
    """With everything unfolded."""
    page.set_viewport_size(PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    page.evaluate("document.fonts.ready.then(() => {})")
    assert (page.evaluate(SIDEWAYS), page.evaluate(CUT_FORMULAS)) == ([], []), page.url


@cache
def axe():
    need(shutil.which("npm"), "Node.js")
    return runtime.from_npm("axe-core", AXE, ["axe.min.js"])[0].decode()


def assert_accessible(page):
    """axe-core finds nothing serious: wide and light, or narrow and dark."""
    page.evaluate(axe())
    for size, scheme in ((PHONE, "dark"), (WIDE, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        assert [
            (one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"])
            for one in serious
        ] == []
