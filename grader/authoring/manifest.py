"""Writing a release into a folder without ever overwriting what someone has edited."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import msgspec

from grader import atomic
from grader.errors import GraderError

RECORD = ".released.json"


class Manifest(msgspec.Struct):
    format: int = 1
    secret: bool = False
    files: dict[str, str] = {}  # path -> digest of what was released


def write_release(out: Path, files: dict[str, bytes], *, secret: bool) -> list[Path]:
    """Returns the edited files, which stay as they are."""
    record, manifest = out / RECORD, Manifest(secret=secret)
    if record.exists():
        try:
            manifest = msgspec.json.decode(record.read_bytes(), type=Manifest)
        except msgspec.DecodeError as error:
            raise GraderError(f"{record} is damaged ({error}). Choose another --out.") from None
    if manifest.secret != secret:
        raise GraderError(
            f"{out} would hold both a bundle with solutions and files for students. "
            "Choose another --out."
        )
    kept = []
    for name, content in files.items():
        path, digest = out / name, sha256(content).hexdigest()
        found = sha256(path.read_bytes()).hexdigest() if path.exists() else None
        if found not in (None, digest, manifest.files.get(name)):
            kept.append(path)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(path, content)
        manifest.files[name] = digest
    atomic.write(record, msgspec.json.format(msgspec.json.encode(manifest)))
    return kept


def remove_unedited(out: Path, is_unwanted: Callable[[str], bool]) -> None:
    """Of the files of earlier releases. One may have been withdrawn since it was a secret."""
    manifest = msgspec.json.decode((out / RECORD).read_bytes(), type=Manifest)
    for name in filter(is_unwanted, manifest.files):
        path = out / name
        if path.is_file() and sha256(path.read_bytes()).hexdigest() == manifest.files[name]:
            path.unlink()
