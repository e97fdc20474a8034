"""The traits of an answer: small facts about it that renaming and reordering leave as they are."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from grader.similarity.essence import Helper, essence, without_helpers
from grader.similarity.lines import Line, Tree, flattened, is_unordered, names_of, size
from grader.similarity.spelling import Respeller, names_in
from grader.submissions import steps
from grader.submissions.submission import File
from grader.text import folded

SMALLEST_PART = 5  # words and signs of an expression that is a trait by itself
FEW_LINES = 3  # in fewer there is less room to differ, so each counts for less
RUN_OF_WORDS = 5
MAX_STATEMENTS = 2000
_BUILT_IN = frozenset(dir(builtins))
_TOKEN = re.compile(r"\w+|[-+*/%<>=@&|]+")
_WORD = re.compile(r"[^\W\d_]+")


class Trait(NamedTuple):
    amount: float  # its share of the words and signs of its passage
    lines: tuple[int, ...]  # of the answer's text


class Passage(NamedTuple):
    """A function, a cell or a paragraph. Each is judged as a whole."""

    title: str
    traits: dict[int, Trait]
    kind: Literal["code", "prose", "typing", "names"] = "code"


def of_code(
    statements: list[ast.stmt],
    file: File,
    asked: Collection[str],
    given: Collection[str] = (),
    *,
    keeps_all: bool = False,
) -> list[Passage]:
    """`asked` are the names that the exercise wants, and `given` those that a variant sets.

    Unless it `keeps_all`, what no answer uses is left out. The statements are changed in place.
    """
    try:
        respelt = Respeller().visit(ast.Module(statements, [])).body
        return list(_of_statements(respelt, file, asked, given, keeps_all))
    except RecursionError:  # no student has written this
        return []


def statements_of(file: File) -> list[ast.stmt]:
    """Of a script that Python cannot read, those of its functions that it can."""
    found = steps.parse(file)
    if not (found or file.cells):
        lines = file.source.split("\n")
        starts = [n for n, line in enumerate(lines, 1) if line.startswith(("def ", "class "))]
        found = steps.parse(File(file.content, "", tuple((n, n) for n in sorted({1, *starts}))))
    return found[:MAX_STATEMENTS]


def _of_statements(
    statements: list[ast.stmt],
    file: File,
    asked: Collection[str],
    given: Collection[str],
    keeps_all: bool,
) -> Iterator[Passage]:
    libraries = _libraries(statements)
    defined = {
        one.name: one for one in statements if isinstance(one, ast.FunctionDef | ast.ClassDef)
    }
    top = flattened([one for one in statements if one not in defined.values()])
    every = {name for line in top for name in line.changed}
    every |= defined.keys()
    reached = every if keeps_all else every.intersection(asked) or every
    top = [line for line in top if not (line.kind == "set" and line.tree[1][0] in given)]
    for name in (waiting := sorted(reached)):
        own = [names_of(line.tree) for line in top if name in line.changed or line.kind == "do"]
        used = set().union(*own, names_in(defined[name]) if name in defined else ())
        waiting += used - reached
        reached |= used
    fixed = libraries | {name: name for name in (*asked, *given)}
    inputs = {
        name: [part.arg for part in ast.walk(node) if isinstance(part, ast.arg)]
        for name, node in defined.items()
    }
    bodies = {name: flattened(defined[name].body) for name in defined if name in reached}
    helpers = {}
    for name in bodies.keys() - asked:
        lines = essence(flattened(defined[name].body), inputs[name], inputs[name])
        if [line.kind for line in lines] == ["Return"] and lines[0].tree[1]:
            helpers[name] = Helper(inputs[name], lines[0].tree[1])
    for line in (line for lines in (top, *bodies.values()) for line in lines if helpers):
        line.tree = without_helpers(line.tree, helpers)
    traits = {
        name: _traits(essence(lines, inputs[name], inputs[name]), fixed, inputs[name])
        for name, lines in bodies.items()
        if name not in helpers
    }
    # Any other helper is a part of the first answer that calls it.
    for name in [name for name in traits if name in asked]:
        for caller in (called := [name]):
            called += sorted(names_in(defined[caller]) & traits.keys() - {*asked, *called})
        yield Passage(name, {key: one for used in called for key, one in traits.pop(used).items()})
    yield from (Passage(name, own) for name, own in traits.items())
    cells: dict[int, list[Line]] = defaultdict(list)
    for line in essence(top, reached, asked):
        cells[file.place(line.numbers[-1]).cell].append(line)
    for cell, lines in cells.items():
        yield Passage(f"cell {cell}" if cell else "the top level", _traits(lines, fixed, []))


def _libraries(statements: list[ast.stmt]) -> dict[str, str]:
    """What each imported name stands for."""
    imports = (one for one in statements if isinstance(one, ast.Import | ast.ImportFrom))
    return {alias.asname or alias.name: alias.name for one in imports for alias in one.names}


def _traits(lines: list[Line], fixed: dict[str, str], inputs: Sequence[str]) -> dict[int, Trait]:
    """Each line gives its shape, its parts, what it lies under, and the lines that feed it."""
    own = {name for line in lines for name in line.changed} | {*inputs}

    def shape(tree: Tree, parts: list[int] | None = None, marked: str = "") -> int:
        if len(tree) == 1:
            name = tree[0]
            is_built_in = name in _BUILT_IN and name not in own
            return hash("*" if name == marked else fixed.get(name) or (name if is_built_in else ""))
        inner = [shape(one, parts, marked) if isinstance(one, tuple) else hash(one) for one in tree]
        whole = hash((inner[0], *(sorted(inner[1:]) if is_unordered(tree) else inner[1:])))
        if parts is not None and size(tree) >= SMALLEST_PART:
            parts.append(whole)
        return whole

    roles = {
        (id(line), name): shape(line.tree, marked=name)
        for line in lines
        for name in own.intersection(names_of(line.tree))
    }
    sources: dict[str, set[int]] = defaultdict(set)
    for name in inputs:
        sources[name].add(inputs.index(name))
    for line in lines:
        for name in line.changed:
            sources[name].add(roles[id(line), name])
    room = min(1, len(lines) / FEW_LINES)
    traits: dict[int, Trait] = {}
    for line in lines:
        parts: list[int] = []
        whole = shape(line.tree, parts)
        above = line.under and (shape(line.under.tree), line.side)
        fed = [
            hash((source, roles[id(line), name]))
            for name in own.intersection(names_of(line.tree))
            for source in sources[name] - {roles[id(line), name]}
        ]
        kinds = [keys for keys in (parts or [whole], [hash((above, whole))], fed) if keys]
        for keys in kinds:
            amount = room * size(line.tree) / len(kinds) / len(keys)
            for key in keys:
                earlier = traits.get(key, Trait(0, ()))
                traits[key] = Trait(max(earlier.amount, amount), (*earlier.lines, *line.numbers))
    return traits


def of_typing(lines: Sequence[tuple[int, str]]) -> Passage:
    """Code just as it was typed. A plain copy shows here, though each function in it is short."""
    tokens = [(number, tuple(_TOKEN.findall(text))) for number, text in lines]
    traits = {hash(own): Trait(len(own), (number,)) for number, own in tokens if own}
    return Passage("the lines as they were typed", traits, "typing")


def of_names(statements: list[ast.stmt]) -> Passage:
    """The variables that it sets. A name of a letter or two is anyone's."""
    nodes = (node for statement in statements for node in ast.walk(statement))
    own = (one for one in nodes if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
    traits = {hash(("name", one.id)): Trait(1, ()) for one in own if len(one.id) > 2}
    return Passage("the names of their variables", traits, "names")


def of_prose(title: str, lines: Sequence[tuple[int, str]]) -> Passage:
    """Each line with its number. Figures are passed over, as a variant changes them."""
    words = [(word, number) for number, text in lines for word in _WORD.findall(folded(text))]
    traits = {}
    for start in range(len(words) - RUN_OF_WORDS + 1):
        run, numbers = zip(*words[start : start + RUN_OF_WORDS], strict=True)
        traits[hash(run)] = Trait(1, tuple(set(numbers)))
    return Passage(title, traits, "prose")
