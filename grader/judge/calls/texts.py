"""Typed maths on its way from a student's file to a check."""

import re
from numbers import Real
from typing import Any

import sympy

from grader.compare import typed
from grader.compare.equivalence import equivalent, require_worked_out
from grader.compare.worlds import forms
from grader.course.exercise import Exercise
from grader.judge.work import Work

_MATHS = re.compile(
    r"\$\$.+?\$\$|\\\[.+?\\\]|\\begin\{(\w+\*?)\}.+?\\end\{\1\}|\$[^$\n]+\$", re.DOTALL
)
# In what is left of a cell, where a run of NULs stands for each formula that was taken.
_IN_WORDS = r"(?:divided|multiplied|over|times|plus|minus|squared|twice|half(?: of)?"
_IN_WORDS += r"|(?:root|square|reciprocal|inverse|negative|log|logarithm) of)"
_OTHER_MATHS = re.compile(
    rf"[$=<^/+−×²³]|\\[A-Za-z]|[\d*-] *\0|\0 *[\d*-]|\0[(!']|\0\s+{_IN_WORDS}\b|\b{_IN_WORDS} +\0"
)
_NAME = r"\$\\?[A-Za-z]+(_\w)?\$"  # that a sentence only mentions
_VALUE = rf"[ *]+(?:-?\.?\d|{_NAME})"
_STATES_A_VALUE = re.compile(
    rf"(?:\b(?:is|be|equals?(?: to)?|gets?|gives?|obtain|have)|\w:){_VALUE}"
)
_NAMES_THE_ANSWER = re.compile(rf"(?i)\b(?:answer|result)(?: is|:){_VALUE}")


def as_maths(value: Any, function: str, arguments: Any, exercise: Exercise) -> Any:
    """Text may use the names of the function's parameters. Raises Unreadable.

    Where the stub says that a formula is returned, the check gets one, whatever it will do with it.
    """
    items = [value] if isinstance(value, str) else value if type(value) in (list, tuple) else ()
    if not any(type(one) is str for one in items[:100]):
        return value
    names = _by_parameter(exercise.parameters.get(function, []), *arguments)
    formulas = [one for one in names.values() if isinstance(one, sympy.Basic)]
    has_matrices = forms.has_matrices(sympy.Tuple(*formulas))
    is_read = function in exercise.formulas and names and not has_matrices
    if not (is_read or any(one.free_symbols for one in formulas)):
        return value
    read = _formula if is_read else typed.Text.with_names
    items = [read(one, names) if isinstance(one, str) else one for one in items]
    return items[0] if isinstance(value, str) else type(value)(items)


def _by_parameter(parameters: list[str], args: Any, kwargs: Any) -> dict[str, Any]:
    given = dict(zip(parameters, args, strict=False)) | kwargs
    kinds = (sympy.Expr, sympy.core.function.UndefinedFunction, Real)
    usable = {name: one for name, one in given.items() if isinstance(one, kinds)}
    return {name: sympy.sympify(one) for name, one in usable.items() if not isinstance(one, bool)}


def _formula(text: str, names: dict[str, Any]) -> Any:
    vocabulary = typed.Vocabulary(sympy.Tuple(), names, has_chance=True)
    meant = typed.formula(text, vocabulary, is_statement=False, are_equal=equivalent)
    require_worked_out(meant)
    return meant


def is_blank(value: Any) -> bool:
    return isinstance(value, str) and not typed.lines_of(value)


def in_cells(question: str, work: Work) -> str:
    """The maths of the Markdown cells that the student wrote for a notebook's question.

    Among sentences, it is the formulas that stand on lines of their own, or else the only one.
    Raises Unreadable if the sentences hold maths too, as that may be a part of the answer.
    """
    cells = [work.file.sheet[index] for index in work.questions.written(question)]
    text = "\n".join(cell.prose for cell in cells if cell.prose)
    text = re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)
    found = list(_MATHS.finditer(text))
    formulas = [one for one in found if not re.fullmatch(_NAME, one[0])]
    taken = [one for one in found if _stands_alone(one, text)] or formulas[:1]
    rest = text.replace("**", "  ")
    for one in found:
        if one in taken or one not in formulas:
            blank = ("\0" if one in taken else " ") * len(one[0])
            rest = rest[: one.start()] + blank + rest[one.end() :]
    rest = re.sub(r"(?m)^ *[-*+] ", lambda bullet: " " * len(bullet[0]), rest)
    if found and (other := _OTHER_MATHS.search(rest)):
        reason = "There is maths in a sentence. Put each line of the answer on its own, in `$$`."
        raise typed.Unreadable(reason, text, other.start())
    is_inline = taken and not _stands_alone(taken[0], text)
    # Above a displayed formula, such a sentence more likely gives a reason for it.
    start = 0 if is_inline or not taken else taken[-1].end()
    other = _STATES_A_VALUE.search(text, start) or _NAMES_THE_ANSWER.search(text)
    if taken and other and not any(one.start() < other.end() <= one.end() for one in taken):
        reason = "This may be the answer too. Put the answer on a line of its own, in `$$`."
        raise typed.Unreadable(reason, text, other.start())
    if not found and re.fullmatch(r"\s*- +.*\s*", text):
        raise typed.Unreadable("This may be a bullet, or a minus. Put it in `$$`.", text, 0)
    return "\n".join(one[0] for one in taken) if taken else text


def _stands_alone(maths: re.Match[str], text: str) -> bool:
    before, after = (
        text[: maths.start()].rpartition("\n")[2],
        text[maths.end() :].partition("\n")[0],
    )
    is_inline = maths[0][0] == "$" and maths[0][1] != "$"
    return not is_inline or not re.search(r"[^\W\d]", before + after)
