"""Noticing that student code did not get what it asked for, even if it carries on.

The sandbox may have denied it something, or it was given a stand-in that cannot do all that the
real thing does. A failure after either is for staff to decide.
"""

import ast
import errno
import socket
import sys
import threading
from collections.abc import Iterator

NAME = "__refusals__"  # under which rewritten code finds this module
_seen = threading.Event()


def note(error: BaseException | None = None) -> None:
    """By default, the exception that is being handled."""
    if any(map(_is_refusal, chain_of(error or sys.exc_info()[1]))):
        _seen.set()


def note_stand_in() -> None:
    _seen.set()


def take() -> bool:
    """Whether there has been one since the last time that this was asked."""
    was_seen = _seen.is_set()
    _seen.clear()
    return was_seen


def watch_handlers(tree: ast.AST) -> None:
    """Make each `except` clause begin by noting what it has caught."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler):
            [noting] = ast.parse(f"{NAME}.note()").body
            for part in ast.walk(noting):
                ast.copy_location(part, node)
            node.body.insert(0, noting)


def chain_of(error: BaseException | None) -> Iterator[BaseException]:
    """The exception, and those that led to it."""
    for _ in range(20):  # a chain can be made to loop
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _is_refusal(error: BaseException) -> bool:
    is_denied = isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM)
    return is_denied or isinstance(error, socket.gaierror)
