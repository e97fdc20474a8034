"""`grader serve` on the loopback address, with a different answer to `threshold` in every hand-in.

The students are threads of this process, so they take their share of the machine.
"""

import contextlib
import csv
import io
import statistics
import subprocess
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import click
import requests
from measure import GRADER, held, measured, run, scratch, write

from grader.course import answers
from grader.course.course import load_course
from grader.student import submitting

EXERCISE = load_course().one("threshold")
SOURCES = [EXERCISE.reference.read_text("utf-8")] * 8
SOURCES += [answers.overlay(EXERCISE, mistake) for mistake in EXERCISE.mistakes]
PORT = 8841


def source(number: int) -> str:
    """Half are right, and half have a known mistake. No two have the same functions."""
    text = SOURCES[7 * number % len(SOURCES)]
    return text.replace("):\n", f"):\n    own_{number} = {number}\n")


def packed(number: int) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("threshold.py", source(number))
    return content.getvalue()


class Server(NamedTuple):
    pid: int
    links: list[str]
    root: Path

    def wait_until_idle(self) -> None:
        while requests.get(f"http://127.0.0.1:{PORT}/health", timeout=60).json()["waiting"]:
            time.sleep(0.1)


@contextlib.contextmanager
def serving(students: int) -> Iterator[Server]:
    with scratch() as root:
        write(root, {"roster.csv": "id\n" + "".join(f"s{n}\n" for n in range(students))})
        url = f"http://127.0.0.1:{PORT}"
        said = run(GRADER, "invite", root / "out", "--roster", root / "roster.csv", "--url", url)
        links = [row["link"] for row in csv.DictReader(said.splitlines())]
        command = [GRADER, "serve", str(root / "out"), "--port", str(PORT)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                assert server.stdout and server.stdout.readline()
                yield Server(server.pid, links, root)
            finally:
                server.terminate()


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--students", default=300, show_default=True, help="How many are on the roster.")
def lone(students: int) -> None:
    """From sending one hand-in to having its feedback, 40 times."""
    waits = []
    with serving(students) as server:
        server.wait_until_idle()
        for number in range(40):
            link, start = server.links[number % students], time.perf_counter()
            attempt = submitting.hand_in(link, packed(number), ["threshold"]).attempt
            submitting.feedback(link, attempt, lambda _: None)
            waits.append(time.perf_counter() - start)
            time.sleep(0.5)
    print(f"median {statistics.median(waits):.3f} s; first {waits[0]:.2f} s", end="; ")
    print(f"slowest of the others {max(waits[1:]):.2f} s")


@main.command()
@click.option("--students", default=1000, show_default=True)
@click.option("--seconds", default=60.0, show_default=True, help="Within which they all hand in.")
def rush(students: int, seconds: float) -> None:
    """Each hands in once, and waits for their feedback as `grader submit` does.

    To compare the rates, make the seconds so few that the judges never wait for work.
    """
    with serving(students) as server, ThreadPoolExecutor(students) as threads:
        server.wait_until_idle()

        def student(number: int) -> tuple[float, float, float]:
            link, sent = server.links[number], time.time()
            progress = submitting.hand_in(link, packed(number), ["threshold"])
            acknowledged = time.time() - sent
            written = progress.receipt.partition("received ")[2].replace(" UTC.", "+00:00")
            time.sleep(progress.pause)
            result = submitting.feedback(link, progress.attempt, lambda _: None)
            return acknowledged, datetime.fromisoformat(written).timestamp() - sent, result.score

        start, waiting = time.perf_counter(), []
        for number in range(students):
            time.sleep(max(0, start + seconds * number / students - time.perf_counter()))
            waiting.append(threads.submit(student, number))
        time.sleep(0.2)
        server.wait_until_idle()
        served = time.perf_counter() - start
        acknowledged, delays, scores = zip(*(one.result() for one in waiting), strict=True)
    with scratch() as root:
        write(root / "in", {f"s{n:05}/threshold.py": source(n) for n in range(students)})
        with measured() as batch:
            run(GRADER, "grade", root / "in", "--out", root / "out", "-ethreshold")
        rows = csv.DictReader((root / "out/gradebook.csv").read_text("utf-8").splitlines())
        assert [float(row["total"]) for row in rows] == list(scores)
    within = sum(one < 1 for one in acknowledged) / students
    print(f"{within:.1%} acknowledged within 1 s; the slowest in {max(acknowledged):.2f} s")
    print(f"a receipt's second began at most {max(0, *delays):.3f} s after the sending")
    print(f"all marked after {served:.1f} s; `grader grade` takes {batch.wall:.1f} s", end=", ")
    print(f"so {batch.wall / served:.0%} as fast, and the marks are the same")


@main.command()
@click.option("--hand-ins", "count", default=10_000, show_default=True)
def memory(count: int) -> None:
    """What the server and all its processes hold, after each tenth of the hand-ins."""
    with serving(count // 10) as server:
        for batch in range(10):
            for index, link in enumerate(server.links):
                submitting.hand_in(link, packed(batch * len(server.links) + index), ["threshold"])
            server.wait_until_idle()
            print((batch + 1) * len(server.links), held(server.pid, server.root), flush=True)


if __name__ == "__main__":
    main()
