"""The one exception that reaches a user."""


class GraderError(Exception):
    """Bad input or an unusable machine. The message names the cause and the remedy."""


def nearest(name: str, known: list[str]) -> str:
    """A " Did you mean …?" to append to a message, or nothing when no name is close."""
    from difflib import get_close_matches

    close = get_close_matches(name, known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
