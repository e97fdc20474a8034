"""Format 2 had the present tables, but held whatever it took from format 1 in that one's shape."""

import sqlite3
import zlib
from datetime import datetime, timezone

from msgspec import Struct, json, msgpack
from msgspec.structs import replace

from grader.gradebook.database import Gradebook
from grader.gradebook.identity import labels
from grader.gradebook.migrations import format1
from grader.gradebook.records import Decision, Drop, History, Policy
from grader.submissions.submission import Submission


class _Policy(Struct):
    old_lateness: dict[str, tuple[str, float]] = {}  # by student: the reason, and the share


class _Upload(Struct):
    matched: Submission | None = None


def migrate(connection: sqlite3.Connection, gradebook: Gradebook) -> None:
    connection.execute("UPDATE state SET name = 'LastRun' WHERE name = 'Memory'")
    rows = connection.execute("SELECT record FROM state WHERE name = 'Policy'").fetchall()
    lateness = json.decode(rows[0][0] if rows else "{}", type=_Policy).old_lateness
    gradebook.keep_state(gradebook.state(Policy))
    policy = gradebook.policy()
    for person in gradebook.people():
        if not person.labels:
            gradebook.keep_person(replace(person, labels=labels(person.student)))
        history = gradebook.history(person)  # all of it, so that a damaged one stays as it was
        _restate_attempts(connection, gradebook, history)
        if (late := lateness.get(person.student.id)) and late[1]:
            now, seen = datetime.now(timezone.utc), len(history.attempts)
            like = Decision(ruling=Drop(), last_attempt=seen, by=format1.FORMAT_1, made=now)
            gradebook.add_decision(history, format1.penalty(*late, policy.exercises, like))


def _restate_attempts(
    connection: sqlite3.Connection, gradebook: Gradebook, history: History
) -> None:
    for attempt in list(history.attempts):
        gradebook.upload(attempt.upload)  # so that any damage gets the usual message
        query = "SELECT content FROM uploads WHERE digest = ?"
        [content] = connection.execute(query, (attempt.upload,)).fetchone()
        if matched := msgpack.decode(zlib.decompress(content), type=_Upload).matched:
            upload = format1.as_upload(matched)
            gradebook.add_upload(upload.digest(), upload)
            rank = attempt.rank or format1.rank(attempt.submitter)
            gradebook.add_attempt(history, replace(attempt, upload=upload.digest(), rank=rank))
