"""A real browser, in which a page may raise no error and reach for nothing but its own address."""

import contextlib
import shutil

from support import need

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
OWN = ("file:", "data:", "blob:", "http://127.0.0.1:")


@contextlib.contextmanager
def browser():
    """Yields a function that opens a tab."""
    from playwright.sync_api import sync_playwright

    chromium, faults = need(shutil.which("chromium"), "chromium"), []
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        context = launched.new_context()
        context.set_default_timeout(60_000)
        context.on("request", lambda request: request.url.startswith(OWN) or faults.append(request))

        def new_tab():
            page = context.new_page()
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            return page

        yield new_tab
        launched.close()
    assert faults == []
