"""Finding the answer to a question that a person marks: its text, its code and its plots."""

import ast
import textwrap
from collections.abc import Iterator
from typing import Any

from grader.digest import digest
from grader.judge.calls.classes import raised_by_student
from grader.judge.calls.conversation import Conversation, Rules
from grader.judge.calls.exchange import Exchange
from grader.judge.calls.scene import Surroundings
from grader.judge.calls.workers import Remote
from grader.judge.marks.blanks import has_cells, is_blank, passage_of
from grader.judge.outcome import Outcome, run_check
from grader.judge.suite.checks import Check
from grader.result import Exhibit, Piece
from grader.sandbox.interruptions import MachineFault, Stopped
from grader.submissions import listing
from grader.submissions.questions import END
from grader.wire.protocol import MODULE, TOOLS
from grader.worker.gallery import IN_A_CALL, MAX_PICTURES

MAX_TEXT = 50_000
MAX_PICTURE = 5 * 2**20
PICTURE_SECONDS = 20
_SIGNATURES = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff")


def run_manual(check: Check, remote: Remote, seed: str) -> Outcome:
    work = remote.work
    if is_blank(work, check.question):
        return Outcome(check, "missing")
    if not work.is_exhibited:
        return Outcome(check, "review")
    pieces = [one for one in _pieces(check, remote, seed) if one.kind != "picture" or _is_fit(one)]
    content = [(one.kind, one.picture or _essence(one)) for one in pieces]
    return Outcome(check, "review", exhibit=Exhibit(tuple(pieces), digest(content)))


def _pieces(check: Check, remote: Remote, seed: str) -> Iterator[Piece]:
    work, question = remote.work, check.question
    if has_cells(work, question):
        written = [
            piece
            for index in work.layout.written(question)
            for piece in listing.cell(work.file, index)
        ]
        if any(piece.kind == "code" for piece in written):
            yield from _drawn(remote, work.layout.lines(question))
        yield from written
        return
    passage = passage_of(work.file, question, work.exercise)
    if passage is None:
        yield from listing.whole(work.file)
        yield from listing.helpers(work.program)
        yield from _drawn(remote, range(1, END))
        return
    code = Piece("code", passage.text, label=question, first_line=passage.first_line)
    remote.until = END
    if isinstance(passage.definition, ast.FunctionDef):
        yield from _called(check, remote, seed)
        yield code
        return
    text = passage.as_typed or _ask(remote, MODULE, question, None)
    is_text = isinstance(text, str) and bool(text.strip())
    if is_text:
        yield _as_text(text)
    if passage.has_more or not is_text:
        yield code
    if not is_text:
        yield from _drawn(remote, range(1, END))


def _called(check: Check, remote: Remote, seed: str) -> Iterator[Piece]:
    """What the function gives and draws when the check calls it, or else with no arguments."""
    may_plot = "matplotlib" in remote.work.file.source
    _ask(remote, TOOLS, "begin_calls", ((may_plot,), {}), PICTURE_SECONDS)
    outcome = run_check(check, remote, seed, Rules(secret=check.hidden))
    values = [call.value for call in outcome.exchanges]
    if raised_by_student(outcome.error) or isinstance(outcome.error, Stopped):
        values.append(outcome.error)
    if not values and not remote.work.exercise.parameters.get(check.question):
        values.append(_ask(remote, MODULE, check.question, ((), {})))
    for value in values[-MAX_PICTURES:]:
        if isinstance(value, str):
            yield _as_text(value)
        elif isinstance(value, BaseException):
            yield _trouble(value)
    yield from _drawn(remote, range(IN_A_CALL, IN_A_CALL + 1))


def _drawn(remote: Remote, lines: range) -> Iterator[Piece]:
    if lines.start != IN_A_CALL:
        remote.until = lines.stop
    found = _ask(remote, TOOLS, "pictures", ((lines.start, lines.stop), {}), PICTURE_SECONDS)
    if isinstance(found, BaseException):
        yield _trouble(found)
    for picture in found[:MAX_PICTURES] if isinstance(found, list) else ():
        if isinstance(picture, bytes):
            yield Piece("picture", picture=picture)
    failed = [(at, f"{one.name}: {one.text}") for at, one in remote.loaded.problems]
    failed += [(at, f"It {death.message}") for at, death in remote.skipped.items()]
    for at, cause in failed[:100]:
        if at.file == remote.work.program.main and at.line in lines:
            yield Piece(
                "remark", f"`{remote.work.file.place(at.line).source}` failed. {cause[:300]}"
            )


def _ask(remote: Remote, handle: int, name: str, arguments: Any, seconds: float = 0) -> Any:
    """The value, or whatever was raised. The answer is marked by a person either way."""
    conversation = Conversation(remote, 0, Rules(seconds=seconds))
    conversation.surroundings = Surroundings(exact=False)
    origin = Exchange("", name, None) if handle == TOOLS else None
    try:
        return conversation.call(origin, handle, name, arguments)
    except (MachineFault, KeyboardInterrupt):
        raise
    except BaseException as error:
        return error


def _as_text(text: str) -> Piece:
    return Piece("text", textwrap.dedent(text).strip()[:MAX_TEXT])


def _trouble(error: BaseException) -> Piece:
    text = error.message if isinstance(error, Stopped) else f"{type(error).__name__}: {error}"
    return Piece("remark", f"Running it failed. {text[:300]}")


def _is_fit(piece: Piece) -> bool:
    return piece.picture.startswith(_SIGNATURES) and len(piece.picture) <= MAX_PICTURE


def _essence(piece: Piece) -> list[str]:
    """Spacing makes no other answer, except at the start of a line of code."""
    if piece.kind != "code":
        return piece.text.split()
    return [line.rstrip() for line in piece.text.split("\n") if line.strip()]
