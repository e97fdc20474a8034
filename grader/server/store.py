"""What the server keeps besides the gradebook: accounts, drafts, and what an LMS was told."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, json

from grader.gradebook import database

FILE = "server.sqlite"
LTI_SETTINGS = "lti.toml"  # beside it; whoever runs the server writes this
FORMAT = 1
_TABLE = """CREATE TABLE IF NOT EXISTS records (
    kind TEXT, key TEXT, record TEXT NOT NULL, PRIMARY KEY (kind, key)
)"""

Record = TypeVar("Record", bound=Struct)


class Records:
    """Each is stored under the name of its class, so a change to one needs a migration."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, kind: type[Record], key: str) -> Record | None:
        query = "SELECT record FROM records WHERE kind = ? AND key = ?"
        row = self._connection.execute(query, (kind.__name__, key)).fetchone()
        return json.decode(row[0], type=kind) if row else None

    def all(self, kind: type[Record]) -> dict[str, Record]:
        query = "SELECT key, record FROM records WHERE kind = ?"
        rows = self._connection.execute(query, (kind.__name__,))
        return {key: json.decode(record, type=kind) for key, record in rows}

    def put(self, key: str, record: Struct) -> None:
        row = (type(record).__name__, key, json.encode(record).decode())
        self._connection.execute("REPLACE INTO records VALUES (?, ?, ?)", row)

    def delete(self, records: Mapping[str, Struct]) -> None:
        rows = [(type(record).__name__, key) for key, record in records.items()]
        self._connection.executemany("DELETE FROM records WHERE kind = ? AND key = ?", rows)


class Store:
    def __init__(self, root: Path) -> None:
        self._path, self._turn = root / FILE, threading.Lock()
        self._path.touch(0o600)
        with database.connected(self._path, shown=self._path) as connection:
            [version] = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise database.too_new(self._path)
            if not version:
                connection.executescript(f"{_TABLE}; PRAGMA user_version = {FORMAT}")

    @contextlib.contextmanager
    def open(self) -> Iterator[Records]:
        """One thread at a time has it. What the block changes is kept wholly, or not at all."""
        with self._turn, database.connected(self._path, shown=self._path) as connection:
            yield Records(connection)
            connection.commit()
