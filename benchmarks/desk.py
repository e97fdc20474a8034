"""The wait between a marker's key and the next answer, in a browser, for a large class."""

import shutil
import statistics
import subprocess
import time

import click
from measure import GRADER, run, scratch, write
from playwright.sync_api import sync_playwright

STUB = '"""Essay"""\ndef double(x):\n    raise NotImplementedError\n\nwhy = ...\n'
CHECKS = """import pytest
def test_double(student):
    assert student.double(2) == 4

@pytest.mark.question("why")
@pytest.mark.points(4)
@pytest.mark.manual(rubric={"Names the cause": 3, "Is brief": 1})
def test_why():
    pass
"""
SAVES = 60


def essay(number: int) -> str:
    text = f"The risk is $\\frac{{{number}}}{{n}} \\sum_i x_i^2$, as the lesson says. " * 8
    return f"def double(x):\n    return 2 * x\n\nwhy = {text!r}\n"


@click.command(help=__doc__)
@click.option("--students", default=1000, show_default=True)
def main(students: int) -> None:
    with scratch() as root:
        course = {
            "exercises/one/essay.py": STUB,
            "solutions/seed.txt": "seed",
            "solutions/one/essay/reference.py": essay(0),
            "solutions/one/essay/test_essay_hidden.py": CHECKS,
        }
        write(root / "course", course)
        # A fifth of the class gives one answer, and the rest all differ.
        write(root / "in", {f"s{n}/essay.py": essay(n if n % 5 else 0) for n in range(students)})
        run(GRADER, "grade", root / "in", "--out", root / "out", "--course", root / "course")
        command = [GRADER, "mark", str(root / "out"), "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
            assert desk.stdout
            try:
                waits = marked(desk.stdout.readline().split()[-1] + "questions/essay/test_why/")
            finally:
                desk.terminate()
    print(f"median {statistics.median(waits):.3f} s, slowest of {SAVES} {max(waits):.3f} s")


def marked(address: str) -> list[float]:
    waits = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(address)
        page.wait_for_selector("#about .about")
        for _ in range(SAVES):
            shown, start = page.get_attribute("main", "data-answer"), time.perf_counter()
            page.keyboard.press("1")
            page.keyboard.press("Enter")
            page.wait_for_selector(f"main:not([data-answer=''], [data-answer='{shown}'])")
            waits.append(time.perf_counter() - start)
            time.sleep(0.3)
        browser.close()
    return waits


if __name__ == "__main__":
    main()
