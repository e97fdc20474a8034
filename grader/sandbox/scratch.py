"""The one folder in which a worker may write: filling, measuring and removing it."""

import contextlib
import os
import shutil
from collections.abc import Collection
from pathlib import Path, PurePosixPath

MAX_ENTRIES = 5000


def fill(scratch: Path, stage: Path, data: Collection[str], home: str) -> None:
    """With copies of the student's data, laid out as they had it. Their code runs in `home`."""
    if home:
        _make_folder(scratch, PurePosixPath(home))
    # The code may have been run from any folder above its own, so what lay there is at hand too.
    starts = [PurePosixPath(home), *PurePosixPath(home).parents]
    targets = {PurePosixPath(name): name for name in data}
    for start in starts:
        for name in (one for one in data if PurePosixPath(one).is_relative_to(start)):
            targets.setdefault(home / PurePosixPath(name).relative_to(start), name)
    for target, name in targets.items():
        with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            _make_folder(scratch, target.parent)
            shutil.copyfile(stage / name, scratch / target)
            (scratch / target).chmod(0o644)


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


def _make_folder(scratch: Path, folder: PurePosixPath) -> None:
    """Open to a worker under another user's id, whatever the umask."""
    for part in (*reversed(folder.parents), folder):
        (scratch / part).mkdir(exist_ok=True)
        (scratch / part).chmod(0o755)
