"""What a Dask cluster adds to each submission: here one of two threads, on this machine."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import click
import psutil
from built_in import FIRST_THREE, grading, made_up_class
from measure import measured, run, scratch

DASK = [sys.executable, "-m", "dask"]
ON_LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def own_cpu(process: "subprocess.Popen[bytes]") -> float:
    times = psutil.Process(process.pid).cpu_times()
    return times.user + times.system


def costs(root: Path, size: int) -> dict[str, float]:
    folder, file = made_up_class(root, FIRST_THREE, size), root / "scheduler.json"
    with measured() as alone:
        run(*grading(folder, FIRST_THREE, root / "alone"))
    commands = [
        [*DASK, "scheduler", "--port=0", f"--scheduler-file={file}", *ON_LOOPBACK],
        [*DASK, "worker", "--nthreads=2", "--no-nanny", f"--scheduler-file={file}", *ON_LOOPBACK],
    ]
    scheduler, worker = (subprocess.Popen(one, stderr=subprocess.DEVNULL) for one in commands)
    try:
        time.sleep(5)
        address = json.loads(file.read_bytes())["address"]
        start, before = time.perf_counter(), os.times()
        run(*grading(folder, FIRST_THREE, root / "out"), f"--cluster={address}")
        wall, after = time.perf_counter() - start, os.times()
        found = {
            "clock, without a cluster": alone.wall,
            "clock, with it": wall,
            "CPU of the caller": sum(after[2:4]) - sum(before[2:4]),
            "CPU of the scheduler": own_cpu(scheduler),
            "CPU of Dask's worker": own_cpu(worker),
        }
    finally:
        for process in (worker, scheduler):
            process.kill()
            process.wait()
    marks = [(root / name / "gradebook.csv").read_bytes() for name in ("alone", "out")]
    assert marks[0] == marks[1]
    return found


@click.command(help=__doc__)
@click.option("--students", default=500, show_default=True)
def main(students: int) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    few = students // 5  # the difference between two classes leaves out what starting costs
    with scratch() as first, scratch() as second:
        small, large = costs(first, few), costs(second, students)
    for name in large:
        each = (large[name] - small[name]) / (students - few)
        print(f"{name}: {large[name]:.1f} s, and {1000 * each:.1f} ms for each further submission")


if __name__ == "__main__":
    main()
