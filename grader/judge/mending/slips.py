"""The kinds of slip that people make in a line of mathematics, each as the text that undoes it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

Text = Callable[[Any], str]  # a node's source, in brackets
LIBRARIES = ("np", "numpy", "sp", "sym", "sympy", "math", "pd", "itertools", "range", "len")

_SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"},
    **{ast.FloorDiv: "//", ast.Mod: "%", ast.MatMult: "@"},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
}
_MISTAKEN_FOR = {
    "+": "- * /",
    "-": "+ * / !=",
    "*": "+ - / ** @",
    "/": "* - + //",
    "**": "* /",
    "//": "/ %",
    "%": "// /",
    "@": "*",
    "&": "|",
    "|": "&",
    "^": "** | &",
}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_SIBLINGS = [
    group.split()
    for group in (
        "sum mean median max min prod cumsum",
        "mean var std",
        "argmax argmin argsort",
        "min argmin",
        "max argmax",
        "sort argsort unique",
        "minimum maximum",
        "min minimum",
        "max maximum",
        "Min Max",
        "floor ceil round",
        "floor ceiling",
        "any all",
        "log log2 log10 log1p exp sqrt",
        "abs square sqrt sign",
        "sin cos tan",
        "zeros ones",
        "zeros_like ones_like",
        "tile repeat",
        "hstack vstack column_stack",
        "dot outer multiply",
        "quantile percentile",
        "normal uniform",
        "random standard_normal",
        "product permutations combinations combinations_with_replacement",
        "comb perm",
        "diff integrate",
        "append extend",
        "len sum max",
        "int round float",
        "sorted reversed",
        "count size sum nunique",
        "loc iloc",
        "head tail",
    )
]
_LEFT_OUT = {
    "axis=0 axis=1 keepdims=True": "sum mean median max min argmax argmin var std prod any all",
    "ddof=1": "var std cov",
    "replace=False": "choice",
    "reverse=True": "sorted sort",
    "ascending=False": "sort_values",
    "increasing=True": "vander",
    "kind='stable'": "argsort",
    "endpoint=False": "linspace",
    "dtype=float": "array asarray zeros_like",
}


def changes(node: Any, text: Text, constants: Sequence[float]) -> Iterator[str]:
    match node:
        case ast.BinOp():
            yield from _operations(node, text)
        case ast.UnaryOp():
            yield text(node.operand)
        case ast.Compare(left, [_], [right]):
            yield from (f"{text(left)} {sign} {text(right)}" for sign in _COMPARISONS)
            yield from (text(left), f"_sympy.Eq({text(left)}, {text(right)})")
        case ast.BoolOp(values=values):
            yield from (f" {word} ".join(map(text, values)) for word in ("and", "or", "&", "|"))
            yield from map(text, values)
        case ast.IfExp(test, body, orelse):
            yield from (f"{text(orelse)} if {text(test)} else {text(body)}", text(body))
        case ast.Constant(bool(value)):
            yield repr(not value)
        case ast.Constant(int(value) | float(value)):
            near = (value + 1, value - 1, -value, 2 * value, value / 2, 1 - value, value * value)
            yield from map(repr, (*near, 0, 1, 2, 0.5, *constants))
        case ast.Name(name, ast.Load()):
            yield from siblings(name)
            if name in ("min", "max"):
                yield from (f"_numpy.{name}imum", f"_sympy.{name.title()}")
        case ast.Attribute(value, name, ast.Load()):
            yield from (f"{text(value)}.{other}" for other in siblings(name))
            yield text(value)
            if isinstance(value, ast.Name) and value.id in LIBRARIES:
                yield from (f"_numpy.{name}", f"_sympy.{name}")
        case ast.Call():
            yield from _calls(node, text)
        case ast.Subscript(value, _, ast.Load()):
            yield text(value)
        case ast.Slice(lower, upper, None):
            yield ":".join(text(one) if one else "" for one in (upper, lower))
        case ast.Tuple(parts, ast.Load()) | ast.List(parts, ast.Load()):
            brackets = "[{}]" if isinstance(node, ast.List) else "{},"
            yield from map(brackets.format, _reordered(list(map(text, parts))))
        case ast.AugAssign(target, _, value):
            name = ast.unparse(target)
            yield from (f"{name} {sign}= {text(value)}" for sign in ("", "+", "-", "*", "/"))
            yield "pass"
        case ast.Assign([target], value):
            yield from (f"{ast.unparse(target)} += {text(value)}", "pass")
            if isinstance(target, ast.Tuple):
                names = _reordered(list(map(ast.unparse, target.elts)))
                yield from (f"{one} = {text(value)}" for one in names)
        case ast.Expr(value):
            yield from (f"return {text(value)}", "pass")
        case ast.Break() | ast.Continue():
            yield from ("break", "continue", "pass")


def additions(value: str, library: str) -> Iterator[str]:
    forms = ["-#", "1 - #", "1 / #", "# ** 2", "# + 1", "# - 1", "2 * #", "# / 2", "abs(#)"]
    forms += [f"{library}.{name}(#)" for name in ("sqrt", "log", "exp")]
    if library == "_sympy":
        forms += ["_sympy.ceiling(#)", "# * (1 - #)"]
    else:
        forms += [f"_numpy.{name}(#)" for name in ("mean", "sum", "unique", "sort")]
        forms += ["#.T", "#[::-1]", "#[:, None]", "#[0]", "1.0 * #", "not #", "len(#)"]
        forms += ["int(_numpy.ceil(#))", "# / _numpy.sum(#)", "# - _numpy.mean(#)", "#.copy()"]
    return (form.replace("#", value) for form in forms)


def terms(value: str, names: Sequence[str], library: str) -> Iterator[str]:
    forms = ["# * @", "# / @", "# + @", "# - @"]
    forms += ["# * (1 - @)"] if library == "_sympy" else ["# / len(@)", "#[@]", "@[#]"]
    return (form.replace("@", name).replace("#", value) for name in names for form in forms)


def _operations(node: ast.BinOp, text: Text) -> Iterator[str]:
    sign = _SIGNS.get(type(node.op), "")
    left, right = text(node.left), text(node.right)
    yield from (f"{left} {other} {right}" for other in _MISTAKEN_FOR.get(sign, "").split())
    yield from (left, right)
    if sign not in ("+", "*", "&", "|", ""):
        yield f"{right} {sign} {left}"
    # Brackets that were left out, or put in the wrong place.
    if isinstance(node.left, ast.BinOp) and (inner := _SIGNS.get(type(node.left.op))):
        yield f"{text(node.left.left)} {inner} ({text(node.left.right)} {sign} {right})"
    if isinstance(node.right, ast.BinOp) and (inner := _SIGNS.get(type(node.right.op))):
        yield f"({left} {sign} {text(node.right.left)}) {inner} {text(node.right.right)}"
    if isinstance(call := node.left, ast.Call) and call.args:
        rest = map(text, (*call.args[1:], *call.keywords))
        yield f"{text(call.func)}({text(call.args[0])} {sign} {right}, {', '.join(rest)})"


def _calls(node: ast.Call, text: Text) -> Iterator[str]:
    called = text(node.func)
    args, keywords = list(map(text, node.args)), list(map(text, node.keywords))
    every = [*args, *keywords]
    yield from args[:2]
    if isinstance(node.func, ast.Attribute):
        yield text(node.func.value)
    for order in _reordered(args):
        yield f"{called}({', '.join([order, *keywords])})"
    for index in range(len(every)) if len(every) > 1 or keywords else ():
        yield f"{called}({', '.join(every[:index] + every[index + 1 :])})"
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    for options, takers in _LEFT_OUT.items():
        if name in takers.split():
            yield from (f"{called}({', '.join([*every, one])})" for one in options.split())
    inner = node.args[0] if node.args else None
    if isinstance(inner, ast.BinOp) and (sign := _SIGNS.get(type(inner.op))):
        yield f"{called}({', '.join([text(inner.left), *every[1:]])}) {sign} {text(inner.right)}"
    if isinstance(inner, ast.Call) and len(inner.args) == len(every) == 1:
        yield f"{text(inner.func)}({called}({text(inner.args[0])}))"


def _reordered(parts: list[str]) -> Iterator[str]:
    for first, second in combinations(range(min(len(parts), 5)), 2):
        order = list(parts)
        order[first], order[second] = order[second], order[first]
        yield ", ".join(order)


def siblings(name: str) -> list[str]:
    return [other for group in _SIBLINGS if name in group for other in group if other != name]
