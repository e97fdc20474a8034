"""A personal link is a password, so beyond this machine it travels only over HTTPS."""

from urllib.parse import urlsplit

from grader.errors import GraderError

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def checked(url: str) -> str:
    """Without a slash at its end."""
    try:
        parts = urlsplit(url.strip())
        is_whole = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment)
    except ValueError:
        is_whole = False
    if not (is_whole and parts.scheme in ("http", "https") and url.isascii()):
        raise GraderError("Give the whole address, such as https://stats.example.edu.")
    if parts.scheme == "http" and parts.hostname not in LOOPBACK:
        raise GraderError(
            f"{parts.hostname} is beyond this machine, so its address must be HTTPS. Otherwise "
            "anyone on the way could read links and marks."
        )
    return parts.geturl().rstrip("/")


def origin_of(url: str) -> str:
    """As a browser writes it."""
    parts = urlsplit(url)
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}"
