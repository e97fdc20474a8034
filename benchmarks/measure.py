"""What a command costs, with every process that it starts, waited for or not. Linux only."""

import contextlib
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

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


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


class Held(NamedTuple):
    """What a command and all its processes hold at one moment."""

    megabytes: int = 0  # each page once, however many processes share it
    summed_megabytes: int = 0  # each process's resident size, added up
    processes: int = 0
    descriptors: int = 0
    folders: int = 0

    def __str__(self) -> str:
        return (
            f"at most {self.megabytes} MB ({self.summed_megabytes} MB summed), "
            f"{self.processes} processes, {self.descriptors} descriptors and {self.folders} folders"
        )


def watched(command: Sequence[str], temporary: Path) -> tuple[Cost, Held]:
    """Its cost, and the most that it held of each thing."""
    env, peaks = {**os.environ, "TMPDIR": str(temporary)}, Held()
    with (
        measured() as cost,
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as grader,
    ):
        while grader.poll() is None:
            with contextlib.suppress(OSError):  # a process ended while it was being counted
                peaks = Held(*map(max, peaks, held(grader.pid, temporary)))
            time.sleep(0.5)
    return cost, peaks


def held(pid: int, temporary: Path) -> Held:
    family = [Path(f"/proc/{pid}")]
    for process in family:
        children = " ".join(path.read_text() for path in process.glob("task/*/children"))
        family += [Path("/proc", child) for child in children.split()]
    # The youngest first, since a worker may not live for long.
    sizes = "".join((process / "smaps_rollup").read_text() for process in reversed(family))

    def megabytes(kind: str) -> int:
        return sum(map(int, re.findall(rf"(?m)^{kind}: +(\d+) kB", sizes))) // 1024

    descriptors = sum(len(list(process.glob("fd/*"))) for process in family)
    folders = len(list(temporary.glob("*/*")))
    return Held(megabytes("Pss"), megabytes("Rss"), len(family), descriptors, folders)
