"""Which files a worker may touch, enforced by Landlock.

Landlock rules stack. The long list that carves closed folders out of the libraries is laid once,
in the process that makes workers, and inherited. Each worker adds a short list that narrows the
run's temporary folder down to its own submission and scratch folder.
"""

import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from grader.wire.protocol import CHECKS, WORK, Policy, Start

_SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/zoneinfo /nix/store
    /etc/ld.so.cache /etc/localtime /dev/urandom /etc/mime.types /usr/share/fonts
    /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu"""
# Libraries read these to find their own code and size. The rest of /proc stays closed.
_OWN_PROCESS = ("/proc/self/maps", "/proc/self/statm", "/proc/self/status")

Rules = list[tuple[str, int]]


class FileRules:
    def __init__(self, policy: Policy) -> None:
        import py_landlock as landlock
        from py_landlock import abi

        self.landlock = landlock
        version = landlock.get_abi_version()
        self.handled = landlock.RulesetAttr()
        self.handled.handled_access_fs = abi.get_supported_fs(version)
        self.handled.handled_access_net = abi.get_supported_net(version)
        self.handled.scoped = abi.get_supported_scope(version)

        access = landlock.AccessFs
        self.read = int(access.READ_FILE | access.READ_DIR)
        self.read_file = int(access.READ_FILE)
        files = access.WRITE_FILE | access.TRUNCATE | access.MAKE_REG | access.REMOVE_FILE
        # No links: the judge opens files in the scratch folder, and must not be led out of it.
        self.write = self.read | int(files | access.MAKE_DIR | access.REMOVE_DIR | access.REFER)

        def readable(path: Path) -> tuple[str, int]:
            return str(path), self.read if path.is_dir() else int(access.READ_FILE)

        roots = _library_roots()
        closed = [Path(path).resolve() for path in policy.closed]
        closed += [copy for root in roots if (copy := root / "grader" / "bundled").exists()]
        null = (os.devnull, int(access.READ_FILE | access.WRITE_FILE))
        searched = {Path(entry).resolve() for entry in sys.path}
        self.whole: Rules = [null, *map(readable, roots)]
        self.carved: Rules = [
            null,
            (policy.base, self.write),
            ("/proc", self.read_file),  # each worker narrows this to a few files of its own
            (str(Path(policy.base).parent), int(access.REMOVE_DIR)),
            *(readable(part) for root in roots for part in _carve(root, closed)),
            *((str(root), int(access.READ_DIR)) for root in searched.intersection(roots)),
        ]

    def close_all_but_libraries(self) -> None:
        from py_landlock.prctl import set_no_new_privs

        set_no_new_privs()
        self._restrict(self.carved)

    def narrow_to(self, job: Start, also_readable: tuple[str, ...]) -> None:
        own = [(path, self.read_file) for path in _OWN_PROCESS]
        folders = (job.stage, job.shared, *also_readable)
        readable = [(folder, self.read) for folder in folders if folder]
        # The judge writes in the checks' folder, so nothing that could hold a link may move there.
        unmovable = self.write & ~int(self.landlock.AccessFs.REFER)
        writable = [(f"{job.scratch}/{WORK}", self.write), (f"{job.scratch}/{CHECKS}", unmovable)]
        self._restrict([*self.whole, *own, *readable, *writable])

    def _restrict(self, rules: Rules) -> None:
        assert sys.platform == "linux"
        ruleset = self.landlock.create_ruleset(self.handled)
        rule = self.landlock.PathBeneathAttr()
        for path, access in rules:
            rule.allowed_access = access & self.handled.handled_access_fs
            rule.parent_fd = os.open(path, os.O_PATH)
            self.landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
        self.landlock.restrict_self(ruleset, None)
        os.close(ruleset)


def prepare(policy: Policy) -> FileRules | None:
    """The rules, or None where there is no Landlock."""
    try:
        from py_landlock import LandlockError
    except ImportError:
        return None
    try:
        return FileRules(policy)
    except LandlockError:
        return None


def packages() -> list[Path]:
    """The folders without which no student's code can run."""
    modules = [sys.modules[name] for name in ("os", "numpy", "sympy", "mpmath")]
    return [Path(str(module.__file__)).parent for module in modules]


def _library_roots() -> list[Path]:
    """Not all of `sys.path`: an editable install puts a whole checkout there."""
    paths = sysconfig.get_paths()
    candidates: list[str | Path] = [
        *(entry for entry in site.getsitepackages() if entry.endswith("-packages")),
        *(site.getusersitepackages(), paths["stdlib"], paths["platstdlib"]),
        Path(sys.base_prefix, "lib"),
        *(Path(prefix, "share") for prefix in (sys.prefix, sys.base_prefix)),
        *packages(),
        *_SYSTEM.split(),
    ]
    found = {path for entry in candidates if (path := Path(entry).resolve()).exists()}
    searched = {Path(entry).resolve() for entry in sys.path}
    return sorted(path for path in found if path in searched or found.isdisjoint(path.parents))


def _carve(path: Path, closed: list[Path]) -> Iterator[Path]:
    """Paths that together cover `path` and nothing that is closed."""
    inside = [other for other in closed if other.is_relative_to(path)]
    if not inside:
        yield path
    elif path not in inside:
        for child in path.iterdir():
            if not child.is_symlink():  # a rule would follow it; its target has its own rule
                yield from _carve(child, inside)
