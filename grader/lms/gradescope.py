"""Gradescope's export of submissions. It keeps the marks itself, so none go back."""

from collections.abc import Collection
from typing import Any

from grader.errors import GraderError
from grader.lms.layouts import Handin, Layout, as_id
from grader.lms.platform import Lms
from grader.result import Student
from grader.spreadsheet import parse_time
from grader.submissions.tree import Node, Unreadable
from grader.text import printable

MAX_METADATA = 500_000_000


class Gradescope(Lms):
    name = "gradescope"
    usual_key = "email"

    def recognise(self, nodes: list[Node], known: Collection[str]) -> Layout | None:
        for node in nodes:
            if node.name == "submission_metadata.yml" and node.kind == "file":
                return _layout(node, [other for other in nodes if other is not node])
        return None


def _layout(metadata: Node, nodes: list[Node]) -> Layout:
    import yaml

    # The base loaders build only strings, lists and dicts, so `:sid: 0071` stays as written.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    present = {node.name for node in nodes}
    try:
        records = yaml.load(metadata.read(MAX_METADATA), Loader=loader)
        handins = [
            Handin(_submitter(person, record, key), [(key, "")], team=key)
            if key in present
            else Handin(_submitter(person, record, key), [], problem="The export has no files.")
            for key, record in records.items()
            for person in record.get(":submitters") or [{}]
        ]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, Unreadable):
        raise GraderError(
            "submission_metadata.yml is damaged. Export the submissions from Gradescope again."
        ) from None
    return Layout("gradescope", handins, [], [node for node in nodes if node.name not in records])


def _submitter(person: dict[str, str], record: dict[str, Any], key: str) -> Student:
    name, email, sid = (
        "" if person.get(field) in ("~", "null") else printable(person.get(field, ""))
        for field in (":name", ":email", ":sid")
    )
    keys = {kind: value for kind, value in [("email", email), ("student_number", sid)] if value}
    submitted = parse_time(record[":created_at"]) if record.get(":created_at") else None
    # The submission's number changes with every upload, so it is the last resort.
    return Student(as_id(email or sid or name or key), name, "gradescope", keys, "", submitted)
