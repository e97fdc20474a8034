"""What the server's own pages have in common."""

from typing import Any

from flask import g, request

from grader.gradebook.deadlines import in_course_time
from grader.gradebook.records import Policy
from grader.reports import plain
from grader.reports.rendering import render


def page(template: str, policy: Policy | None = None, /, **context: Any) -> str:
    known = policy or Policy()
    shared = {
        "root": request.script_root,
        "base": g.get("base", ""),
        "account": g.get("account"),
        "has_key": g.get("has_key", False),
        "course": known.title,
        "titles": {name: one.blank.title for name, one in known.exercises.items()},
        "when": lambda time: in_course_time(time, known),
    }
    return plain.printable(render(f"server/{template}.html", **shared | context))


def wants_page() -> bool:
    return "text/html" in request.headers.get("Accept", "")
