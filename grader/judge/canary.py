"""Confinement is tested, not assumed, before anyone else's code runs."""

import os
import sys
from pathlib import Path

from grader.course.exercise import Exercise
from grader.errors import GraderError
from grader.judge.launcher import Launcher
from grader.judge.proxy import Conversation
from grader.judge.remote import Remote, Work
from grader.judge.stops import Stopped
from grader.submission import from_source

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
    return found + ["create a socket"] * can(socket.socket)
"""


def require_confinement(launcher: Launcher) -> None:
    base = Path(launcher.policy.base)
    closed = [path for path in map(Path, launcher.policy.closed) if path.exists()]
    files = [str(_first_file(path) or path) for path in closed]
    outside = [base / "canary", base.with_name(f"{base.name}-canary")]
    submission = from_source("canary", _SOURCE)
    try:
        with launcher.staged(submission) as stage:
            work = Work(Exercise(base, "", "canary"), submission, stage)
            with Remote(launcher, work) as remote:
                probe = Conversation(remote, 0).attribute("escapes")
                # Imports must list a library folder, so Landlock shows the names of all beneath it.
                folders = [base, *closed * ("landlock" not in remote.protections)]
                escapes = probe(list(map(str, folders)), files, list(map(str, outside)))
    except (Stopped, Exception) as error:
        raise GraderError(f"A confined worker cannot run on this machine: {error}") from error
    finally:
        for path in outside:
            path.unlink(missing_ok=True)
    if escapes:
        raise GraderError(
            f"Student code would not be confined here: a test worker could {escapes[0]}. "
            f"{_remedy(remote.protections)} To grade code that you trust, pass --unconfined."
        )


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
