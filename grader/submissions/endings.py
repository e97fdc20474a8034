"""The lines at which a question may be judged. There are several if its answer is set again."""

from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple

from grader.submissions.program import END, Program
from grader.submissions.questions import QuestionMap, question_of
from grader.submissions.steps import Step, course_steps
from grader.submissions.submission import File

MAX_EARLIER = 6


class Scope(NamedTuple):
    """What a check looks at."""

    question: str = ""
    names: frozenset[str] = frozenset()  # those that it mentions, or any check of its question


# What a better result at another ending means. It is the mark: always; only if all the question's
# checks pass there; only where the usual ending has no answer yet. Or else staff must choose.
Counts = Literal["yes", "if whole", "if unanswered", "unsure"]


class Ending(NamedTuple):
    """The file is run as far as this line. The first ending is the usual one."""

    line: int
    counts: Counts = "yes"


def endings(stub: File, program: Program, places: QuestionMap, scope: Scope) -> list[Ending]:
    question = scope.question
    if not (places.has(question) or program.files[program.main].cells):
        return [Ending(END)]
    asked = _names_by_question(stub)
    names = asked.get(question) or set(scope.names)
    sharers = [other for other in asked if other != question and asked[other] & names]
    lines, check = places.lines(question), places.check_line(question)
    # Where the questions that use these names cannot be told apart, any setting may be this one's.
    is_mingled = bool(sharers) and not all(map(places.is_found, (question, *sharers)))
    setters = [
        step
        for step in program.own_steps
        if (is_mingled or step.line >= lines.start)
        and step.line < max(lines.stop, check or 0)
        and not step.is_placeholder
        and any(program.effect(step, name) == "yes" for name in names)
    ]
    # Two values that are only typed in could be two guesses.
    typed = [(*step.binds, step.text) for step in setters if step.is_typed_in]
    is_hedged = len(set(typed)) > len({parts[:-1] for parts in typed})
    if check is not None:
        found = [Ending(check), Ending(max(check, lines.stop), "unsure" if is_hedged else "yes")]
    else:
        found = [Ending(lines.stop)]
        counts: Counts = "if whole" if is_mingled and not is_hedged else "unsure"
        for line, later in _earlier(program, setters)[:MAX_EARLIER]:
            in_passing = all(
                step.binds & names and all(map(step.binds_in_passing, step.binds & names))
                for step in later
            )
            found.append(Ending(line, "yes" if in_passing else counts))
        in_turn = [other for other in asked if other in (question, *sharers)]
        if is_mingled and len(found) == len(in_turn) and lines.stop == END:
            usual = found[-1 - in_turn.index(question)].line
            found = [Ending(usual), *(Ending(ending.line, counts) for ending in found)]
    if not sharers and not _is_given_later(stub, question, names):
        found.append(Ending(END, "if unanswered"))
    return _distinct(found, program)


def _earlier(program: Program, setters: list[Step]) -> list[tuple[int, list[Step]]]:
    """The start of each cell that sets an answer again, the last first, with all that follows."""
    file = program.files[program.main]
    starts = [file.start_of_cell(step.line) for step in setters]
    again = [
        index
        for index, step in enumerate(setters)
        if starts[index] not in starts[:index]
        and any(_changed(step) & _changed(earlier) for earlier in setters[:index])
    ]
    return [(starts[index], setters[index:]) for index in reversed(again)]


def _changed(step: Step) -> set[str]:
    return step.binds | step.changes.sure


def _distinct(found: list[Ending], program: Program) -> list[Ending]:
    """Two lines with no statement between them are one ending."""
    first: dict[int, Ending] = {}
    for ending in found:
        first.setdefault(sum(step.line < ending.line for step in program.own_steps), ending)
    return list(first.values())


@lru_cache(maxsize=64)
def _names_by_question(stub: File) -> dict[str, set[str]]:
    """Those that the stub leaves to be set in each question's cells."""
    names: dict[str, set[str]] = {}
    for step in course_steps(stub) if stub.sheet else ():
        cell = stub.sheet[stub.place(step.line).cell - 1]
        if question_of(cell) and "tag:check" not in cell.labels and not step.is_import:
            names.setdefault(question_of(cell), set()).update(step.binds)
    return names


def _is_given_later(stub: File, question: str, names: Collection[str]) -> bool:
    """The course may set them further down, for those who did not get the answer."""
    end = QuestionMap(stub, stub).lines(question).stop
    return any(step.line >= end and step.binds & set(names) for step in course_steps(stub))
