"""Statements, lessons and hints in a terminal."""

import re

from rich.console import Console
from rich.markdown import Markdown

from grader.reports.maths import linear
from grader.reports.plain import printable

WIDTH = 100
_CODE_OR_MATHS = re.compile(r"(`+)(?s:.+?)\1|\$\$([^$]+)\$\$|(?<!\\)\$([^$]+)\$")


def print_markdown(text: str) -> None:
    def in_unicode(found: re.Match[str]) -> str:
        if found[1]:
            return found[0]
        escaped = re.sub(r"([\\`*_\[\]<>|])", r"\\\1", linear(found[2] or found[3]))
        return "\N{NO-BREAK SPACE}" * 4 + escaped if found[2] else escaped

    console = Console()
    markdown = Markdown(
        printable(_CODE_OR_MATHS.sub(in_unicode, text)), inline_code_theme="ansi_dark"
    )
    with console.capture() as capture:
        console.print(markdown, width=min(console.width, WIDTH))
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))
