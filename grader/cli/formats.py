"""Sending the result of `grader check` where its format belongs."""

import os
import sys
from datetime import datetime, timezone
from pathlib import Path

from grader import atomic
from grader.cli import console
from grader.course.course import Course
from grader.reports import ci, report
from grader.result import Result

_VIEWS = {
    "terminal": report.text,
    "json": ci.as_json,
    "html": report.html,
    "junit": ci.junit,
    "classroom50": ci.classroom50,
}


def emit(
    result: Result,
    form: str,
    output: Path | None,
    course: Course | None,  # None where a server has already left out what must wait
    path: Path | None,
    *,
    final: bool = True,
) -> None:
    if form == "gradescope":  # it knows the time and the extensions, and decides when to show
        text = ci.gradescope(result, course.shows() if course else {})
    elif form == "prairielearn":
        text = ci.prairielearn(result, course.shows(datetime.now(timezone.utc)) if course else {})
    elif form == "github":
        work = path or (course.own_work if course else Path())
        folder = Path(console.near(work if work.is_dir() else work.parent))
        text = ci.github_log(result, folder)
        if final and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(ci.github_summary(result))
    else:
        text = _VIEWS[form](result)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(output, text)
    elif form == "terminal":
        console.say(text)
    else:  # a document is UTF-8 whatever the console
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
