"""A notebook's code cells as one Python file."""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import dedent

from grader.result import Note
from grader.submissions.outline import Definition, Scanner, definitions
from grader.submissions.submission import File
from grader.text import as_source

MAX_CODE = 2_000_000  # characters, as for a .py file

_PYTHON_CELL_MAGICS = {"time", "timeit", "capture", "prun", "writefile", "file"}
_MAGIC = re.compile(r"[%!?]|[\w.]+\?{1,2}$|[\w, ]+= *[%!]|(?:pip3?|conda) install ")
_TIMED = re.compile(r"%time +(?=[^ -])")
_CHECKING = re.compile(r"(?:from|import) .*\bcheck_notebook\b|(?:\w+ *= *)?[\w.]*check_notebook\(")


def from_json(text: str, origin: str) -> tuple[File, list[Note]]:
    """Raises ValueError for what is no notebook."""
    try:
        # Other cells stay as empty ones, so that a cell's number is its place on the page.
        cells = [
            "".join(cell["source"]) if cell["cell_type"] == "code" else ""
            for cell in json.loads(text)["cells"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError("it is damaged, or is not a notebook") from None
    if sum(map(len, cells)) > MAX_CODE:
        raise ValueError(f"it has more than {MAX_CODE:,} characters of code")
    return from_cells(cells, origin)


def from_cells(cells: Sequence[str], origin: str) -> tuple[File, list[Note]]:
    """Cells are numbered from 1, and each keeps its own line numbers."""
    lines: list[str] = []
    starts: list[tuple[int, int]] = []
    for number, cell in enumerate(cells, 1):
        if cell.strip():
            starts.append((len(lines) + 1, number))
            lines += _plain_python(dedent(re.sub(r"\r\n?", "\n", cell)).split("\n"))
    file = File(as_source("\n".join(lines) + "\n"), origin, tuple(starts))
    return file, _redefinitions(file)


def outline(file: File) -> Iterator[Definition]:
    """A file's definitions, cell by cell, so that an unclosed bracket hides no later cell."""
    lines = file.content.decode().split("\n")
    starts = [first for first, _ in file.cells] or [1]
    for first, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        yield from definitions("\n".join(lines[first - 1 : end - 1]), first)


def _plain_python(lines: list[str]) -> Iterator[str]:
    head = next(line for line in lines if line.strip()).split()[0]
    if head.startswith("%%") and head[2:] not in _PYTHON_CELL_MAGICS:
        yield from [""] * len(lines)
        return
    scanner, dropping = Scanner(), False
    for line in lines:
        code = line.strip()
        indent = line[: len(line) - len(line.lstrip())]
        nothing = f"{indent}pass" if indent else ""  # a block must not be left empty
        if scanner.between_statements:
            dropping = bool(_CHECKING.match(code))
            if timed := _TIMED.match(code):
                line = indent + code[timed.end() :]
            elif _MAGIC.match(code):
                line = nothing
        else:
            nothing = ""
        scanner.feed(line)
        yield nothing if dropping else line


def _redefinitions(file: File) -> list[Note]:
    versions: dict[str, list[Definition]] = {}
    for definition in outline(file):
        if definition.is_function:
            versions.setdefault(definition.name, []).append(definition)
    repeated = [
        last
        for *earlier, last in versions.values()
        if any(old.text != last.text and not old.is_blank for old in earlier)
    ]
    places = [(last.name, file.place(last.line)) for last in repeated[:20]]
    return [
        Note(
            f"{name} is defined more than once; the last one, in cell {at.cell}, is marked.",
            at,
            function=name,
        )
        for name, at in places
    ]
