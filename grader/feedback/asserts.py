"""pytest's account of a failed `assert`, without what concerns only a check's author."""

import re

from grader.compare.shown import without_numpy_types

MAX_LINES = 6
_OBJECT = re.compile(r"<(?:[\w-]+ )?(?:function|method|ufunc) '?([\w.]+)[^<>]*(?:<[^<>]*>)?>")
_OWNER = re.compile(r"<module '([\w.]+)'[^<>]*>")
_INTERNAL = re.compile(r"<[\w.]*?(\w+) object at 0x\w+>")


def plain_assertion(text: str) -> str:
    """The author's message, the statement, and the calls from which its values came."""
    kept = []
    for line in map(_plain, text.split("\n")):
        origin = re.match(r"\s*\+\s+(?:where|and)\s+(.*? = (.*))", line)
        if origin and "(" in origin[2] and "<" not in line:
            kept.append(f"where {origin[1]}")
        elif not origin and line.strip() and not line.strip().startswith("Use -v"):
            kept.append(line.strip())
    return "\n".join(kept[:MAX_LINES])


def _plain(line: str) -> str:
    line = _INTERNAL.sub(r"\1", _OWNER.sub(r"\1", _OBJECT.sub(r"\1", line)))
    line = re.sub(r"array\((\[[^()]*\])(?:, dtype=\w+)?\)", r"\1", without_numpy_types(line))
    return re.sub(r" at 0x[0-9a-f]+", "", line)
