"""The outline of Python source, found without parsing it whole, as it may have a syntax error."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct

from grader.submissions.steps import Step
from grader.wire.source import statements

_TOKEN = re.compile(r"\\.?|\"\"\"|'''|[\"'#()\[\]{}]")
_DEFINITION = re.compile(r"(?:(?:async )?def|class)[ \t]+(\w+)|(\w+)[ \t]*(?::[^=]*)?=(?!=)")
_LATER_CLAUSE = re.compile(r"\A(?:try|except|finally|elif|else)\b[^:\n]*:")
_STUB_BODY = re.compile(r"(?:raiseNotImplementedError(?:\([^()]*\))?|\.\.\.)(?:#[^#]*)?$")


class Definition(Struct, frozen=True):
    name: str
    line: int
    is_function: bool  # or a class; otherwise an assignment
    text: str  # without white space, for comparing
    indents: tuple[int, ...]  # of its lines, since a change to these alone can mend it
    is_indirect: bool = False  # it is set by unpacking, as a second target, or inside a block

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
        match, text = _DEFINITION.match(block[0]), "".join("".join(block).split())
        if match:
            yield Definition(match[1] or match[2], line, bool(match[1]), text, indents_of(block))
        if not (match and match[1]) and ("=" in text or "def" in text):
            for name in sorted(_assigned_in(block) - {match and match[2]}):
                yield Definition(name, line, False, text, indents_of(block), is_indirect=True)


def _assigned_in(block: list[str]) -> set[str]:
    """It is read alone, so `else:` and the like are first made into a statement of their own."""
    source = _LATER_CLAUSE.sub("if True:", "\n".join(block))
    steps = [Step("", node) for node in statements(source) if isinstance(node, ast.stmt)]
    return {name for step in steps for name in step.binds if not step.binds_in_passing(name)}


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
