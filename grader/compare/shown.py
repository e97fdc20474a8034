"""For tests that came from a notebook: what a cell would show, against what its author's showed."""

import contextlib
import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

from grader.compare.display import shorten
from grader.compare.failure import Failure, Undecided
from grader.wire.values import Handle

_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int|float|str_)\d*\(([^()]*)\)")


def assert_shows(cell: Callable[[], Any], expected: str, *, own_output: bool = False) -> None:
    """Fail unless what `cell` prints, and then the value that it returns, read as `expected`.

    With `own_output`, what the student's code prints meanwhile does not count.
    """
    __tracebackhide__ = True
    printed = io.StringIO()
    own = mock.patch("builtins.print", partial(print, file=printed))
    with own if own_output else contextlib.redirect_stdout(printed):
        value = cell()
    shown = [printed.getvalue() + text for text in _forms(value)]
    if _plain(expected) not in map(_plain, shown):
        got = shorten(shown[0].strip()) or "nothing"
        wanted = shorten(expected.strip()) or "nothing, as it did when its notebook was saved"
        raise Failure(
            f"This shows {got}, where it should show {wanted}.",
            discreet=f"This shows {got}, which is not right.",
            actual=value,
        )


def assert_credit(value: Any, points: float) -> None:
    """In nbgrader, a number as a test's last value is its mark."""
    __tracebackhide__ = True
    if not isinstance(value, int | float | np.number) or isinstance(value, bool) or value >= points:
        return
    if value > 0:
        raise Failure(f"The test gives {value:g} of its {points:g} points.", credit=value / points)
    raise Failure("The test gives this answer no points.")


def assert_also(test: Callable[[], None]) -> None:
    """A test has passed on the student's copies of the course's objects. This has its own."""
    __tracebackhide__ = True
    try:
        test()
    except Exception:
        raise Undecided(
            "This passes only on the notebook's own copy of an object that the course's cells make."
        ) from None


def _forms(value: Any) -> list[str]:
    """As Python shows it, and as Jupyter does."""
    if value is None:
        return [""]
    if isinstance(value, Handle):
        return [value.as_shown()]
    if isinstance(value, bool | np.generic | int | float | str):
        return [repr(value)]
    from IPython.lib.pretty import pretty

    return [repr(value), pretty(value)]  # type: ignore[no-untyped-call]


def _plain(text: str) -> list[str]:
    lines = without_numpy_types(text).rstrip().lstrip("\n").split("\n")
    return [line.rstrip() for line in lines]


def without_numpy_types(text: str) -> str:
    """numpy 2 shows np.True_ and np.int64(3) where numpy 1 showed True and 3."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)
