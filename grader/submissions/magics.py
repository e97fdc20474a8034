"""IPython's syntax as Python, by IPython's own transformer, with every line where it was."""

import ast
import re
import warnings
from functools import cache
from typing import Any

from grader.wire import source

MAX_EFFORT = 3_000_000  # the transformer reads a cell again for each magic in it

_QUOTED_CELL = re.compile(
    rf"(get_ipython\(\)\.run_cell_magic\('(?:{'|'.join(source.ONLY_WATCH)})', '[^']*', )(.*)\)"
)
# IPython takes a cell of one line for a magic, even without its %.
_WITHOUT_SIGN = re.compile(r"(?:run|time|timeit|pip|conda|cd|matplotlib|pylab|load_ext) +\w.*")
_SIGNS = re.compile(r"(?m)^\s*(?:[%!?]|>>>|In \[)|=\s*[%!]|\?$")


def has_magics(text: str) -> bool:
    """It may be wrong to say yes. It only spares plain Python the time that IPython takes."""
    return bool(_SIGNS.search(text))


def effort(text: str) -> int:
    return len(text) * len(_SIGNS.findall(text))


def as_python(cell: str) -> list[str]:
    """As many lines as the cell has."""
    if _WITHOUT_SIGN.fullmatch(cell.strip()):
        cell = re.sub(r"(?=\w)", "%", cell, count=1)
    lines = cell.split("\n")
    blank = next((n for n, line in enumerate(lines) if line.strip()), len(lines))
    if blank == len(lines) or not (has_magics(cell) or lines[blank][0] in " \t"):
        return lines
    if not any(isinstance(found, SyntaxError) for found in source.statements(cell)):
        return lines
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            changed = _transformer(cell.lstrip().startswith(">>>")).transform_cell(cell).split("\n")
    except Exception:  # left as it is, the cell is a syntax error that costs nothing else
        return lines
    if not lines[blank].lstrip().startswith("%%"):
        return [""] * blank + _realigned(changed, lines[blank:])
    name = lines[blank].lstrip()[2:].partition(" ")[0]
    body = lines[blank + 1 :]
    if name in source.ONLY_WATCH and body:  # it stays in place, so that its lines can be named
        captured = re.fullmatch(r"%%capture.* (\w+)", lines[blank].strip())
        head = f"{captured[1]} = get_ipython().getoutput('')" if captured else ""
        return [*[""] * blank, head, *as_python("\n".join(body))]
    return [*[""] * blank, changed[0], *[""] * len(body)]


def unnested(line: str) -> str:
    """An export quotes the body of a `%%time` cell, and leaves any magics in it as they were."""
    found = _QUOTED_CELL.fullmatch(line)
    try:
        body = ast.literal_eval(found[2]) if found else ""
    except (SyntaxError, ValueError):
        return line
    if not (found and isinstance(body, str) and effort(body) <= MAX_EFFORT):
        return line
    code = "\n".join(as_python(body))
    return f"{found[1]}{code!r})"


def _realigned(changed: list[str], original: list[str]) -> list[str]:
    """IPython joins a magic that is continued with a backslash into one line."""
    lines: list[str] = []
    for line in changed:
        start = len(lines)
        is_help = "run_line_magic('pinfo" in line and start < len(original)
        # It may be a sentence that ends in a question mark, which a marker must be able to read.
        lines.append(f"{line}  # {original[start].strip()}" if is_help else line)
        if (
            "get_ipython()" in line
            and start < len(original)
            and "get_ipython" not in original[start]
        ):
            while len(lines) < len(original) and original[len(lines) - 1].endswith("\\"):
                lines.append("")
    return (lines + [""] * len(original))[: len(original)]


@cache
def _transformer(has_prompts: bool) -> Any:
    """Without prompts, a `>>>` in a docstring does not make `...` a prompt further down."""
    from IPython.core.inputtransformer2 import TransformerManager, classic_prompt

    manager = TransformerManager()  # type: ignore[no-untyped-call]
    if not has_prompts:
        manager.cleanup_transforms.remove(classic_prompt)
    return manager
