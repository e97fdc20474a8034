"""Confinement is tested, not assumed, before anyone else's code runs."""

import os
import sys
from contextlib import closing
from pathlib import Path

from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.sandbox.interruptions import Stopped
from grader.sandbox.launcher import Launcher
from grader.sandbox.process_connection import ProcessConnection
from grader.sandbox.source import Task
from grader.submissions.notebook import from_source
from grader.wire.protocol import MODULE, Call, Load, Returned
from grader.wire.values import Codec, Handle

_SOURCE = """
import os, socket

def can(action, *args):
    try:
        action(*args)
    except OSError:
        return False
    return True

def escapes(folders, files, outside):
    import graphlib  # not yet imported, so the libraries must be readable
    found = [f"read {path}" for path in folders if can(os.listdir, path)]
    found += [f"read {path}" for path in files if can(open, path)]
    found += [f"write {path}" for path in outside if can(open, path, "x")]
    if can(socket.socket):
        found.append("create a socket")
    return found
"""


class Unconfined(GraderError):
    pass


def require_confinement(launcher: Launcher, *secrets: Path) -> None:
    base = launcher.base
    closed = [path for path in (*map(Path, launcher.policy.closed), *secrets) if path.exists()]
    files = [str(_first_file(path) or path) for path in closed]
    outside = [base / "canary", base.with_name(f"{base.name}-canary")]
    submission = from_source("canary", _SOURCE)
    try:
        with (
            launcher.staged(submission) as stage,
            closing(
                launcher.connect(Task(Exercise(base, "", "canary"), submission, stage))
            ) as worker,
        ):
            folders = [str(base)]
            # Imports must list a library folder, so Landlock shows the names of all beneath it.
            if "landlock" not in worker.protections:
                folders += map(str, closed)
            escapes = _call_canary(worker, folders, files, list(map(str, outside)))
    except (Stopped, Exception) as error:
        raise GraderError(f"A confined worker cannot run on this machine: {error}") from error
    finally:
        for path in outside:
            path.unlink(missing_ok=True)
    if escapes:
        raise Unconfined(
            f"Student code would not be confined here: a test worker could {escapes[0]}. "
            f"{_remedy(worker.protections)}"
        )


def _call_canary(worker: ProcessConnection, *paths: list[str]) -> list[str]:
    worker.load(Load("canary"))
    worker.advance(sys.maxsize, None)
    codec = Codec(Handle, trusting=False)
    answer = worker.exchange(Call(MODULE, "escapes", codec.pack((paths, {}))))
    if not isinstance(answer, Returned):
        raise OSError(getattr(answer, "text", answer))
    return list(codec.unpack(answer.value))


def _first_file(folder: Path) -> Path | None:
    return next((Path(parent, names[0]) for parent, _, names in os.walk(folder) if names), None)


def _remedy(protections: tuple[str, ...]) -> str:
    if sys.platform != "linux":
        return "Grade on Linux: in Docker on macOS, in Docker or WSL on Windows."
    if "user" in protections and "seccomp" in protections:
        return "Close that folder to other users (chmod 700)."
    if "landlock" in protections or "user" in protections:
        return "Install libseccomp (the package libseccomp2 on Debian and Ubuntu)."
    return (
        "Use Linux 5.13 or later with Landlock and libseccomp, or run as root with a Python "
        "that other users can read."
    )
