"""Users' text stays text: in a terminal, a CI log, XML and a spreadsheet."""

import re

_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LOG_COMMAND = re.compile(r"(?m)^([^\S\n]*):(?=:)|(#)(?=#\w*\[)")


def printable(text: str) -> str:
    """With control characters spelled out. New lines and tabs stay."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def loggable(text: str) -> str:
    """Printable, and with nothing that a CI runner would take for a command."""
    return _LOG_COMMAND.sub(r"\g<0> ", printable(text))


def one_line(text: object) -> str:
    return printable(str(text)).replace("\n", "\\n")


def cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def points(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def signed(value: float) -> str:
    return ("−" if value < 0 else "+") + points(abs(value))
