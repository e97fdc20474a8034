"""A piece of code as a flat list of lines, each of which knows the loop or branch it is under."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

# An expression as nested tuples. A name is a 1-tuple, and anything else begins with its kind.
Tree = tuple[Any, ...]
_EXITS = (ast.Return, ast.Continue, ast.Break, ast.Raise)
_UNORDERED = ("Add", "Mult", "Eq", "NotEq", "And", "Or", "BitAnd", "BitOr")
_SKIPPED_FIELDS = ("ctx", "kind", "type_comment", "annotation", "is_async")


class Line:
    """A simple statement, or the head of a loop or a branch."""

    def __init__(self, tree: Tree, node: ast.stmt, under: "Line | None", side: bool = True) -> None:
        self.tree, self.under, self.side = tree, under, side  # `side` is False under an `else`
        last = getattr(node, "end_lineno", None) or node.lineno
        self.numbers = [node.lineno] if hasattr(node, "body") else [*range(node.lineno, last + 1)]

    @property
    def kind(self) -> str:
        return str(self.tree[0])

    def is_under(self, head: "Line") -> bool:
        return self.under is not None and (self.under is head or self.under.is_under(head))

    @property
    def changed(self) -> list[str]:
        """The names that it sets, or whose objects it may change."""
        if self.kind in ("set", "for"):
            return list(_bases(self.tree[1]))
        is_method = self.kind == "do" and self.tree[1][0] == "Call"
        return list(_bases(self.tree[1][1])) if is_method and len(self.tree[1][1]) > 1 else []


def tree_of(node: Any) -> Tree:
    match node:
        case ast.Name(name) | ast.arg(name):
            return (name,)
        case ast.Constant(value):
            return ("is", repr(value)[:60].removesuffix(".0"))
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            return (type(sign).__name__, tree_of(left), tree_of(right))
        case ast.UnaryOp(sign, inner):
            return (type(sign).__name__, tree_of(inner))
        case ast.BoolOp(word, parts):
            return (type(word).__name__, *map(tree_of, parts))
        case ast.Call(function, arguments, keywords):
            named = sorted(keywords, key=lambda keyword: keyword.arg or "")
            return ("Call", *map(tree_of, (function, *arguments, *named)))
        case ast.AST():
            fields = [part for name, part in ast.iter_fields(node) if name not in _SKIPPED_FIELDS]
            flat = [one for part in fields for one in (part if isinstance(part, list) else [part])]
            return (type(node).__name__, *(tree_of(one) for one in flat if one is not None), "")
    return ("is", str(node))


def names_of(tree: Tree) -> Iterator[str]:
    """In order, and as often as each is there."""
    if len(tree) == 1:
        yield tree[0]
    for part in tree[1:]:
        if isinstance(part, tuple):
            yield from names_of(part)


def is_unordered(tree: Tree) -> bool:
    return tree[0] in _UNORDERED


def _bases(target: Tree) -> Iterator[str]:
    if len(target) == 1:
        yield target[0]
    elif target[0] in ("Tuple", "List"):
        yield from (name for part in target[1:-1] for name in _bases(part))
    elif target[0] in ("Subscript", "Attribute", "Starred"):
        yield from _bases(target[1])


def flattened(
    block: Sequence[ast.stmt], under: Line | None = None, side: bool = True
) -> list[Line]:
    """What follows a branch that always leaves is as good as its `else`."""
    lines: list[Line] = []
    for index, node in enumerate(block):
        match node:
            case ast.If():
                rest = [*block[index + 1 :]] if _leaves(node.body) or _leaves(node.orelse) else []
                yes, no = (one if _leaves(one) else one + rest for one in (node.body, node.orelse))
                head = Line(("if", tree_of(node.test)), node, under, side)
                lines += [head, *flattened(yes, head), *flattened(no, head, side=False)]
                if rest:
                    break
            case ast.While(ast.Constant(False | 0)):
                continue
            case ast.For() | ast.While():
                head, body = _loop(node, lines, under, side)
                lines += [head, *flattened(body, head), *flattened(node.orelse, under, side)]
            case ast.Try() | ast.FunctionDef() | ast.ClassDef() | ast.With():
                lines += flattened([*node.body, *getattr(node, "orelse", ())], under, side)
            case ast.Assign(targets, value):
                own = tree_of(value)
                lines += [Line(("set", tree_of(one), own), node, under, side) for one in targets]
            case ast.Expr(ast.Constant()):
                continue
            case ast.Expr(value):
                lines.append(Line(("do", tree_of(value)), node, under, side))
            case ast.Return() | ast.Break() | ast.Raise() | ast.Delete():
                lines.append(Line(tree_of(node), node, under, side))
        if isinstance(node, _EXITS):
            break
    return lines


def _leaves(block: Sequence[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _leaves(last.body) and _leaves(last.orelse)
    return isinstance(last, _EXITS)


def _loop(
    node: ast.For | ast.While, before: list[Line], under: Line | None, side: bool
) -> tuple[Line, list[ast.stmt]]:
    """Its head and its body. A `while` that only counts becomes a `for`, and loses its start."""
    if isinstance(node, ast.For):
        head = ("for", tree_of(node.target), tree_of(node.iter))
        return Line(head, node, under, side), node.body
    match node.test, node.body[-1]:
        case ast.Compare(ast.Name(name), [ast.Lt()], [end]), ast.Assign(_, step):
            starts = [line for line in before if name in line.changed]
            counts = tree_of(step) in (("Add", (name,), ("is", "1")), ("Add", ("is", "1"), (name,)))
            is_set_inside = any(name in line.changed for line in flattened(node.body[:-1]))
            if (
                starts
                and counts
                and starts[-1].under is under
                and starts[-1].kind == "set"
                and not is_set_inside
            ):
                before.remove(starts[-1])
                first = [start for start in starts[-1].tree[2:] if start != ("is", "0")]
                head = ("for", (name,), ("Call", ("range",), *first, tree_of(end)))
                return Line(head, node, under, side), node.body[:-1]
    return Line(("while", tree_of(node.test)), node, under, side), node.body


def size(tree: Tree) -> int:
    """Roughly, in words and signs."""
    return 1 + sum(size(part) for part in tree[1:] if isinstance(part, tuple))
