"""The outline of Python source, found without parsing it, since it may have a syntax error."""

import re
from collections.abc import Iterator

from msgspec import Struct

_TOKEN = re.compile(r"\\.?|\"\"\"|'''|[\"'#()\[\]{}]")
_DEFINITION = re.compile(r"(?:(?:async )?def|class)[ \t]+(\w+)|(\w+)[ \t]*(?::[^=]*)?=(?!=)")
_STUB_BODY = re.compile(r"(?:raiseNotImplementedError(?:\([^()]*\))?|\.\.\.)(?:#[^#]*)?$")


class Definition(Struct, frozen=True):
    name: str
    line: int
    is_function: bool  # or a class; otherwise an assignment
    text: str  # without white space, for comparing
    indents: tuple[int, ...]  # of its lines, since a change to these alone can mend it

    @property
    def awaits_value(self) -> bool:
        return not self.is_function and self.text.partition("#")[0].endswith(("=None", "=..."))

    @property
    def is_blank(self) -> bool:
        """Whether it ends as a stub's function does."""
        return bool(_STUB_BODY.search(self.text[-200:]))


class Scanner:
    """Fed line by line, it knows whether the next line would start a statement."""

    def __init__(self) -> None:
        self._quote = ""
        self._depth = 0
        self._continued = False

    @property
    def between_statements(self) -> bool:
        return not (self._quote or self._depth or self._continued)

    def feed(self, line: str) -> None:
        self._continued = False
        for token in _TOKEN.findall(line):
            if token.startswith("\\"):
                self._continued = token == "\\"
            elif self._quote:
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token == "#":
                break
            elif token[0] in "\"'":
                self._quote = token
            else:
                self._depth = max(0, self._depth + (1 if token in "([{" else -1))
        if len(self._quote) == 1 and not self._continued:
            self._quote = ""


def definitions(source: str, first_line: int = 1) -> Iterator[Definition]:
    """The top-level functions, classes and assignments, in order."""
    for line, block in _blocks(source, first_line):
        if match := _DEFINITION.match(block[0]):
            text = "".join("".join(block).split())
            yield Definition(match[1] or match[2], line, bool(match[1]), text, indents_of(block))


def indents_of(lines: list[str]) -> tuple[int, ...]:
    """How deep each line with text is, whichever of tabs and spaces it is written with."""
    widths = [len(line) - len(line.lstrip()) for line in lines if line.strip()]
    depths = {width: depth for depth, width in enumerate(sorted(set(widths)))}
    return tuple(depths[width] for width in widths)


def _blocks(source: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    scanner, start, block = Scanner(), first_line, [""]
    for number, line in enumerate(source.split("\n"), first_line):
        if scanner.between_statements:
            if line.lstrip().startswith("#"):
                continue
            if line[:1].strip():
                yield start, block
                start, block = number, []
        block.append(line)
        scanner.feed(line)
    yield start, block
