"""Warning in a handout that an answer is rounded, where a public figure would let it through."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy

from grader.judge.calls.channel import Rules
from grader.judge.outcome import Outcome
from grader.judge.work import Work
from grader.result import Place

LEVELS = (2, 5)


def costly(run: Callable[[Rules], Iterable[Outcome]]) -> dict[str, int]:
    """By answer: the most decimals at which the reference, rounded, fails a hidden check."""
    found = {}
    for decimals in LEVELS:
        for outcome in run(Rules(alter=partial(_rounded, decimals=decimals))):
            names = {call.function for call in outcome.exchanges}
            if outcome.check.hidden and outcome.status == "failed" and len(names) == 1:
                found[names.pop()] = decimals
    return found


def rounds(name: str, decimals: int, work: Work, outcomes: Sequence[Outcome]) -> Place | None:
    """The line that rounds the answer to so many decimals or fewer, if its values bear that out."""
    steps = [step for step in work.program.steps if name in step.binds]
    if not steps or steps[-1].file != work.program.main:
        return None
    values = [call.value for one in outcomes for call in one.exchanges if call.function == name]
    for line, digits in _roundings(steps[-1].node):
        if 0 < digits <= decimals and any(_has_round_part(value, digits) for value in values):
            return work.file.place(line)
    return None


def _roundings(definition: ast.stmt) -> Iterator[tuple[int, int]]:
    """Not those that are only printed or compared."""
    for statement in ast.walk(definition):
        value = statement.value if isinstance(statement, ast.Return | ast.Assign) else None
        for node in ast.walk(value) if value and not isinstance(value, ast.Compare) else ():
            match node:
                case ast.Call(ast.Name("round") | ast.Attribute(attr="round" | "around")):
                    match [*node.args, *(one.value for one in node.keywords)]:
                        case [*_, ast.Constant(int(digits))]:
                            yield node.lineno, digits


def _has_round_part(value: Any, decimals: int) -> bool:
    if isinstance(value, tuple | list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return any(_has_round_part(part, decimals) for part in parts)
    is_numeric = isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f"
    if isinstance(value, sympy.Float):
        return _has_round_part(float(f"{value:.{decimals + 1}f}"), decimals)
    return is_numeric and np.allclose(value, np.round(value, decimals), rtol=1e-12, atol=0)


def _rounded(value: Any, decimals: int) -> Any:
    if type(value) in (tuple, list):
        return type(value)(_rounded(part, decimals) for part in value)
    if isinstance(value, dict):
        return {key: _rounded(part, decimals) for key, part in value.items()}
    is_array = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return np.round(value, decimals) if is_array or isinstance(value, float) else value
