"""Lines without what a disguise adds: dead code, passing names, helpers and counters of loops."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from grader.similarity.branches import straightened
from grader.similarity.lines import Line, Tree, names_of, size

_IDLE_CALLS = (("print",), ("display",), ("len",), ("str",), ("type",), ("isinstance",))


class Helper(NamedTuple):
    """A function that only returns an expression."""

    inputs: list[str]
    value: Tree


def essence(lines: list[Line], needed: Collection[str], kept: Collection[str]) -> list[Line]:
    """The values of the `needed` names matter, and the `kept` ones are not replaced by theirs."""
    lines = without_dead(lines, needed)
    for turn in range(2):  # a loop may go over the places of a list of places
        lines = inlined(lines, kept)
        for number, head in enumerate([line for line in lines if line.kind == "for"]):
            lines = _over_items(head, lines, (f"item {turn} {number}",))
    return without_dead(straightened(inlined(lines, kept)), needed)


def _over_items(head: Line, lines: list[Line], item: Tree) -> list[Line]:
    """A loop over places or over a copy becomes one over the items, under a name of their own."""
    body = [line for line in lines if line.is_under(head)]
    _, target, items = head.tree
    if target[0] in ("Tuple", "List") and items[:2] != ("Call", ("enumerate",)):
        parts = {one: ("Subscript", item, ("is", str(n)), "") for n, one in enumerate(target[1:-1])}
        for line in body:
            line.tree = _replaced(line.tree, parts)
    if items[:2] in (("Call", ("list",)), ("Call", ("tuple",))) and len(items) == 3:
        items = items[2]
    match target, items:
        case ("Tuple", _, old, ""), ("Call", ("enumerate",), items):
            pass
        case _, ("Call", ("range",), ("Call", ("len",), items)):
            old = ("Subscript", items, target, "")
        case _:
            old = target
    head.tree = ("for", item, items)
    for line in body:
        line.tree = _replaced(line.tree, {old: item})
    for copy in [line for line in body[:1] if line.kind == "set" and line.tree[2] == item]:
        for line in body[1:]:
            line.tree = _replaced(line.tree, {copy.tree[1]: item})
        head.numbers = [*head.numbers, *copy.numbers]
        return [line for line in lines if line is not copy]
    return lines


def without_helpers(tree: Tree, helpers: Mapping[str, Helper]) -> Tree:
    tree = tuple(without_helpers(one, helpers) if isinstance(one, tuple) else one for one in tree)
    match tree:
        case ("Call", (name,), *arguments) if name in helpers:
            inputs = [(one,) for one in helpers[name].inputs]
            return _replaced(helpers[name].value, dict(zip(inputs, arguments, strict=False)))
    return tree


def without_dead(lines: list[Line], needed: Collection[str]) -> list[Line]:
    """Those that can matter to what is returned, to a call, or to the `needed` names."""
    lines = [line for line in lines if not _is_idle(line)]
    own = {name for line in lines if line.kind in ("set", "for") for name in line.changed}
    names, live = set(needed), set[int]()
    changes = [(line, line.changed) for line in lines]
    while True:
        count = len(live)
        for line, changed in changes:
            is_effect = line.kind not in ("set", "for", "if", "while") and own.isdisjoint(changed)
            is_needed = line.kind != "for" and not names.isdisjoint(changed)
            above = line if is_effect or is_needed else None
            while above and id(above) not in live:
                live.add(id(above))
                names.update(names_of(above.tree))
                above = above.under
        if len(live) == count:
            return [line for line in lines if id(line) in live]


def _is_idle(line: Line) -> bool:
    if line.kind == "set":
        return bool(line.tree[1] == line.tree[2])
    if line.kind != "do":
        return False
    done = line.tree[1]
    is_call = len(done) > 1 and done[0] in ("Call", "Yield", "YieldFrom", "Await")
    return not is_call or done[1] in _IDLE_CALLS


def inlined(lines: list[Line], kept: Collection[str]) -> list[Line]:
    """A name that is set once, and is read once or stands for something small, gives way to it."""
    sets = Counter(name for line in lines for name in line.changed)
    uses = Counter(name for line in lines for name in names_of(line.tree))
    values: dict[str, Line] = {}
    remaining = []
    for line in lines:
        for name in values.keys() & names_of(line.tree) if values else ():
            line.tree = _replaced(line.tree, {(name,): values[name].tree[2]})
            line.numbers = [*values[name].numbers, *line.numbers]
        name = line.tree[1][0] if line.kind == "set" and len(line.tree[1]) == 1 else ""
        is_passing = name and (uses[name] == 2 or size(line.tree[2]) <= 3)
        if is_passing and sets[name] == 1 and name not in kept:
            values[name] = line
        else:
            remaining.append(line)
    return remaining


def _replaced(tree: Tree, new: Mapping[Tree, Tree]) -> Tree:
    if tree in new:
        return new[tree]
    return tuple(_replaced(part, new) if isinstance(part, tuple) else part for part in tree)
