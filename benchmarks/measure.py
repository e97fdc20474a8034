"""What a command costs, with every process that it starts, waited for or not. Linux only."""

import contextlib
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.sandbox.system import prctl

GRADER = str(Path(sys.executable).with_name("grader"))
_PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0


@contextlib.contextmanager
def measured() -> Iterator[Cost]:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans come here, and bring their CPU time
    cost, before, start = Cost(), cpu(), time.perf_counter()
    yield cost
    cost.wall = time.perf_counter() - start
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    cost.cpu = cpu() - before


def run(*command: str | Path, cwd: Path | None = None, allow: Sequence[int] = (0,)) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode not in allow:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def write(root: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return root
