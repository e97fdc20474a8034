"""Taking a worker's powers away, with whatever this system offers."""

import contextlib
import os
import sys
from pathlib import Path

from grader.sandbox import landlock, system
from grader.wire.protocol import WORK, Policy, Start

NOBODY = 65534
OPEN_FILES = 64


class Confinement:
    """Prepared once, in the process that makes workers, and applied in each of them."""

    def __init__(self, policy: Policy) -> None:
        self.memory_in_use = system.memory_in_use()
        self.filter = None
        self.files = None if "landlock" in policy.disabled else landlock.prepare(policy)
        self.switch_user = (
            sys.platform == "linux"
            and not self.files
            and "user" not in policy.disabled
            and os.geteuid() == 0
            and all(map(_open_to_all, [Path(policy.base), *landlock.packages()]))
        )
        if sys.platform == "linux" and "seccomp" not in policy.disabled:
            from grader.sandbox import seccomp

            # Without Landlock, a file in /tmp could carry secret inputs to the next worker.
            self.filter = seccomp.prepare(policy.base, writing=bool(self.files))
        if self.files:
            self.files.close_all_but_libraries()

    def apply(self, job: Start, also_readable: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Confine this process for good, and name the protections that are now in force."""
        active = []
        if sys.platform != "win32":
            import resource

            limits = {
                resource.RLIMIT_CORE: 0,
                resource.RLIMIT_FSIZE: job.file_mb * 2**20,
                resource.RLIMIT_NOFILE: OPEN_FILES,
            }
            if self.memory_in_use:
                limits[resource.RLIMIT_AS] = self.memory_in_use + job.memory_mb * 2**20
            for kind, limit in limits.items():
                with contextlib.suppress(ValueError):  # a lower limit is in force already
                    resource.setrlimit(kind, (limit, limit))
            active.append("rlimits")
            if self.switch_user:
                os.chown(Path(job.scratch, WORK), NOBODY, NOBODY)
                os.setgroups([])
                os.setgid(NOBODY)
                os.setuid(NOBODY)
                active.append("user")
        system.die_with_parent()  # after the change of user, which would undo it
        if self.files:
            self.files.narrow_to(job, also_readable)
            active.append("landlock")
        if self.filter and self.filter.load():
            active.append("seccomp")
        return tuple(active)


def _open_to_all(folder: Path) -> bool:
    """An interpreter under root's home folder would be unreadable after a change of user."""
    folder = folder.resolve()
    return all(part.stat().st_mode & 0o001 for part in (folder, *folder.parents))
