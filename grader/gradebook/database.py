"""The gradebook's one SQLite file."""

import contextlib
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import json, msgpack
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook.records import (
    EVERYONE,
    Attempt,
    Decision,
    History,
    Person,
    Policy,
    RubricChange,
    Verdict,
)
from grader.gradebook.rubrics import with_changes
from grader.submissions.collect import Upload

FORMAT = 3
PATIENCE = 3  # seconds to wait for another program's lock

_TABLES = """
CREATE TABLE people (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE uploads (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE attempts (id INTEGER PRIMARY KEY, person INTEGER NOT NULL, record TEXT NOT NULL);
CREATE TABLE decisions (id INTEGER PRIMARY KEY, person INTEGER NOT NULL, record TEXT NOT NULL);
CREATE TABLE verdicts (
    person INTEGER, attempt INTEGER, exercise TEXT, record TEXT NOT NULL,
    PRIMARY KEY (person, attempt, exercise)
);
CREATE TABLE rubrics (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE state (name TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE INDEX attempts_of ON attempts (person);
CREATE INDEX decisions_of ON decisions (person);
"""
_ONLY_ADDED_TO = """
CREATE TRIGGER keep_{table}_{change} BEFORE {change} ON {table}
BEGIN SELECT RAISE(ABORT, '{table} are only added to'); END;
"""

Record = TypeVar("Record")


class Gradebook:
    """Changes are kept only by `commit`, all together or not at all."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._path = connection, path

    def commit(self) -> None:
        self._connection.commit()

    def lock(self) -> None:
        """Until the next commit, nobody else changes what is read."""
        self._connection.execute("BEGIN IMMEDIATE")

    def policy(self) -> Policy:
        """With the changes to its rubrics, and the decisions about the whole class."""
        policy = with_changes(self.state(Policy), self.rubric_changes())
        decisions = (replace(one, through=EVERYONE.student.id) for one in self.decisions(EVERYONE))
        return replace(policy, for_everyone=tuple(decisions))

    def rubric_changes(self) -> list[RubricChange]:
        rows = self._connection.execute("SELECT record FROM rubrics ORDER BY id")
        return [self._decode(record, RubricChange) for (record,) in rows]

    def add_rubric_change(self, change: RubricChange) -> None:
        self._connection.execute("INSERT INTO rubrics (record) VALUES (?)", (_encode(change),))

    def changed_since(
        self,
        position: Mapping[str, int],
        tables: Sequence[str] = ("people", "attempts", "decisions", "verdicts"),
    ) -> tuple[set[int], dict[str, int]]:
        """The numbers of the people with newer records, and the position to ask from next."""
        people, reached = set(), dict(position)
        for table in tables:
            whose = "number" if table == "people" else "person"
            query = f"SELECT rowid, {whose} FROM {table} WHERE rowid > ? ORDER BY rowid"
            for row, person in self._connection.execute(
                query, (position.get(table, 0),)
            ).fetchall():
                people.add(person)
                reached[table] = row
        return people, reached

    def person(self, number: int) -> Person | None:
        rows = self._connection.execute("SELECT record FROM people WHERE number = ?", (number,))
        return next((self._decode(record, Person) for (record,) in rows.fetchall()), None)

    def people(self) -> list[Person]:
        """In the order of their ids."""
        rows = self._connection.execute("SELECT record FROM people")
        people = [self._decode(record, Person) for (record,) in rows]
        return sorted(people, key=lambda person: person.student.id)

    def keep_person(self, person: Person) -> None:
        self._connection.execute(
            "REPLACE INTO people VALUES (?, ?)", (person.number, _encode(person))
        )

    def attempts(self, person: Person) -> list[Attempt]:
        stated = self._records("attempts", person, Attempt)
        return list({attempt.number: attempt for attempt in stated}.values())

    def add_attempt(self, history: History, attempt: Attempt) -> None:
        """A new one, or what is now known of an old one. The history has it too from here on."""
        self._add("attempts", history.person, attempt)
        history.attempts[attempt.number - 1 : attempt.number] = [attempt]

    def decisions(self, person: Person) -> list[Decision]:
        return self._records("decisions", person, Decision)

    def add_decision(self, history: History, decision: Decision) -> None:
        self._add("decisions", history.person, decision)
        history.decisions.append(decision)

    def history_without_verdicts(self, person: Person) -> History:
        return History(person, self.attempts(person), {}, self.decisions(person))

    def history(self, person: Person, exercise: str = "") -> History:
        """With the verdicts on one exercise, or on all."""
        rows = self._connection.execute(
            "SELECT attempt, exercise, record FROM verdicts "
            "WHERE person = ? AND ? IN ('', exercise)",
            (person.number, exercise),
        )
        verdicts = {
            (attempt, name): self._decode(record, Verdict) for attempt, name, record in rows
        }
        return History(person, self.attempts(person), verdicts, self.decisions(person))

    def keep_verdicts(self, person: Person, verdicts: dict[tuple[int, str], Verdict]) -> None:
        rows = [(person.number, *key, _encode(verdict)) for key, verdict in verdicts.items()]
        self._connection.executemany("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", rows)

    def add_upload(self, digest: str, upload: Upload) -> None:
        content = zlib.compress(msgpack.encode(upload), 1)
        self._connection.execute("INSERT OR IGNORE INTO uploads VALUES (?, ?)", (digest, content))

    def upload(self, digest: str) -> Upload:
        row = self._connection.execute("SELECT content FROM uploads WHERE digest = ?", (digest,))
        try:
            return msgpack.decode(zlib.decompress(row.fetchone()[0]), type=Upload)
        except (TypeError, zlib.error, msgspec.DecodeError) as error:
            raise damaged(self._path, f"a student's files cannot be read: {error}") from None

    def state(self, kind: type[Record]) -> Record:
        """The one record of this kind, or its defaults."""
        rows = self._connection.execute("SELECT record FROM state WHERE name = ?", (kind.__name__,))
        return next((self._decode(record, kind) for (record,) in rows), kind())

    def keep_state(self, record: msgspec.Struct) -> None:
        name = type(record).__name__
        self._connection.execute("REPLACE INTO state VALUES (?, ?)", (name, _encode(record)))

    def _add(self, table: str, person: Person, record: msgspec.Struct) -> None:
        self._connection.execute(
            f"INSERT INTO {table} (person, record) VALUES (?, ?)", (person.number, _encode(record))
        )

    def _records(self, table: str, person: Person, kind: type[Record]) -> list[Record]:
        rows = self._connection.execute(
            f"SELECT record FROM {table} WHERE person = ? ORDER BY id", (person.number,)
        )
        return [self._decode(record, kind) for (record,) in rows]

    def _decode(self, record: str, kind: type[Record]) -> Record:
        try:
            return json.decode(record, type=kind)
        except (msgspec.DecodeError, TypeError) as error:
            raise damaged(self._path, error) from None


@contextlib.contextmanager
def created(path: Path) -> Iterator[Gradebook]:
    """A new gradebook. It appears at `path` only once the block has finished."""
    partial = path.with_name(f".{path.name}.partial")
    for leftover in (partial, partial.with_name(f"{partial.name}-journal")):
        leftover.unlink(missing_ok=True)
    partial.touch(0o600)  # it holds students' work and hidden details
    guards = [
        _ONLY_ADDED_TO.format(table=table, change=change)
        for table in ("uploads", "attempts", "decisions", "rubrics")
        for change in ("UPDATE", "DELETE")
    ]
    script = f"BEGIN; {_TABLES} {''.join(guards)} PRAGMA user_version = {FORMAT}; COMMIT;"
    try:
        with connected(partial, shown=path) as connection:
            connection.executescript(script)
            yield Gradebook(connection, path)
            connection.commit()
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def reopened(path: Path) -> Iterator[Gradebook]:
    """One that is known to be sound. It waits longer, since a run may be writing to it."""
    if not path.is_file():
        raise GraderError(f"{path} is gone. Put it back, and try again.")
    with connected(path, shown=path, patience=10 * PATIENCE) as connection:
        yield Gradebook(connection, path)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Gradebook]:
    with connected(path, shown=path) as connection:
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise too_new(path)
        if version != FORMAT:
            raise damaged(path, "it holds no gradebook")
        _require_sound(connection, path)
        yield Gradebook(connection, path)


def upgrade(
    path: Path, migrations: Mapping[int, Callable[[sqlite3.Connection, Gradebook], None]]
) -> None:
    """By the migration for its format, if there is one. It is done wholly or not at all."""
    with connected(path, shown=path) as connection:
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if version in migrations:
            _require_sound(connection, path)
            connection.execute("BEGIN IMMEDIATE")
            try:
                migrations[version](connection, Gradebook(connection, path))
            except (msgspec.DecodeError, TypeError) as error:
                raise damaged(path, error) from None
            connection.execute(f"PRAGMA user_version = {FORMAT}")
            connection.commit()


def _require_sound(connection: sqlite3.Connection, path: Path) -> None:
    try:
        [finding] = connection.execute("PRAGMA quick_check(1)").fetchone()
    except UnicodeError:  # SQLite's message quotes the damage
        finding = "its tables cannot be read"
    if finding != "ok":
        raise damaged(path, finding.splitlines()[-1])


def damaged(path: Path, cause: object) -> GraderError:
    return GraderError(
        f"{path} is damaged ({cause}). Nothing was changed. Put back a copy of it, "
        "or grade the downloads again into another folder."
    )


def too_new(path: Path) -> GraderError:
    return GraderError(
        f"{path} is not in a format that this grader knows. "
        "Upgrade statgrade, or choose another folder."
    )


@contextlib.contextmanager
def connected(path: Path, shown: Path, patience: float = 0) -> Iterator[sqlite3.Connection]:
    """SQLite's errors, wherever in the block they arise, become one message each."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=patience or PATIENCE)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        # Python 3.10 has no error codes, so SQLite's fixed wording has to tell them apart.
        if "locked" in str(error):
            raise GraderError(
                f"{shown} is locked by another program. Close that, and run this again."
            ) from None
        if any(word in str(error) for word in ("disk is full", "I/O error", "readonly", "to open")):
            raise GraderError(
                f"Cannot write {shown} ({error}). What it held is whole. "
                "Check the disk's space and the folder's permissions, and run this again."
            ) from None
        raise damaged(shown, error) from None


def _encode(record: msgspec.Struct) -> str:
    """As JSON text, so that any SQLite browser shows it."""
    return json.encode(record).decode()
