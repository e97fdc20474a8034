"""Where the answer to a manual question stands, and whether there is one. In doubt, there is."""

import ast
import contextlib
import re
from typing import NamedTuple

from grader.course.exercise import Exercise
from grader.judge.work import Work
from grader.submissions import scans, steps
from grader.submissions.claims import is_unstarted
from grader.submissions.reads import IMPORTS, bound_by
from grader.submissions.submission import File

_EMPTY = ("", "None", "Ellipsis")  # values that are no answer, as `str` writes them
_MATHS = re.compile(r"\$|\\[abfrtv][a-z]|\\n(?:eq?|u|abla|ot)\b")


class Passage(NamedTuple):
    """A name's definition in a script, with all that stands between it and the other answers."""

    definition: ast.stmt
    text: str
    first_line: int
    has_more: bool  # besides the definition, it has lines or a comment that the stub has not
    as_typed: str  # of a text with maths, in which Python would take a backslash for an escape


def is_blank(work: Work, question: str) -> bool:
    exercise = work.exercise
    if has_cells(work, question):
        return not (work.questions.written(question) or stray_cells(work, question))
    if work.questions.has(question):  # a notebook that was exported as a script
        return False
    if has_stray(work, question):
        return False
    given, own = (passage_of(file, question, exercise) for file in (exercise.file, work.file))
    if not (given and own):
        has_no_place = question in exercise.scanned and not given
        return has_no_place or is_unstarted(work.file, exercise.source)
    if own.text.split() == given.text.split():
        return True
    value = getattr(own.definition, "value", None)
    is_empty = isinstance(value, ast.Constant) and str(value.value).strip() in _EMPTY
    return is_empty and not own.has_more and own.text.count("#") <= given.text.count("#")


def stray_cells(work: Work, question: str) -> list[int]:
    """A marker sees more of them. A self-check should rather say that the place is empty."""
    near = work.questions.near_misses(question) if work.is_exhibited else []
    return sorted({*work.questions.strays(question), *near})


def has_stray(work: Work, question: str) -> bool:
    """Whether a script may answer it out of place, as in `Why = "..."` or `# why: ...`."""
    name = re.escape(question)
    own = passage_of(work.file, question, work.exercise)
    known = {*work.exercise.file.source.split("\n"), *(own.text.split("\n") if own else ())}
    return any(
        re.match(rf"(?i)#+ *{name} *[:=)]|{name}\w* *= *r?[\"']", line)
        for line in work.file.source.split("\n")
        if question and line not in known
    )


def possible_scans(work: Work, question: str) -> list[File]:
    """A marker also gets those that are named for another question: one file may answer both."""
    every = work.submission.scans
    others = scans.unclaimed(every, work.exercise.scanned)
    if work.is_exhibited:
        others = scans.possible_for(work.exercise.scanned, (), every)
    return list(dict.fromkeys([*scans.named_for(question, every), *others]))


def has_cells(work: Work, question: str) -> bool:
    return bool(work.file.sheet) and work.questions.has(question)


def passage_of(file: File, name: str, exercise: Exercise) -> Passage | None:
    given = steps.parse(exercise.file)
    asked = set[str]().union(*map(bound_by, given))
    statements = steps.parse(file)
    own = [one for one in statements if name in bound_by(one)]
    if name not in asked or not own:
        return None
    others = [one for one in statements if one not in own and bound_by(one) & asked]
    others += [one for one in statements[:1] if isinstance(one, ast.Expr)]  # the statement
    others += [one for one in statements if isinstance(one, IMPORTS)]
    lines = file.source.split("\n")
    above = max((one.end_lineno or 0 for one in others if one.lineno < own[0].lineno), default=0)
    below = min(
        (one.lineno for one in others if one.lineno > own[-1].lineno), default=len(lines) + 1
    )
    numbers = [number for number in range(above + 1, below) if lines[number - 1].strip()]
    numbers = numbers or [own[-1].lineno]
    last = range(own[-1].lineno, (own[-1].end_lineno or 0) + 1)
    known = {line.strip() for line in exercise.file.source.split("\n")}
    after = lines[last[-1] - 1].encode()[own[-1].end_col_offset :].decode().strip()
    has_comment = not any(line.endswith(after) for line in known)
    return Passage(
        definition=own[-1],
        text="\n".join(lines[numbers[0] - 1 : numbers[-1]]),
        first_line=numbers[0],
        has_more=has_comment
        or any(n not in last and lines[n - 1].strip() not in known for n in numbers),
        as_typed=_as_typed(own[-1], file.source),
    )


def _as_typed(definition: ast.stmt, source: str) -> str:
    value = getattr(definition, "value", None)
    typed = ast.get_source_segment(source, value) if isinstance(value, ast.Constant) else None
    if typed and _MATHS.search(typed) and "\\\\" not in typed:
        with contextlib.suppress(SyntaxError, ValueError):
            return str(ast.literal_eval(f"r{typed}"))
    return ""
