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
# checks pass there; only where the usual ending has no answer yet. Otherwise staff must choose.
Counts = Literal["yes", "if whole", "if unanswered", "unsure"]


class Ending(NamedTuple):
    """The file is run as far as this line. The first ending is the usual one.

    Where that one counts only "if whole", what stands there may be another question's answer.
    """

    line: int
    counts: Counts = "yes"


def endings(
    stub: File, model: File, program: Program, places: QuestionMap, scope: Scope
) -> list[Ending]:
    """`model` is the reference, or else the stub again."""
    file = program.files[program.main]
    found = [Ending(END)]
    if places.has(scope.question) or file.cells:
        found = _of_question(stub, model, program, places, scope)
    if file.others:
        found[1:1] = _above_other_exercises(stub, program)
    return _distinct(found, program)


def _of_question(
    stub: File, model: File, program: Program, places: QuestionMap, scope: Scope
) -> list[Ending]:
    question, asked = scope.question, names_by_question(stub)
    names = asked.get(question) or set(scope.names)
    in_turn = [other for other in asked if other == question or asked[other] & names]
    lines, check = places.lines(question), places.check_line(question)
    setters = [
        step
        for step in program.own_steps
        if any(program.effect(step, name) == "yes" for name in names)
    ]
    own = [step for step in setters if step.line in lines]
    of_tests = _of_test_cells(stub)
    if not asked.get(question):  # as in nbgrader, only the reference may show who sets them
        solved = names_by_question(model)
        sharing = [other for other in solved if other == question or solved[other] & names]
        in_turn = in_turn if all(map(places.has_start, sharing)) else sharing
    if len(in_turn) > 1 and not all(map(places.has_start, in_turn)):
        # The questions that use these names cannot be told apart, so any setting may be this one's.
        if not places.is_found(question):
            own = [step for step in setters if step.line < lines.stop]
        counts: Counts = "unsure" if _has_two_guesses(own) else "if whole"
        found = [Ending(lines.stop, counts), *_earlier(program, own, names, counts)]
        is_one_each = len(found) == len(in_turn) and lines.stop == END
        usual = found[-1 - in_turn.index(question)].line if is_one_each else lines.stop
        if check is None and not is_one_each:
            return [Ending(usual, "if whole"), *found]
        return [Ending(min(check or usual, lines.stop)), *found]
    if check is None:
        found = [Ending(lines.stop), *_earlier(program, own, names, "unsure")]
    elif _is_answered_again([one for one in own if one.text not in of_tests], check, names):
        found = [Ending(lines.stop), Ending(check, "unsure")]
    else:
        above = [step for step in own if step.line < check]
        # With only the test's own cells below, their run must not prepare a pass for a second one.
        below = (step for step in program.own_steps if check <= step.line < lines.stop)
        has_more = any(step.text not in of_tests for step in below)
        found = [Ending(min(check, lines.stop)), *[Ending(lines.stop)] * has_more]
        found += _earlier(program, above, names, "unsure")
    if len(in_turn) < 2 and not _is_given_later(stub, question, names):
        scratch = (
            step.line
            for index, step in enumerate(setters)
            if step.line >= lines.stop and _are_in_passing(setters[index:], names)
        )
        # What a test's own cell imports is not their answer.
        imported = (step.line for step in own if step.is_import and step.text in of_tests)
        last = min(next(scratch, END), next(imported, END), places.next_withdrawn(question))
        # A stub may not name what it asks for. The reference shows who else sets these names.
        rivals = (one for one, theirs in names_by_question(model).items() if theirs & names)
        starts = (places.lines(one).start for one in rivals if places.is_found(one))
        last = min([last, *(start for start in starts if start >= lines.stop)])
        found.append(Ending(last, "if unanswered"))
    return found


def _above_other_exercises(stub: File, program: Program) -> list[Ending]:
    """In a file for several exercises, the lines that give a new meaning to what this one needs."""
    others = program.files[program.main].others
    theirs = {step for name in others for step in program.setters(name)}
    theirs.update(*(program.needed_by(step.binds, step.line + 1) for step in list(theirs)))
    asked = {name for step in course_steps(stub) if not step.is_import for name in step.binds}
    complete = max((step.line for name in asked for step in program.setters(name)[:1]), default=0)
    found: list[Ending] = []
    for step in (step for step in program.own_steps if step.line > complete and not step.is_import):
        if len(found) < MAX_EARLIER and any(program.setters(one, step.line) for one in step.binds):
            needed = {source.name for source in program.sources(asked, step.line)}
            if step.binds & needed:
                found.append(Ending(step.line, "yes" if step in theirs else "unsure"))
    return found


def _is_answered_again(setters: list[Step], check: int, names: set[str]) -> bool:
    """Whether an answer is set above the check cell, and set afresh below it."""
    answers = [step for step in setters if step.line < check and not step.is_placeholder]
    above = {name for step in answers for name in step.binds & names}
    below = (step for step in setters if step.line >= check and not _are_in_passing([step], names))
    return any(above & (step.binds - step.reads.now) for step in below)


def _are_in_passing(steps: list[Step], names: set[str]) -> bool:
    """Whether they only loop over these names, delete them, or are the stub's `= ...`."""
    real = [step for step in steps if not step.is_placeholder]
    return all(
        step.binds & names and all(map(step.binds_in_passing, step.binds & names)) for step in real
    )


def _has_two_guesses(setters: list[Step]) -> bool:
    """Whether a name is given two values that are only typed in."""
    typed = {
        (*step.binds, step.text) for step in setters if step.is_typed_in and not step.is_placeholder
    }
    return len(typed) > len({parts[:-1] for parts in typed})


def _earlier(
    program: Program, setters: list[Step], names: set[str], counts: Counts
) -> list[Ending]:
    """The start of each cell that changes an answer which had been given, the last first."""
    file = program.files[program.main]
    found: list[Ending] = []
    answered: set[str] = set()
    previous: Step | None = None  # a loop's variable is no answer either
    last_start = None
    for index, step in enumerate(setters):
        start = file.start_of_cell(step.line)
        changed = {name for name in names if program.effect(step, name) == "yes"}
        if start != last_start and changed & answered:
            follows_an_answer = previous and not _are_in_passing([previous], names)
            is_scratch = follows_an_answer and _are_in_passing(setters[index:], names)
            found.append(Ending(start, "yes" if is_scratch else counts))
        answered = answered - step.binds if step.is_placeholder else answered | changed
        last_start, previous = start, step
    return found[::-1][:MAX_EARLIER]


def _distinct(found: list[Ending], program: Program) -> list[Ending]:
    """Two lines with no statement between them are one ending."""
    first: dict[int, Ending] = {}
    for ending in found:
        first.setdefault(sum(step.line < ending.line for step in program.own_steps), ending)
    return list(first.values())


@lru_cache(maxsize=64)
def names_by_question(stub: File) -> dict[str, set[str]]:
    """Those that the stub leaves to be set in each question's cells."""
    names: dict[str, set[str]] = {}
    for step in course_steps(stub) if stub.sheet else ():
        cell = stub.sheet[stub.place(step.line).cell - 1]
        if question_of(cell) and "tag:check" not in cell.labels and not step.is_import:
            names.setdefault(question_of(cell), set()).update(step.binds)
    return names


@lru_cache(maxsize=64)
def _of_test_cells(stub: File) -> set[str]:
    """The texts of their statements."""
    every = course_steps(stub) if stub.sheet else ()
    cells = ((step, stub.sheet[stub.place(step.line).cell - 1]) for step in every)
    return {step.text for step, cell in cells if "tag:check" in cell.labels}


@lru_cache(maxsize=64)
def _own_questions(stub: File) -> QuestionMap:
    return QuestionMap(stub, stub)


def _is_given_later(stub: File, question: str, names: Collection[str]) -> bool:
    """The course may set them further down, for those who did not get the answer."""
    end = _own_questions(stub).lines(question).stop
    return any(step.line >= end and step.binds & set(names) for step in course_steps(stub))
