"""The jinja2 environment, and the filters that every template shares."""

import base64
import json
import re
import textwrap
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.reports import charts, colours, plain
from grader.resources import TEMPLATES
from grader.result import Excerpt, Variant

STATUS_WORDS = {
    "passed": "passed",
    "failed": "failed",
    "error": "error",
    "timeout": "timed out",
    "missing": "not started",
    "review": "in review",
}
STATUS_SIGNS = {
    "passed": "✓",
    "failed": "✗",
    "error": "✗",
    "timeout": "✗",
    "missing": "·",
    "review": "?",
}
WIDTH = 80


def render(template: str, /, **context: Any) -> str:
    return environment().get_template(f"{template}.j2").render(context)


@cache
def environment() -> Environment:
    def from_maths(name: str) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            from grader.reports import maths  # slow to import, and a terminal needs none of it

            return getattr(maths, name)(*args, **kwargs)

        return call

    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=lambda name: str(name).endswith((".html.j2", ".svg.j2")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    jinja.globals.update(
        words=STATUS_WORDS,
        signs=STATUS_SIGNS,
        row=_row,
        tuple=tuple,
        once=_once,
        layout=charts.layout,
    )
    jinja.filters.update(
        {
            name: from_maths(name)
            for name in ("mathml", "markdown", "inline_markdown", "untrusted_markdown", "as_typed")
        },
        linear=from_maths("linear"),
        points=plain.points,
        signed=plain.signed,
        data_address=_data_address,
        quoted=lambda value: json.dumps(value, ensure_ascii=False),
        coloured=colours.coloured,
        one_line=plain.one_line,
        link=quote,
        code_spans=_code_spans,
        wrap=_wrap,
        grid=_grid,
        in_words=_values_in_words,
    )
    return jinja


@lru_cache(maxsize=1024)
def _once(macro: Callable[..., str], *args: Hashable) -> str:
    """For a part that many reports share. The macro must be imported, so it sees only `args`."""
    return macro(*args)


def _values_in_words(variant: Variant) -> str:
    values = (f"{name} = {textwrap.shorten(str(one), 60)}" for name, one in variant.values.items())
    return f"Your numbers: {', '.join(values)}."


def _data_address(picture: bytes) -> str:
    kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def _code_spans(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def _wrap(text: str, label: str = "") -> str:
    """Wrapped to sit under a check, with a hanging label. A call breaks between its arguments."""
    width = WIDTH - 6 - len(label)
    lines: list[str] = []
    for line in text.split("\n"):
        pieces = [""]
        for argument in re.split(r"(?<=,) (?=\w+=(?!=))", line):
            if pieces[-1] and len(pieces[-1]) + len(argument) >= width:
                pieces.append("")
            pieces[-1] += f" {argument}" if pieces[-1] else argument
        lines += [part for piece in pieces for part in _fit(piece, width)]
    return label + ("\n" + " " * len(label)).join(lines)


def _grid(table: Excerpt) -> str:
    """In columns, with the first difference between arrows."""
    rows = [list(map(plain.one_line, row)) for row in (table.header, *table.rows)]
    if table.marked:
        row, column = table.marked
        rows[row + 1][column] = f">> {rows[row + 1][column]} <<"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("| " + "  ".join(map(str.rjust, row, widths)) for row in rows)


def _row(left: str, right: str) -> str:
    first, *rest = _fit(left, WIDTH - len(right) - 2, subsequent_indent="    ")
    return "\n".join([f"{first:<{WIDTH - len(right)}}{right}", *rest])


def _fit(line: str, width: int, **options: Any) -> list[str]:
    if len(line) <= width:
        return [line]
    return textwrap.wrap(line, width, break_on_hyphens=False, **options)
