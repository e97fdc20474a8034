"""Writing a file so that a crash or a full disk leaves the old one whole."""

from pathlib import Path


def update(path: Path, content: str | bytes) -> None:
    """Write it, unless the file holds just this already."""
    data = content.encode() if isinstance(content, str) else content
    if not path.is_file() or path.read_bytes() != data:
        write(path, data)


def write(path: Path, content: str | bytes) -> None:
    temporary = path.with_name(f".{path.name}.partial")
    try:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
        temporary.replace(path)
    except OSError as error:
        temporary.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
