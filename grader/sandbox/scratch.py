"""The one folder in which a worker may write: filling, measuring and removing it."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple

MAX_ENTRIES = 5000


class Contents(NamedTuple):
    """What student code finds in its working folder. Paths are relative, with slashes."""

    home: str = ""  # the student's own folder, in which it runs
    copies: Mapping[str, Path | bytes] = {}  # their data, as they had it laid out
    links: Mapping[str, Path] = {}  # their code, likewise
    given: Mapping[str, Path | bytes] = {}  # the course's files, which go into `home` and win


def fill(work: Path, contents: Contents) -> None:
    home = PurePosixPath(contents.home)
    make_folder(work, home)
    targets: dict[PurePosixPath, tuple[Path | bytes, bool]] = {}  # the source, and whether to link
    for name, given in contents.given.items():
        targets[home / name] = given, True
    for name, source in contents.links.items():
        targets.setdefault(PurePosixPath(name), (source, True))
    for name, data in contents.copies.items():
        targets.setdefault(PurePosixPath(name), (data, False))
    # The code may have been run from any folder above its own, so what lay there is at hand too.
    for start in home.parents:
        for name, data in contents.copies.items():
            if PurePosixPath(name).is_relative_to(start):
                targets.setdefault(home / PurePosixPath(name).relative_to(start), (data, False))
    for target, (content, link) in targets.items():
        with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            if target.parent != home:
                make_folder(work, target.parent)
            _place(work / target, content, link=link and os.name == "posix")


def _place(path: Path, content: Path | bytes, *, link: bool) -> None:
    if link and isinstance(content, Path):
        path.symlink_to(content)
        return
    with path.open("xb") as file:  # never through a link
        file.write(content if isinstance(content, bytes) else content.read_bytes())
    path.chmod(0o644)


def is_overfull(scratch: str, most_bytes: int) -> bool:
    """Also if part of it cannot be measured, as a folder that is unreadable or too deep."""
    size, count, folders = 0, 0, [scratch]
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if size > most_bytes or count > MAX_ENTRIES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # it was removed meanwhile
            continue
        except OSError:
            return True
    return False


def remove(top: Path) -> None:
    """Each inner folder is first moved to the top, so that no depth is too great."""
    folders = [top]
    with contextlib.suppress(OSError):
        for folder in folders:
            for entry in list(os.scandir(folder)):
                path = Path(entry.path)
                if not entry.is_dir(follow_symlinks=False):
                    path.unlink()
                    continue
                with contextlib.suppress(PermissionError):  # the fork server may change no mode
                    path.chmod(0o700)
                folders.append(
                    path
                    if folder == top
                    else path.rename(top / f".{len(folders)}-{os.urandom(4).hex()}")
                )
        for folder in reversed(folders):
            folder.rmdir()


def make_folder(parent: Path, folder: PurePath) -> None:
    """Open to a worker under another user's id, whatever the umask."""
    for part in folder.parts:
        parent /= part
        parent.mkdir(exist_ok=True)
        parent.chmod(0o755)
