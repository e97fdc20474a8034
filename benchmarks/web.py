"""A site of the built-in course, in Chromium: its speed, and its agreement with the terminal.

SITE is the folder that `grader release --for web` has written.
"""

import contextlib
import json
import shutil
import statistics
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import click
from measure import scratch
from playwright.sync_api import Page, sync_playwright

from grader.course import answers
from grader.course.course import load_course
from grader.engine import Judge
from grader.resources import BUNDLED
from grader.sandbox.launcher import Launcher
from grader.submissions.notebook import from_source

COURSE = load_course(BUNDLED)
SITE = click.argument("site", type=click.Path(exists=True, path_type=Path))
CHECK = """async ([name, source]) => {
    window.engine ??= new (await import("./engine.js")).Engine();
    let last;
    await engine.check(name, source, (feedback) => (last = feedback));
    return last.result.exercises[0];
}"""
sent: list[int] = []


class Counting(SimpleHTTPRequestHandler):
    def copyfile(self, source: Any, output: Any) -> None:
        sent.append(output.write(source.read()))

    def log_message(self, *args: Any) -> None:
        pass


@contextlib.contextmanager
def visiting(site: Path) -> Iterator[tuple[Page, str]]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Counting, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright, scratch() as profile:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch_persistent_context(profile, executable_path=chromium)
        yield browser.new_page(), f"http://127.0.0.1:{server.server_port}/"
        browser.close()
    server.shutdown()


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@SITE
def speed(site: Path) -> None:
    """From a cold load of the first exercise."""
    exercise = COURSE.exercises[0]
    sources = [answers.overlay(exercise, exercise.mistakes[-2]), answers.overlay(exercise)]
    with visiting(site) as (page, address):
        page.goto(f"{address}site.json")  # a browser that is running already, with an empty cache
        start, waits = time.perf_counter(), []
        page.goto(f"{address}{exercise.name}.html", wait_until="commit")
        page.wait_for_selector(".cm-content")
        print(f"statement and editor: {time.perf_counter() - start:.2f} s")
        for number in range(11):
            page.click(".cm-content")
            page.keyboard.press("Control+a")
            page.keyboard.insert_text(sources[number % 2])
            start = time.perf_counter() if number else start
            page.keyboard.press("Control+Enter")
            page.wait_for_selector("#feedback[aria-busy=false] .card", timeout=120_000)
            waits.append(time.perf_counter() - start)
            page.wait_for_selector("body[data-offline=ready] #stop", state="attached")
            page.wait_for_selector("#stop", state="hidden")
        page.goto(f"{address}site.json")
        start = time.perf_counter()
        page.goto(f"{address}{exercise.name}.html", wait_until="commit")
        page.click(".cm-content")
        page.keyboard.press("Control+Enter")
        page.wait_for_selector("#feedback[aria-busy=false] .card", timeout=120_000)
        print(f"first verdict of a later visit: {time.perf_counter() - start:.1f} s")
    print(f"first verdict: {waits[0]:.1f} s")
    print(f"later: median {statistics.median(waits[1:]):.2f} s, slowest {max(waits[1:]):.2f} s")
    print(f"downloaded, with all that is kept for offline use: {sum(sent) / 1e6:.1f} MB")


@main.command()
@SITE
def agreement(site: Path) -> None:
    """The stub, the reference and each known mistake, here and in a handout's `grader check`."""
    count = other_verdicts = other_mistakes = 0
    with scratch() as root, Launcher() as launcher, visiting(site) as (page, address):
        zipfile.ZipFile(site / "course.zip").extractall(root)
        handout = load_course(root)
        page.goto(f"{address}site.json")
        for name in json.loads((site / "site.json").read_bytes())["exercises"]:
            exercise, judge = COURSE.one(name), Judge(handout, [handout.one(name)], launcher)
            sources = {path.stem: answers.overlay(exercise, path) for path in exercise.mistakes}
            sources |= {"stub": exercise.source, "reference": answers.overlay(exercise)}
            for label, source in sources.items():
                [ours] = judge.grade(from_source(name, source)).exercises
                theirs = page.evaluate(CHECK, [name, source])
                verdicts = [(one["status"], one["score"]) for one in theirs["checks"]]
                count += 1
                if verdicts != [(one.status, one.score) for one in ours.checks]:
                    other_verdicts += 1
                    print(f"{name}, {label}: {[one['evidence'] for one in theirs['checks']]}")
                if [one["id"] for one in theirs["mistakes"]] != [one.id for one in ours.mistakes]:
                    other_mistakes += 1
                    print(f"{name}, {label}: another diagnosis")
    print(f"{count} answers: {other_verdicts} other verdicts, {other_mistakes} other diagnoses")
    sys.exit(bool(other_verdicts))


if __name__ == "__main__":
    main()
