"""A file that the master's own run has written may hold the answer, and must not be handed out."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.importing.history import python_of
from grader.importing.master import Cell, Master
from grader.submissions.effects import arguments_of
from grader.submissions.reads import IMPORTS, Reads, bound_by
from grader.wire.source import statements

_WRITTEN = (
    "it writes {}, and the copy beside the master would be handed out and read in place of the "
    "student's. Delete that copy."
)
_CHANGED_DATABASE = (
    "it changes {0}, which students get with that change in it, and cannot change. Put the file "
    "back as it was, and let the notebook work on a copy, or use TEMP views and tables."
)
_SAVES = re.compile(r"to_\w+|save\w*|tofile|dump")
_OPENS_TO_WRITE = re.compile(r"open\(.*, (?:mode=)?'[wax]")


def stop_at_refusal(master: Master, cell: Cell, error: str, given: Mapping[str, Path]) -> None:
    """The solution has met this error in a worker, where the given files are read-only."""
    for name, path in given.items():
        if error.startswith("PermissionError") and path.name in error:
            raise master.error(cell.number, _WRITTEN.format(name))
        if "readonly database" in error and _is_database(path):
            raise master.error(cell.number, _CHANGED_DATABASE.format(name))


def stop_at_saving(master: Master, given: Mapping[str, Path]) -> None:
    """A cell may save an answer's result only if that is not there yet, so that no run shows it."""
    answered: set[str] = set()  # the names that the answers so far have set
    for cell in (cell for cell in master.cells if cell.is_code):
        nodes = [
            one for one in statements(python_of(cell.solved or "")) if isinstance(one, ast.stmt)
        ]
        reads = Reads(nodes)
        if not (cell.is_answer or reads.needed & answered):
            continue
        answered.update(*(bound_by(one) for one in nodes if not isinstance(one, IMPORTS)))
        for name in _saved_by(cell.solved or ""):
            for path in (path for path in given if _is_named(path, name)):
                if given[path] not in master.student_files:
                    raise master.error(cell.number, _WRITTEN.format(path))


def _is_named(path: str, name: str) -> bool:
    """A name that begins with a slash lies in some folder."""
    return path == name or (name.startswith("/") and path.endswith(name))


def _saved_by(source: str) -> Iterator[str]:
    nodes = [
        node
        for statement in statements(python_of(source))
        if isinstance(statement, ast.stmt)
        for node in ast.walk(statement)
    ]
    values = {
        ast.unparse(one.targets[0]): one.value for one in nodes if isinstance(one, ast.Assign)
    }
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        method = ast.unparse(call.func).rpartition(".")[2]
        if _SAVES.fullmatch(method) or _OPENS_TO_WRITE.match(ast.unparse(call)):
            for argument in arguments_of(call):
                value = values.get(ast.unparse(argument), argument)
                match value:
                    case ast.Constant(name):
                        yield str(name).removeprefix("./")
                    case ast.BinOp(right=ast.Constant(str(name))):  # as in `FOLDER / "clean.csv"`
                        yield "/" + name.lstrip("/")


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"
