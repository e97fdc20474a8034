"""statgrade: an autograder for mathematical and statistical coursework.

These are the names that checks and notebooks import. They load on first use, so that the command
starts without numpy or sympy.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "as_numbers": "compare.numbers",
    "assert_close": "compare.close",
    "assert_unchanged": "compare.arguments",
    "arguments_after": "compare.arguments",
    "assert_choice": "compare.choices",
    "assert_options": "compare.choices",
    "assert_distribution": "compare.chance",
    "assert_estimate": "compare.chance",
    "assert_equivalent": "compare.symbolic",
    "assert_derivation": "compare.derivation",
    "equivalent": "compare.equivalence",
    "formula_at": "compare.evaluating",
    "assert_shows": "compare.shown",
    "assert_credit": "compare.shown",
    "assert_also": "compare.shown",
    "names_of": "judge.calls.module",
    "module_of": "judge.calls.module",
    "library_of": "judge.calls.module",
    "file_of": "judge.calls.module",
    "set_globals": "judge.calls.module",
    "type_of": "judge.calls.proxy",
    "require": "compare.failure",
    "check_notebook": "student.live",
    "submit_notebook": "student.submitting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"grader.{_HOMES[name]}"), name)
    return globals()[name]
