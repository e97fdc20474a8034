"""A notebook's code cells as one Python file."""

import ast
import base64
import contextlib
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from grader.digest import digest
from grader.result import Note
from grader.submissions import magics
from grader.submissions.outline import Definition, definitions, indents_of
from grader.submissions.submission import Cell, File, Submission
from grader.text import as_source, shortened
from grader.wire import source as python

MAX_CODE = 2_000_000  # characters, as for a .py file

MAX_CELLS = 10_000
MAX_PROSE = 50_000  # characters of one Markdown cell
STAMP = "statgrade"  # the key in a notebook's metadata that says what it answers
NOT_RUN = "otter_ignore"  # the tag of a cell that is left out when the notebook is graded
EMPTY_CELL = f"text:{digest([])}"

_COMMENT = re.compile(r"<!-- (?:BEGIN|END) QUESTION -->")  # otter adds these to its handouts
_EMBEDDED = re.compile(r"data:image/[\w+.-]{1,20};base64,([A-Za-z0-9+/=]+)")  # as Colab pastes
# The cell that checks a question, in our handouts and in otter's.
_CHECKING = re.compile(
    r"(?:#.*\s+|from grader import check_notebook\s+){0,20}"
    r"""(?:check_notebook\([^,()]*, *|grader\.check\()["']([^"']+)["']\)"""
)
_CELL_MARK = re.compile(r"# (?:In\[[ \d]*\]:|%%)")  # as nbconvert and jupytext write them


def from_json(text: str, origin: str) -> tuple[File, list[Note]]:
    """Raises ValueError for what is no notebook."""
    notebook = read_notebook(text)
    cells = notebook["cells"]
    # Other cells stay as empty ones, so that a cell's number is its place on the page.
    code = [cell["source"] if is_run(cell) else "" for cell in cells]
    if sum(map(len, code)) > MAX_CODE or len(cells) > MAX_CELLS:
        raise ValueError(
            f"it has more than {MAX_CODE:,} characters of code, or {MAX_CELLS:,} cells"
        )
    file, notes = from_cells(code, origin)
    file = replace(file, sheet=tuple(map(_cell, cells)))
    with contextlib.suppress(LookupError, TypeError, AttributeError):
        stamp = notebook["metadata"][STAMP]
        file = replace(file, stamp=str(stamp["exercise"]), former_name=str(stamp.get("master", "")))
    return file, notes


@lru_cache(maxsize=256)
def own_file(source: str, origin: str = "") -> File:
    """A file of the course, from its text: a notebook's, or Python."""
    return from_json(source, origin)[0] if is_notebook(source) else File(source.encode(), origin)


def from_source(exercise: str, source: str) -> Submission:
    """A submission of one exercise whose text is at hand."""
    origin = f"{exercise}.ipynb" if is_notebook(source) else f"{exercise}.py"
    return Submission({f"{exercise}.py": own_file(source, origin)})


def is_notebook(source: str) -> bool:
    return source.lstrip().startswith("{")


def is_run(cell: dict[str, Any]) -> bool:
    """Whether it is code that is run when the notebook is graded. otter has two ways to say no."""
    with contextlib.suppress(LookupError, TypeError):
        if NOT_RUN in cell["metadata"]["tags"]:
            return False
    with contextlib.suppress(LookupError, TypeError):
        if cell["metadata"]["otter"]["ignore"]:
            return False
    return bool(cell["cell_type"] == "code")


def _cell(cell: dict[str, Any]) -> Cell:
    source = cell["source"]
    words: list[object] = [*_COMMENT.sub("", source).split()]
    if cell["cell_type"] == "code" and any(indents := indents_of(source.split("\n"))):
        words.append(indents)
    labels = [f"text:{digest(words)}"]
    with contextlib.suppress(LookupError, TypeError):
        labels.append(f"id:{cell['id']}")
    with contextlib.suppress(LookupError, TypeError):
        marks = cell["metadata"]["nbgrader"]
        labels.append(f"id:{marks['grade_id']}")
        labels += [f"answer:{marks['grade_id']}"] if marks["solution"] else []
    with contextlib.suppress(LookupError, TypeError):
        labels += [f"tag:{tag}" for tag in cell["metadata"]["tags"][:20]]
    if cell["cell_type"] != "code":
        prose = _EMBEDDED.sub("attachment:picture", _COMMENT.sub("", source)).strip()
        return Cell(tuple(labels), shortened(prose, MAX_PROSE), tuple(_pictures(cell)))
    return Cell(tuple(labels), checks=checked_by(source))


def checked_by(code: str) -> str:
    """The question that a check cell names, or nothing for any other code."""
    found = _CHECKING.fullmatch(code.strip())
    return found[1] if found else ""


def _pictures(cell: dict[str, Any]) -> Iterator[bytes]:
    """In the order in which the text shows them. They may be of any kind, or no pictures at all."""
    source = unquote(cell["source"])
    placed = [(found.start(), found[1]) for found in _EMBEDDED.finditer(source)]
    with contextlib.suppress(AttributeError, TypeError):
        for name, bundle in cell.get("attachments", {}).items():
            link = f"attachment:{name}"
            place = source.index(link) if link in source else len(source)
            placed += [(place, "".join(bundle[kind])) for kind in sorted(bundle)[:1]]
    for _, text in sorted(placed, key=lambda pair: pair[0]):
        try:
            yield base64.b64decode(text)
        except ValueError:
            yield text.encode(errors="replace")


def read_notebook(text: str) -> dict[str, Any]:
    """In nbformat 4, whichever it was saved in. A break of the schema is no reason to lose work."""
    import nbformat

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        for cell in notebook.cells:
            cell.update(source="".join(cell["source"]), cell_type=str(cell["cell_type"]))
    except Exception:  # nbformat has no common class for its errors
        raise ValueError("it is damaged, or is not a notebook") from None
    return dict(notebook)


def from_script(text: str, origin: str) -> File:
    """A notebook that was exported as a script keeps its cells, and may still have magics."""
    lines = as_source(text).decode().split("\n")
    marks = [number for number, line in enumerate(lines, 1) if _CELL_MARK.match(line)]
    for whole in python.statements("\n".join(lines)) if marks else ():
        if isinstance(whole, ast.stmt):  # a mark inside a text or a function begins no cell
            marks = [mark for mark in marks if not whole.lineno < mark < (whole.end_lineno or 0)]
    starts = sorted({1, *marks})
    cells = [
        "\n".join(lines[first - 1 : end - 1]) for first, end in pairwise([*starts, len(lines) + 1])
    ]
    if magics.has_magics(text) and _is_within_reach(cells):
        lines = [line for cell in cells for line in magics.as_python(cell)]
    lines = list(map(magics.unnested, lines))
    exported = any(lines[number - 1].startswith("# In") for number in marks)
    return File(
        "\n".join(lines).encode(), origin, tuple((first, 0) for first in starts) if exported else ()
    )


def _is_within_reach(cells: Sequence[str]) -> bool:
    return sum(map(magics.effort, cells)) <= magics.MAX_EFFORT


def from_cells(cells: Sequence[str], origin: str) -> tuple[File, list[Note]]:
    """Cells are numbered from 1, and each keeps its own line numbers."""
    if not _is_within_reach(cells):
        raise ValueError("it has too many magics in long cells")
    lines: list[str] = []
    starts: list[tuple[int, int]] = []
    for number, cell in enumerate(cells, 1):
        if cell.strip():
            starts.append((len(lines) + 1, number))
            lines += magics.as_python(re.sub(r"\r\n?", "\n", cell))
    file = File(as_source("\n".join(lines) + "\n"), origin, tuple(starts))
    return file, _redefinitions(file)


def outline(file: File) -> Iterator[Definition]:
    """A file's definitions, cell by cell, so that an unclosed bracket hides no later cell."""
    lines = file.content.decode().split("\n")
    starts = [first for first, _ in file.cells] or [1]
    for first, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        yield from definitions("\n".join(lines[first - 1 : end - 1]), first)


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
