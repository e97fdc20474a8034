"""How a comparison says no."""

from collections.abc import Callable
from typing import Any, NamedTuple

from grader.compare.display import kind_of


class Compared(NamedTuple):
    """The whole of the two values that an assertion found to differ."""

    actual: Any
    right: Any
    assertion: Callable[[Any, Any], None]  # with its tolerances, to compare another two


class Working(NamedTuple):
    """A derivation, and the index of the line that is at fault, if one is."""

    lines: tuple[Any, ...]  # each a formula, or a line as it was typed
    fault: int | None


class Failure(AssertionError):
    """A wrong answer, as data.

    `message` may hold the right value. `discreet` says the same without it, for when that value
    would be the whole answer; `giveaway` says that it always would be.
    """

    def __init__(
        self,
        message: str,
        *,
        discreet: str = "",
        giveaway: bool = False,
        actual: Any = None,
        part: Any = None,
        expected: str = "",
        only_values: bool = False,
        formula: Any = None,
        table: Any = None,
        explanation: str = "",
        credit: float = 0,
        working: Working | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.discreet = discreet or message
        self.giveaway = giveaway
        self.actual = actual
        self.part = part  # the item of it that is wrong
        self.expected = expected
        self.only_values = only_values  # the message says no more than the two values do
        self.formula = formula
        self.table = table
        self.explanation = explanation  # it gives the answer away, so only final feedback has it
        self.credit = float(credit)  # the share of the check's points that it earns all the same
        self.working = working
        self.compared: Compared | None = None
        self.clue: Callable[[], str] = str  # it names the kind of slip, which may take some time


class Undecided(Exception):
    """The comparison cannot tell right from wrong, so staff must."""


def require(condition: object, message: str) -> None:
    """Like `assert`, but a student reads the message even when a practice check is hidden."""
    __tracebackhide__ = True
    if not condition:
        raise Failure(message)


def wrong_kind(what: str, actual: Any, needed: str) -> Failure:
    return Failure(f"{what} is {kind_of(actual)}, where {needed} is needed.", actual=actual)
