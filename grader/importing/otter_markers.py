"""Finding otter's markers among a notebook's cells. A broken one raises ValueError."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# The last two are ours.
BLOCKS = ("QUESTION", "PROMPT", "SOLUTION", "TESTS", "HINTS", "MISTAKE")

_MARKER = re.compile(rf"(?i)\s*#\s*(?:(begin|end)\s+({'|'.join(BLOCKS)})|assignment\s+config)\b")
_NEAR_MARKER = re.compile(
    r"(?i)\s*(?:#+\s*(?:begin|end)\b|(?:begin|end)\b[ \t]*\w*[ \t]*(?:\n|$)|[# ]*assignment config)"
)
_OPENING_FENCE = re.compile(r"(?im)^[ \t]*```[ \t]*otter[ \t]*$")
_FENCED = re.compile(rf"{_OPENING_FENCE.pattern}\n((?:.*\n)*?)[ \t]*```[ \t]*$")
_OLD_MARKER = re.compile(
    r"(?is)```[ \t]*(?:ya?ml|text)?[ \t]*\n\s*BEGIN (QUESTION|ASSIGNMENT)\b(.*?)```"
)
_IGNORED = re.compile(r"(?i)##[ \t]*ignore[ \t]*##|#[ \t]*ignore")


class Marker(NamedTuple):
    block: str  # empty for the assignment's settings
    begins: bool
    settings: str


def parts_of(cell: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A Markdown cell is split at each of otter's fences, which becomes a raw cell."""
    if cell["cell_type"] != "markdown" or not _OPENING_FENCE.search(cell["source"]):
        yield cell
        return
    for index, text in enumerate(_FENCED.split(cell["source"])):
        if _OPENING_FENCE.search(text):
            raise ValueError("its ```otter block is never closed. Add a line of ``` below it.")
        if text.strip():
            yield cell | {"cell_type": "raw" if index % 2 else "markdown", "source": text.strip()}


def marker_in(cell: dict[str, Any]) -> Marker | None:
    text = cell["source"].strip()
    first_line, _, settings = text.partition("\n")
    found = _MARKER.match(text)
    if cell["cell_type"] != "raw":
        is_meant = found and found[0].isupper() and found[0] == first_line.strip()
        is_about_code = found and cell["cell_type"] == "code" and found[2] in ("SOLUTION", "PROMPT")
        if is_meant and not is_about_code:
            raise ValueError(f"this marker is in a {cell['cell_type']} cell. Make it a raw cell.")
        return None
    if found:
        if re.match(r"(?i)\W*begin\s+tests.*hidden", first_line):
            settings = first_line
        return Marker((found[2] or "").upper(), (found[1] or "").upper() == "BEGIN", settings)
    if _NEAR_MARKER.match(text):
        raise ValueError(
            f"`{first_line}` is no marker of otter's. Write `# BEGIN` or `# END`, "
            f"and then one of {', '.join(BLOCKS)}; or `# ASSIGNMENT CONFIG`."
        )
    return None


def has_marker(cell: dict[str, Any]) -> bool:
    if cell["cell_type"] == "raw":
        return bool(_MARKER.match(cell["source"]))
    is_fenced = cell["cell_type"] == "markdown" and _OPENING_FENCE.search(cell["source"])
    return bool(is_fenced or old_marker(cell))


def old_marker(cell: dict[str, Any]) -> re.Match[str] | None:
    return _OLD_MARKER.search(cell["source"]) if cell["cell_type"] == "markdown" else None


def ignoring_line(cell: dict[str, Any]) -> str:
    """Its first line, if that makes otter drop the cell. It need only begin with the word."""
    return cell["source"].partition("\n")[0].strip() if _IGNORED.match(cell["source"]) else ""
