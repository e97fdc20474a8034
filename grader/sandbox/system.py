"""The few things that only Linux can tell or do. Elsewhere they do nothing."""

import contextlib
import ctypes
import os
import signal
import sys
from itertools import islice
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_MADV_COLLAPSE, _HUGE_PAGE = 25, 2**21
_STATM = Path("/proc/self/statm")

if sys.platform == "linux":
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
    _madvise = ctypes.CDLL(None).madvise
    _madvise.argtypes = [ctypes.c_ulong, ctypes.c_ulong, ctypes.c_int]


def die_with_parent() -> None:
    if sys.platform == "linux":
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def cores() -> list[int]:
    """Those that this process may use."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def stay_on(core: int | None) -> None:
    if sys.platform == "linux" and core is not None:
        os.sched_setaffinity(0, {core})


def use_huge_pages() -> None:
    """Move this process's data into them where Linux can, which makes a fork of it cheaper."""
    if sys.platform != "linux":
        return
    for line in Path("/proc/self/maps").read_text().splitlines():
        addresses, access, _, _, file, *_ = line.split()
        start, end = (int(one, 16) for one in addresses.split("-"))
        if access == "rw-p" and file == "0":
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                _madvise(page, _HUGE_PAGE, _MADV_COLLAPSE)


def activity(pid: int) -> tuple[float, bool] | None:
    """A process's CPU seconds so far, and whether it is asleep by its own choice."""
    if sys.platform != "linux":
        return None
    try:
        fields = _status(Path(f"/proc/{pid}"))
    except OSError:
        return None
    asleep = fields[0] in b"SZ"
    if asleep and int(fields[17]) > 1:  # it may be waiting for threads that wait for a core
        with contextlib.suppress(OSError):
            threads = islice(Path(f"/proc/{pid}/task").iterdir(), 100)
            asleep = all(_status(thread)[0] in b"SZ" for thread in threads)
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), asleep


def threads() -> int:
    """Of this process, on Linux."""
    return int(_status(Path("/proc/self"))[17])


def _status(process: Path) -> list[bytes]:
    return (process / "stat").read_bytes().rpartition(b")")[2].split()


def memory_in_use() -> int:
    """This process's address space in bytes, or 0 where it cannot be limited."""
    if sys.platform != "linux":
        return 0
    try:
        return int(_STATM.read_bytes().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0
