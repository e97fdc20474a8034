"""Which of a check's calls a failure is about. Where that is not clear, none is named."""

import ast
import linecache
from collections.abc import Sequence
from functools import lru_cache
from traceback import walk_tb
from typing import Any

from grader.compare.failure import Failure
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.exchange import Exchange


def judged_call(
    calls: Sequence[Exchange], error: BaseException | None, file: str
) -> Exchange | None:
    if len(calls) < 2 or not isinstance(error, AssertionError) or raised_by_student(error):
        return calls[-1] if calls else None
    frames = [one for one in walk_tb(error.__traceback__) if one[0].f_code.co_filename == file]
    lines = [line for _, line in frames]
    # Equal small numbers are one object, so several calls may hold the value that was judged.
    holders = _holding(calls, [error.actual, error.part]) if isinstance(error, Failure) else []
    is_last_alone = _is_judged_alone(calls[-2], calls[-1], lines, file)
    if len(holders) == 1:
        return holders[0]
    if isinstance(error, Failure) and not holders and len({one.function for one in calls}) > 1:
        return None
    if is_last_alone or calls[-1].origin:
        return holders[-1] if holders else calls[-1]
    if frames:
        frame, line = frames[-1]
        around = [node for node in _statements(file) if _spans(node, line)][-1:]
        names = {one.id for node in around for one in ast.walk(node) if isinstance(one, ast.Name)}
        holders = _holding(calls, [frame.f_locals[name] for name in names & frame.f_locals.keys()])
    return holders[0] if len(holders) == 1 else None


def _holding(calls: Sequence[Exchange], values: list[Any]) -> list[Exchange]:
    """The calls that returned one of these very objects, alone or as an item."""
    wanted = set(map(id, values)) - {id(None)}
    whole = [call for call in calls if id(call.value) in wanted]
    sequences = (call for call in calls if isinstance(call.value, tuple | list))
    return whole or [call for call in sequences if wanted & set(map(id, call.value))]


def _is_judged_alone(earlier: Exchange, last: Exchange, failing: list[int], file: str) -> bool:
    """Whether the check asserted something between its last two calls."""
    pairs = zip(earlier.site, last.site, strict=False)
    first, second = next(((one[0], other[0]) for one, other in pairs if one != other), (0, 0))
    if first < second:
        assertions = filter(_asserts, _statements(file))
        return any(first <= (node.end_lineno or 0) < second for node in assertions)
    if 0 < first == second:
        return False  # two calls on one line
    loops = [node for node in _statements(file) if isinstance(node, ast.For | ast.While)]
    return any(
        any(_spans(loop, line) for line, _ in last.site)
        and any(_spans(loop, one) for one in failing)
        for loop in loops
    )


def _asserts(node: ast.stmt) -> bool:
    called = ast.unparse(node).partition("(")[0] if isinstance(node, ast.Expr) else ""
    return isinstance(node, ast.Assert) or "assert" in called or called == "require"


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _statements(file: str) -> list[ast.stmt]:
    """The outer ones first."""
    linecache.checkcache(file)
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=64)
def _parsed(source: str) -> list[ast.stmt]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
