"""What beginners' errors with Python, numpy and sympy mean, in the student's terms."""

import ast
import re
from collections.abc import Sequence

from grader.course.packages import name_of

RETURNED_NONE = "Your function returned None. It needs a `return` statement with the answer."
PRINTED_INSTEAD = "Your function printed something but returned None. `return` the answer instead."
RETYPE = "Write it so that it has one reading. If it is handed in like this, staff must mark it."
CARET = "In Python `^` is not a power. Write `p**2` for p squared."
PASSED_PRACTICE = (
    "Your code passes this check on the practice inputs, so the fault shows only on others. "
    "Think of the cases that the statement allows but the examples do not show."
)
PRECEDENCE = (
    "`&` and `|` are worked out before `==` and `<`, so `a == 1 & b == 0` means "
    "`a == (1 & b) == 0`. Put each comparison in brackets: `(a == 1) & (b == 0)`."
)
EQUATION = (
    "On symbols, `a == b` asks whether the two are written alike, and is just True or False. "
    "To solve an equation, write `sympy.Eq(a, b)`."
)
_NOT_AN_INTEGER = r"(used as indices|valid indices|cannot be interpreted as an integer)"

# Tried in order against "ErrorName: text", then a new line and the student's code: the line that
# raised it, and after that the rest of its function.
_ADVICE = {
    r"for \^|bitwise_xor' not|expecting bool or Boolean.*\n.*\^": CARET,
    r"Cannot convert (expression|symbols) to|Cannot round symbolic": (
        "The `math` functions, `float`, `int` and `round` need a number, but here the argument is "
        "a symbol. Use sympy's own: `sympy.log(x)`, `sympy.sqrt(x)`, `sympy.ceiling(x)` and so on."
    ),
    r"has no callable \w+ method": (
        "numpy's functions work on numbers, but here the argument is a sympy object. "
        "Use sympy's own: `sympy.log(x)`, `sympy.sqrt(x)`, `sympy.exp(x)`."
    ),
    r"cannot determine truth value of Relational": (
        "`if`, `min` and `max` must know which side is larger, and a symbol has no value yet. "
        "Write `sympy.Min(a, b)`, `sympy.Max(a, b)` or `sympy.Piecewise((a, x > 0), (b, True))`."
    ),
    r"truth value of (an (empty )?array|a Series)": (
        "`if`, `and`, `or`, `min` and `max` take one value, not an array. Element by element, "
        "write `np.where(condition, a, b)`, `(a) & (b)`, `(a) | (b)`, `np.minimum` or `np.maximum`."
    ),
    r"arrays can be converted to Python scalars": (
        "The `math` functions and `float` take one number. On an array use numpy's: `np.log(x)`."
    ),
    r"NDimArray|SympifyError: array": "sympy's functions are for symbols. On an array use numpy's.",
    r"could not be broadcast|matmul: Input operand|not aligned": (
        "The shapes of two arrays do not fit. Print each `.shape`; `x[:, None]` makes a column."
    ),
    r"bitwise_(and|or)' not supported": "`&` and `|` join conditions, such as `(a > 0) & (b > 0)`.",
    r"boolean subtract": "Booleans cannot be subtracted. Compare with `!=`, or use `.astype(int)`.",
    r"can't multiply sequence|unsupported operand.*'list'": (
        "A list does not do arithmetic. Turn it into an array first: `np.asarray(values)`."
    ),
    r"'(Symbol|Add|Mul|Integer|int|float|numpy\.\w+)' object is not callable": (
        "Brackets after a value mean a call. To multiply write `a * (b + c)`, to index `a[i]`."
    ),
    _NOT_AN_INTEGER + r".*\n(?s:.*)[^/]/[^/]": (
        "An index or a count must be an integer. `/` gives a float; use `//` or `int(...)`."
    ),
    _NOT_AN_INTEGER: "An index or a count must be an integer. Print it: is it the value you meant?",
    r"'NoneType'": "A value here is None. Does one of your functions lack its `return`?",
    r"^NameError": "Check the spelling, and that the name is imported or defined in this file.",
    r"^TypeError: .*(positional argument|keyword argument)": (
        "Keep each function's parameters as the stub has them."
    ),
    r"^RecursionError": "The function calls itself without end, and ran past the recursion limit.",
    r"^\w*MemoryError": "It ran past the memory limit. Is a broadcast making a huge array?",
    r"^SystemExit": "`sys.exit` ends the program. `return` the answer instead.",
    r"^EOFError": "Nobody is there to answer `input()`. Functions get their inputs as arguments.",
    r"^PermissionError": "Graded code may not use the network, other programs or others' files.",
    r"File too large": "It ran past the limit on the size of a file.",
}


def explain(error: str, source: str, packages: Sequence[str] = ()) -> str:
    if error.startswith("ModuleNotFoundError"):
        usual = ", ".join(dict.fromkeys(["numpy", "sympy", *map(name_of, packages)]))
        return f"That module is not here. Count on {usual} and Python's own."
    seen = f"{' '.join(error.split())}\n{source}"
    return next((advice for sign, advice in _ADVICE.items() if re.search(sign, seen)), "")


def on_code(definition: ast.AST) -> str:
    """For a wrong answer: what in its code seldom means what its writer thinks."""
    for node in ast.walk(definition):
        match node:
            case ast.Compare(left, _, rest) if _holds_conjunction([left, *rest]):
                return PRECEDENCE
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, *_]):
                equations = first.elts if isinstance(first, ast.List | ast.Tuple) else [first]
                if "solve" in name and any(map(_is_equality, equations)):
                    return EQUATION
    return ""


def _holds_conjunction(sides: list[ast.expr]) -> bool:
    """`x & 1 == 0` is meant as it stands, so there must be a second comparison."""
    joined = [
        side
        for side in sides
        if isinstance(side, ast.BinOp) and isinstance(side.op, ast.BitAnd | ast.BitOr)
    ]
    has_inner = any(
        isinstance(part, ast.Compare) for one in joined for part in (one.left, one.right)
    )
    return bool(joined) and (len(sides) > 2 or has_inner)


def _is_equality(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq)
