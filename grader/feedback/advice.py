"""What beginners' errors with Python, numpy and sympy mean, in the student's terms."""

import re

RETURNED_NONE = "Your function returned None. It needs a `return` statement with the answer."
PRINTED_INSTEAD = "Your function printed something but returned None. `return` the answer instead."
CARET = "In Python `^` is not a power. Write `p**2` for p squared."
PASSED_PRACTICE = (
    "Your code passes this check on the practice inputs, so the fault shows only on others. "
    "Think of the cases that the statement allows but the examples do not show."
)

# Tried in order against "ErrorName: text", then a new line and the student's line.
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
    r"truth value of an (empty )?array": (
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
    r"bitwise_(and|or)' not supported": "`&` and `|` bind before `<`: write `(a > 0) & (b > 0)`.",
    r"boolean subtract": "Booleans cannot be subtracted. Compare with `!=`, or use `.astype(int)`.",
    r"can't multiply sequence|unsupported operand.*'list'": (
        "A list does not do arithmetic. Turn it into an array first: `np.asarray(values)`."
    ),
    r"'(Symbol|Add|Mul|Integer|int|float|numpy\.\w+)' object is not callable": (
        "Brackets after a value mean a call. To multiply write `a * (b + c)`, to index `a[i]`."
    ),
    r"used as indices|valid indices|cannot be interpreted as an integer": (
        "An index or a count must be an integer. `/` gives a float; use `//` or `int(...)`."
    ),
    r"'NoneType'": "A value here is None. Does one of your functions lack its `return`?",
    r"^NameError": "Check the spelling, and that the name is imported or defined in this file.",
    r"^TypeError: .*(positional argument|keyword argument)": (
        "Keep each function's parameters as the stub has them."
    ),
    r"^RecursionError": "The function calls itself without end, and ran past the recursion limit.",
    r"^\w*MemoryError": "It ran past the memory limit. Is a broadcast making a huge array?",
    r"^SystemExit": "`sys.exit` ends the program. `return` the answer instead.",
    r"^EOFError": "Nobody is there to answer `input()`. Functions get their inputs as arguments.",
    r"^ModuleNotFoundError": "That module is not here. Count on numpy, sympy and Python's own.",
    r"^PermissionError": "Graded code may not use the network, other programs or others' files.",
    r"File too large": "It ran past the limit on the size of a file.",
}


def explain(error: str, source: str) -> str:
    seen = f"{' '.join(error.split())}\n{source}"
    return next((advice for sign, advice in _ADVICE.items() if re.search(sign, seen)), "")
