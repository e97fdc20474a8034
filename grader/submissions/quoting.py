"""The strings and comments of code that Python may be unable to read."""

import re

# A string is the first group. One that is never closed counts too, or the search could take hours.
STRING_OR_COMMENT = re.compile(
    r"""(\"\"\"(?s:\\.|.)*?(?:\"\"\"|\Z)|'''(?s:\\.|.)*?(?:'''|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|#.*"""
)


def without_comments(code: str) -> str:
    return STRING_OR_COMMENT.sub(lambda found: found[1] or "", code)


def without_docstrings(code: str) -> str:
    """Those are the texts in three quotes that begin a statement."""
    kept, done, end_of_last = [], 0, 0
    for found in STRING_OR_COMMENT.finditer(code):
        above, new_line, indent = code[end_of_last : found.start()].rpartition("\n")
        begins_a_line = (new_line or not end_of_last) and indent.strip() in ("", "r")
        goes_on = above.rstrip().endswith(tuple("([{,+\\"))
        if found[0][:3] == found[0][-3:] == '"""' and begins_a_line and not goes_on:
            kept.append(code[done : found.start() - len(indent)])
            done = found.end()
        end_of_last = found.end()
    return "".join([*kept, code[done:]])
