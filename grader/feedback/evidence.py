"""What a run of a check showed, put into words. Who may see it is the caller's decision."""

import ast
from typing import Any

import numpy as np
import pytest
import sympy
from msgspec.structs import replace

from grader.compare.display import shorten, show, typeset
from grader.compare.failure import Failure, Undecided
from grader.compare.typed import Unreadable, Written
from grader.feedback import advice
from grader.feedback.asserts import plain_assertion
from grader.judge import guard
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.exchange import Exchange, view
from grader.judge.outcome import Outcome
from grader.judge.work import Work
from grader.result import Evidence, Line, Place
from grader.sandbox.interruptions import Stopped
from grader.wire.protocol import MAX_OUTPUT, Raised
from grader.wire.tables import is_table

MAX_OUTPUT_LINES = 20
MAX_WHOLE_CALL = 40_000  # bytes, or about 5,000 numbers
SECONDS = 2


def evidence_of(
    outcome: Outcome, work: Work, *, pytest_text: bool = True, discreet: bool = False
) -> Evidence | None:
    """Without `pytest_text` a plain assert stays unquoted; `discreet` withholds right values."""
    output = _cut("".join(exchange.output for exchange in outcome.exchanges))
    if outcome.error is None:
        read = _readings(outcome)
        return Evidence(output=output, working=read) if output or read else None
    try:
        with guard.cpu_limit(SECONDS):
            return Evidence(output=output, **_findings(outcome, work, pytest_text, discreet))
    except (Exception, Stopped):  # the verdict stands, even if the value defies description
        return Evidence("Your answer is too large or too odd to be shown.", output=output)


def _readings(outcome: Outcome) -> tuple[Line, ...]:
    """A text is shown once, though it was read for several calls."""
    by_text = {one.text: one for one in outcome.readings[::-1]}
    first = (one for one in outcome.readings if by_text[one.text] is one)
    return tuple(map(_line, first))


def _line(line: Any, is_at_fault: bool = False) -> Line:
    if isinstance(line, Written):
        return Line(shorten(line.text), line.latex, is_at_fault, is_typed=True)
    return Line(*typeset(line), is_at_fault)


def whole_call(outcome: Outcome) -> str:
    """For staff to run again: the failing call with its arguments in full, if they are long."""
    call = outcome.judged if outcome.error else None
    if not (call and call.arguments) or call.is_abridged or call.origin:
        return ""
    args, kwargs = view(call.arguments)
    if not any("..." in (text := show(one)) or "<" in text for one in (*args, *kwargs.values())):
        return ""
    if len(call.arguments.tree) + len(call.arguments.bulk) > MAX_WHOLE_CALL:
        return ""
    shown = [*map(_in_full, args), *(f"{name}={_in_full(one)}" for name, one in kwargs.items())]
    return f"{call.function}({', '.join(shown)})"


def _in_full(value: Any) -> str:
    if is_table(value):
        return f"pd.{type(value).__name__}({value.to_dict()})"
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    return repr(value) if isinstance(value, list | tuple | dict | float | str) else show(value)


def describe(raised: Raised, work: Work) -> tuple[str, tuple[Place, ...], str]:
    """An exception's text, the student's own lines, and advice."""
    files = work.submission.files
    trace = tuple(files[file].place(line) for file, line in raised.frames[:8] if file in files)
    name = "MemoryError" if raised.builtin == "MemoryError" else raised.name
    text = shorten(f"{name}: {raised.text}" if raised.text else name)
    if raised.ban in work.exercise.forbid:
        text = f"It uses `{raised.ban}`, which this exercise forbids"
    frames = [(file, line) for file, line in raised.frames[:8] if file in files]
    around = [ast.unparse(node) for node in _statements_at(work, *frames[-1])] if frames else []
    code = "\n".join([trace[-1].source if trace else "", *around])
    return text, trace, advice.explain(text, code, work.exercise.all_packages)


def _statements_at(work: Work, file: str, line: int) -> list[ast.stmt]:
    steps = [step for step in work.program.steps if step.file == file]
    return [step.node for step in steps if step.node.lineno <= line <= (step.node.end_lineno or 0)]


def _advice_on_code(call: Exchange, work: Work) -> str:
    steps = [step for step in work.program.steps if call.function in step.binds]
    return advice.on_code(steps[-1].node) if steps else ""


def _findings(outcome: Outcome, work: Work, pytest_text: bool, discreet: bool) -> dict[str, Any]:
    error, exchange = outcome.error, outcome.judged
    if isinstance(error, Stopped) and (error.status == "missing" or not exchange):
        return {"message": error.message}
    found: dict[str, Any] = {}
    if exchange:
        found["call"] = _call(exchange, work)
        if exchange.result:
            found["got"] = show(view(exchange.result))
        if exchange.result and exchange.value is None:
            found["advice"] = advice.PRINTED_INSTEAD if exchange.output else advice.RETURNED_NONE
    if outcome.readings or isinstance(error, Unreadable):
        found = {"working": _readings(outcome)}
    match error:
        case Stopped():
            found["message"] = error.message
        case _ if raised := raised_by_student(error):
            found["message"], found["trace"], found["advice"] = describe(raised, work)
        case Failure():
            found["message"] = error.discreet if discreet else error.message
            if exchange and exchange.value is error.actual and not (discreet or outcome.readings):
                found["expected"] = error.expected
                found["message_repeats_values"] = error.only_values
            if error.table:
                found["table"] = error.table if not discreet else replace(error.table, marked=None)
                found["got"] = ""
            if error.working:
                lines, fault = error.working
                found["working"] = tuple(_line(one, n == fault) for n, one in enumerate(lines))
                found["call"] = found["got"] = ""
                found["advice"] = error.clue()
            if error.formula is not None and not outcome.readings:
                found["formula"], found["latex"] = typeset(error.formula)
                found["call"] = found["got"] = found["expected"] = ""
                found["advice"] = advice.CARET if error.formula.has(sympy.Xor) else ""
        case Unreadable():
            found["message"] = str(error)
            found["advice"] = advice.RETYPE
        case Undecided():
            found["message"] = str(error)
        case MemoryError():
            found["message"] = guard.TOO_HARD
        case AssertionError() | pytest.fail.Exception():
            text = shorten(plain_assertion(str(error))) if pytest_text else ""
            found["message"] = text or "The answer does not have the property that is checked."
        case _:
            text = f" ({type(error).__name__}: {shorten(str(error))})" if pytest_text else ""
            found["message"] = f"The check could not work with this answer{text}."
            found.setdefault(
                "advice", "Does it have the type and shape that the statement asks for?"
            )
    if exchange and not isinstance(error, Stopped):
        found["advice"] = _advice_on_code(exchange, work) or found.get("advice", "")
    if outcome.check.advice:
        found["advice"] = f"{outcome.check.advice} {found.get('advice', '')}".strip()
    return found


def _call(exchange: Exchange, work: Work) -> str:
    called = exchange.attribute
    if exchange.origin:
        origin = _call(exchange.origin, work)
        called = f"{origin}.{called}" if called else origin
    if exchange.arguments is None:
        return called
    args, kwargs = view(exchange.arguments)
    names = work.exercise.parameters.get(called, [])
    if len(names) >= len(args):
        args, kwargs = (), {**dict(zip(names, args, strict=False)), **kwargs}
    shown = [*map(show, args), *(f"{name}={show(value)}" for name, value in kwargs.items())]
    return f"{called}({', '.join(shown)})"


def _cut(output: str) -> str:
    kept = "\n".join(output[:MAX_OUTPUT].split("\n")[:MAX_OUTPUT_LINES]).rstrip()
    return (
        kept if len(kept) == len(output.rstrip()) else f"{kept}\n[the rest of the output was cut]"
    )
