"""pytest's account of a failed `assert`, without what concerns only a check's author."""

import re

from grader.compare.shown import without_numpy_types

_OBJECT = re.compile(
    r"<(?:function|built-in function|built-in method|bound method|ufunc) '?([\w.]+)[^<>]*(?:<[^<>]*>)?>"
)
_OWNER = re.compile(r"<module '([\w.]+)'[^<>]*>")
_INTERNAL = re.compile(r"<[\w.]*?(\w+) object at 0x\w+>")


def plain_assertion(text: str) -> str:
    """Its first statement, and those of its "where" lines that tell how a value came about."""
    lines = [_plain(line) for line in text.split("\n") if not _is_about_a_name(line)]
    kept = [
        line
        for line in lines
        if line.strip() and not line.strip().startswith(("Use -v", "At index"))
    ]
    return "\n".join(re.sub(r"^\s*\+\s+", "", line) for line in kept[:6])


def _is_about_a_name(line: str) -> bool:
    """Such as "where <function sum at 0x7f> = np.sum"."""
    return bool(re.match(r"\s*\+\s+(where|and)\s+<", line))


def _plain(line: str) -> str:
    line = _INTERNAL.sub(r"\1", _OWNER.sub(r"\1", _OBJECT.sub(r"\1", line)))
    line = re.sub(r"array\((\[[^()]*\])(?:, dtype=\w+)?\)", r"\1", without_numpy_types(line))
    return re.sub(r" at 0x[0-9a-f]+", "", line)
