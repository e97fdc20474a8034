"""A result in the formats that CI systems and grading platforms read. All are safe for students."""

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import PurePath
from typing import Any
from xml.etree import ElementTree

import msgspec
from msgspec.structs import replace

from grader.reports import report
from grader.reports.plain import loggable, one_line, points
from grader.reports.rendering import STATUS_WORDS, render
from grader.reports.withholding import EVERYTHING, Shows, as_shown
from grader.result import (
    CheckResult,
    ExerciseResult,
    Place,
    Result,
    for_student,
    summed,
    with_checks,
)

BUDGET = 800_000  # bytes; GitHub's step summary and PrairieLearn's results stop at about 1 MB
MAX_ANNOTATIONS = 10  # GitHub shows no more of each kind
_LATER = {"visibility": "after_due_date"}  # Gradescope waits for its late deadline, if there is one


def as_json(result: Result) -> str:
    return _json(for_student(result))


def junit(result: Result) -> str:
    root = ElementTree.Element("testsuites", name=one_line(result.course))
    _score_properties(root, result)
    suites = {}
    for exercise in result.exercises:
        statuses = [check.status for check in exercise.checks]
        suites[exercise.name] = ElementTree.SubElement(
            root,
            "testsuite",
            name=exercise.name,
            tests=str(len(statuses)),
            failures=str(sum(status in ("failed", "missing") for status in statuses)),
            errors=str(sum(status in ("error", "timeout") for status in statuses)),
            skipped=str(statuses.count("review")),
        )
        properties = _score_properties(suites[exercise.name], exercise)
        for question in exercise.questions:
            name, mark = one_line(question.name), points(question.score)
            ElementTree.SubElement(properties, "property", name=f"score:{name}", value=mark)
    tags = {"passed": "system-out", "error": "error", "timeout": "error", "review": "skipped"}
    for exercise, check, said in _checks(result):
        # GitLab keeps one of any tests that share a name, and shows only an element's text.
        name = f"{one_line(check.title)} ({check.name})"
        case = ElementTree.SubElement(
            suites[exercise.name], "testcase", classname=exercise.name, name=name
        )
        verdict = ElementTree.SubElement(case, tags.get(check.status, "failure"))
        verdict.text = f"{_verdict(check)}\n{said}".rstrip()
        if check.status != "passed":
            verdict.set("message", _verdict(check))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def github_log(result: Result, folder: PurePath) -> str:
    """The report, then annotations on the student's lines. `folder` holds their files."""
    notes = [
        _annotation("warning", one.name, note.text, note.place, folder)
        for one in result.exercises
        for note in one.notes
        if note.place
    ]
    wrong = [row for row in _checks(result) if row[1].status in ("failed", "error", "timeout")]
    wrong.sort(key=lambda row: not _is_explained(row[1], row[0]))
    errors = []
    for exercise, check, said in wrong:
        place = check.evidence.trace[-1] if check.evidence and check.evidence.trace else check.place
        lines = [clue.place for clue in exercise.clues if clue.check == check.name and clue.place]
        place = lines[0] if lines else place
        title = _title(exercise, check)
        errors.append(_annotation("error", title, f"{_verdict(check)}\n{said}", place, folder))
    return report.text(result) + "".join(notes[:MAX_ANNOTATIONS] + errors[:MAX_ANNOTATIONS])


def _is_explained(check: CheckResult, exercise: ExerciseResult) -> bool:
    has_mistake = any(one.check == check.name for one in exercise.mistakes)
    return has_mistake or any(one.check == check.name for one in exercise.clues)


def github_summary(result: Result) -> str:
    text = _clip(report.text(result), BUDGET)
    text = re.sub("`{8,}", "`" * 8, text)  # so that nothing in it can close the fence
    return render("summary.md", result=result, report=text, fence="`" * 9)


def gradescope(result: Result, shows: Shows = EVERYTHING) -> str:
    """What must wait is marked as such. Gradescope then hides the total too."""
    result = _without_manual(result)
    shown = as_shown(result, shows)
    for_now = {(one.name, check.name): (check, said) for one, check, said in _checks(shown)}
    tests: list[dict[str, Any]] = []
    for exercise, check, said in _checks(result):
        test = _gradescope_test(exercise, check, said)
        if (exercise.name, check.name) not in for_now:
            tests.append(test | _LATER)
            continue
        early, said_early = for_now[exercise.name, check.name]
        tests.append(_gradescope_test(exercise, early, said_early))
        if early.score != check.score:
            tests.append(test | {"name": f"{test['name']} (in the end)"} | _LATER)
        elif check.hidden and said_early != said:
            tests.append({"name": f"{test['name']} (feedback)", "output": said} | _LATER)
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return _json({"score": result.score, "output": _overview(shown), **formats, "tests": tests})


def _gradescope_test(exercise: ExerciseResult, check: CheckResult, said: str) -> dict[str, Any]:
    return {
        "name": _title(exercise, check),
        "score": check.score,
        "max_score": check.max_score,
        "status": "passed" if check.status == "passed" else "failed",
        "output": f"{_verdict(check)}\n{said}".rstrip(),
    }


def prairielearn(result: Result, shows: Shows = EVERYTHING) -> str:
    """It has one score, which it both records and shows. That is always the whole mark."""
    result = _without_manual(result)
    shown = as_shown(result, shows)
    tests = [
        {
            "name": _title(exercise, check),
            "points": check.score,
            "max_points": check.max_score,
            "message": _verdict(check),
            "output": said,
        }
        for exercise, check, said in _checks(shown)
    ]
    mark: dict[str, Any] = {"score": result.score / result.max_score if result.max_score else 0}
    if result.provisional:  # no score is recorded, and no attempt is used up
        mark = {
            "gradable": False,
            "format_errors": "This needs a look from staff. Please tell them.",
        }
    return _json({**mark, "message": _overview(shown), "tests": tests})


def classroom50(result: Result) -> str:
    """Scores must be integers, so fractional points are counted in hundredths."""
    rows = list(_checks(_without_manual(result)))
    unit = 1 if all(check.max_score == int(check.max_score) for _, check, _ in rows) else 100
    tests: list[dict[str, Any]] = [
        {
            "test-name": _title(exercise, check),
            "passed": check.status == "passed",
            "score": round(check.score * unit),
            "max-score": round(check.max_score * unit),
        }
        for exercise, check, _ in rows
    ]
    commit = os.environ.get("COMMIT_URL", "")
    return _json(
        {
            "schema": "classroom50/result/v1",
            "classroom": os.environ.get("CLASSROOM", ""),
            "assignment": os.environ.get("ASSIGNMENT", ""),
            "submission": os.environ.get("SUBMISSION_TAG", ""),
            "commit": commit,
            "release": os.environ.get("RELEASE_URL") or commit,
            "review": os.environ.get("REVIEW_URL") or commit,
            "datetime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "score": sum(test["score"] for test in tests),
            "max-score": sum(test["max-score"] for test in tests),
            "tests": tests,
        }
    )


def _checks(result: Result) -> Iterator[tuple[ExerciseResult, CheckResult, str]]:
    """Each check with what a student is told of it, cut to a fair share of the size limit."""
    exercises = for_student(result).exercises
    share = BUDGET // 3 // max(sum(len(one.checks) for one in exercises), 1)  # escapes take room
    for exercise in exercises:
        for check in exercise.checks:
            yield exercise, check, _clip(report.details(check, exercise), share)


def _without_manual(result: Result) -> Result:
    """On a platform, people give those marks in its own pages."""
    exercises = tuple(
        with_checks(one, [check for check in one.checks if not check.manual])
        if any(check.manual for check in one.checks)
        else one
        for one in result.exercises
    )
    return result if exercises == result.exercises else summed(replace(result, exercises=exercises))


def _title(exercise: ExerciseResult, check: CheckResult) -> str:
    return one_line(f"{exercise.name} {check.question}".rstrip() + f": {check.title}")


def _verdict(check: CheckResult) -> str:
    return f"{STATUS_WORDS[check.status]}, {points(check.score)} / {points(check.max_score)}"


def _overview(result: Result) -> str:
    return _clip(loggable(render("overview.txt", result=for_student(result))), BUDGET // 16)


def _clip(text: str, size: int) -> str:
    data = text.encode()
    return text if len(data) <= size else data[:size].decode(errors="ignore") + "\n[cut]"


def _json(document: object) -> str:
    """In ASCII, so that it survives any console, and with nothing that a CI log would obey."""
    text = json.dumps(msgspec.to_builtins(document), indent=1, allow_nan=False)
    return text.replace("##", "#\\u0023") + "\n"


def _score_properties(
    parent: ElementTree.Element, marked: Result | ExerciseResult
) -> ElementTree.Element:
    properties = ElementTree.SubElement(parent, "properties")
    for name, value in (("score", marked.score), ("max_score", marked.max_score)):
        ElementTree.SubElement(properties, "property", name=name, value=points(value))
    return properties


def _annotation(kind: str, title: str, message: str, place: Place | None, folder: PurePath) -> str:
    def escape(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda found: f"%{ord(found[0]):02X}", loggable(text))

    where = {"title": title}
    if place:
        where = {"file": (folder / place.file).as_posix(), "line": str(place.line), **where}
        if place.cell:  # a notebook's lines are not the file's
            del where["line"]
    properties = ",".join(f"{key}={escape(value, ':,')}" for key, value in where.items())
    return f"::{kind} {properties}::{escape(message.rstrip(), '')}\n"
