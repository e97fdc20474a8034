"""A lesson's blocks of code, run in the reader's own browser."""

import ast
import sys
import traceback
from collections.abc import Sequence
from typing import Any

from grader.worker.console import Console

SECONDS = 10


def output_of_last(blocks: Sequence[str]) -> str:
    """The earlier blocks are run first, for the names that they set."""
    console, streams = Console(), (sys.stdin, sys.stdout, sys.stderr)
    names: dict[str, Any] = {"__name__": "__main__"}
    console.install()
    try:
        for block in blocks:
            console.take()
            _run(block, names)
        return console.take()[0].rstrip()
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
        console.close()


def _run(block: str, names: dict[str, Any]) -> None:
    """Each line that is only a value is shown with it, as at Python's own prompt."""
    try:
        for statement in ast.parse(block, "lesson").body:
            if not isinstance(statement, ast.Expr):
                exec(compile(ast.Module([statement], []), "lesson", "exec"), names)
            elif (
                value := eval(compile(ast.Expression(statement.value), "lesson", "eval"), names)
            ) is not None:
                print(f">>> {ast.get_source_segment(block, statement)}\n{value!r}")
    except (Exception, SystemExit) as error:
        print("".join(traceback.format_exception_only(error)))
