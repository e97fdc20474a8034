"""One form for each condition, whichever way round it is asked."""

import copy

from grader.similarity.lines import Line, Tree, names_of

_OPPOSITES = {"NotEq": "Eq", "NotIn": "In", "IsNot": "Is"}
_TRUE, _FALSE = ("is", "True"), ("is", "False")


def positive(test: Tree) -> tuple[Tree, bool]:
    """The one form of a condition and of its opposite, and whether this is that form."""
    match test:
        case ("Not", inner) | ("Eq", inner, ("is", "False")) | ("Eq", ("is", "False"), inner):
            form, holds = positive(inner)
            return form, not holds
        case ("Eq" | "Is", inner, ("is", "True")) | ("Eq", ("is", "True"), inner):
            return positive(inner)
        case (kind, left, right) if kind in _OPPOSITES:
            return positive(("Not", (_OPPOSITES[kind], left, right)))
        case ("LtE", left, right):
            return positive(("Not", ("Lt", right, left)))
        case ("Lt", ("is", "0"), ("Call", ("len",), items)):
            return items, True
        case ("Lt", ("Call", ("len",), items), ("is", "1")):
            return items, False
        case ("Eq", left, right):
            for one, other in ((left, right), (right, left)):
                if other == ("is", "0") and one[:2] == ("Call", ("len",)):
                    return one[-1], False
                if other in (("List", ""), ("Tuple", "")):
                    return one, False
        case ("And" | "Or" as word, *parts):
            forms = [positive(part) for part in parts]
            is_and = word == "And"
            joined = (form if holds == is_and else ("Not", form) for form, holds in forms)
            return ("And", *joined), is_and
    return test, True


def straightened(lines: list[Line]) -> list[Line]:
    """Each branch asks its condition one way, and one that asks nothing is gone."""
    for head in [line for line in reversed(lines) if line.kind in ("if", "while")]:
        form, holds = positive(head.tree[1])
        if head.kind == "while":
            head.tree = ("while", form if holds else ("Not", form))
            continue
        head.tree = ("if", form)
        below = [line for line in lines if line.under is head]
        for line in below:
            line.side = line.side == holds
        if {line.tree[:2] for line in below} == {("Return", _TRUE), ("Return", _FALSE)}:
            head.tree = ("Return", form, "")
            head.numbers = [*head.numbers, *(number for line in below for number in line.numbers)]
            lines = [line for line in lines if line not in below]
        elif not any(names_of(form)):
            lines = _without_branch(head, lines)
        elif form[0] == "And":
            lines = _nested(head, lines)
    for line in (line for line in lines if line.kind == "Return" and line.tree[1]):
        line.tree = ("Return", positive(line.tree[1])[0], "")
    return lines


def _nested(head: Line, lines: list[Line]) -> list[Line]:
    """`if a and b` is `if a`, and `if b` inside it, whichever of the two was written first."""
    *outer, last = sorted(head.tree[1][1:], key=_outline)
    new = []
    for part in outer:
        form, holds = positive(part)
        new.append(copy.copy(head))
        new[-1].tree = ("if", form)
        head.under, head.side = new[-1], holds
    form, holds = positive(last)
    head.tree = ("if", form)
    for line in (line for line in lines if line.under is head):
        line.side = line.side == holds
    place = lines.index(head)
    return [*lines[:place], *new, *lines[place:]]


def _outline(tree: Tree) -> list[str]:
    """Its operations and constants, which renaming and reordering leave as they are."""
    if len(tree) == 1:
        return []
    parts = (_outline(one) if isinstance(one, tuple) else [str(one)] for one in tree)
    return sorted(word for part in parts for word in part)


def _without_branch(head: Line, lines: list[Line]) -> list[Line]:
    """Its condition never changes. The side that is taken moves up, and the other goes."""
    match head.tree[1]:
        case ("Eq" | "Is", left, right):
            taken = left == right
        case form:
            taken = form[0] == "is" and form[1] not in ("False", "None", "0")
    dead = [line for line in lines if line.under is head and line.side != taken]
    lines = [
        line
        for line in lines
        if line is not head and not any(line is one or line.is_under(one) for one in dead)
    ]
    for line in (line for line in lines if line.under is head):
        line.under, line.side = head.under, head.side
    return lines
