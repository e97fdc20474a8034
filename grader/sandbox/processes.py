"""Getting worker processes: from a fork server, or newly spawned where there is no fork."""

import contextlib
import os
import socket
import subprocess
import sys
from typing import IO, Any, NamedTuple

from msgspec import json, msgpack
from msgspec.structs import replace

from grader.resources import PACKAGE
from grader.wire.protocol import Branch, End, Message, Open, Policy, Start

SERVER_PATIENCE = 120

# -c puts the current folder first on the path, and it may hold a student's files.
_BOOT = """import sys
del sys.path[0]
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from grader.sandbox.fork_server import main
main()"""
_INHERITED = """PATH LD_LIBRARY_PATH PYTHONHOME PYTHONPATH PYTHONUSERBASE HOME SYSTEMROOT APPDATA
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE"""
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
JUDGE_ENVIRONMENT = {**ONE_THREAD, "MPLBACKEND": "Agg"}
_FIXED = {
    "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the memory limit
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONBREAKPOINT": "0",
}


class Child(NamedTuple):
    pid: int
    reader: IO[bytes]
    writer: IO[bytes]
    spawned: "subprocess.Popen[bytes] | None" = None


class Processes:
    """A dead server raises OSError once, and is replaced on the next request."""

    def __init__(self, policy: Policy, control: socket.socket | None = None) -> None:
        """`control` is a line to a server that another process has started."""
        self.policy, self._control = policy, control
        self.forks = hasattr(os, "fork") and "fork" not in policy.disabled
        self.server: subprocess.Popen[bytes] | None = None
        if self.forks and not control:
            self._connect()

    def start(self, job: Start) -> Child:
        if not self.forks:
            process = self._run(subprocess.PIPE, subprocess.PIPE, GRADER_JOB=_text(job))
            assert process.stdout
            assert process.stdin
            return Child(process.pid, process.stdout, process.stdin, process)
        (from_judge, to_worker), (from_worker, to_judge) = os.pipe(), os.pipe()
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            theirs.callback(os.close, from_judge)
            theirs.callback(os.close, to_judge)
            reader = ours.enter_context(os.fdopen(from_worker, "rb"))
            writer = ours.enter_context(os.fdopen(to_worker, "wb"))
            child = Child(self._ask(job, from_judge, to_judge), reader, writer)
            ours.pop_all()
        return child

    def end(self, child: Child) -> int:
        """Kill a worker if it still lives, and return its exit code."""
        try:
            if child.spawned:
                child.spawned.kill()
                return child.spawned.wait()
            if self._control is None:
                raise OSError("the fork server has gone")
            return self._ask(End(child.pid))
        finally:
            child.reader.close()
            with contextlib.suppress(OSError):
                child.writer.close()

    def branch(self, core: int | None) -> socket.socket | None:
        """A line to a warm copy of the server, for a judge that is about to be forked."""
        if not self.forks:
            return None
        ours, theirs = socket.socketpair()
        with theirs, contextlib.suppress(OSError):  # that judge then starts a server of its own
            self._ask(Branch(core), theirs.fileno())
        return ours

    def opened(self, request: Open) -> "Processes | None":
        """A server whose workers begin with these cells run, if there can be one."""
        if not self.forks:
            return None
        ours, theirs = socket.socketpair()
        with contextlib.suppress(OSError):
            with theirs:
                self._ask(request, theirs.fileno())
            ours.settimeout(SERVER_PATIENCE)
            if ours.recv(64) == msgpack.encode(1):
                return Processes(replace(self.policy, owns_base=False), ours)
        ours.close()
        return None

    def leave(self) -> None:
        """In a forked judge: the server is the parent's."""
        if self._control:
            self._control.close()

    def _ask(self, request: Message, *fds: int) -> int:
        assert sys.platform != "win32"
        control = self._control or self._connect()
        try:
            control.settimeout(SERVER_PATIENCE)
            socket.send_fds(control, [msgpack.encode(request)], fds)
            if not (answer := control.recv(64)):
                raise OSError("the fork server has gone")
        except BaseException:  # after an interruption, its next answer would be to this request
            self.disconnect()
            raise
        return msgpack.decode(answer, type=int)

    def _connect(self) -> socket.socket:
        self._control, theirs = socket.socketpair()
        with theirs:
            self.server = self._run(theirs.fileno(), subprocess.DEVNULL)
        return self._control

    def disconnect(self) -> None:
        if self.server:
            self.server.kill()  # hung up on, it would clear the folder that is still in use
            self.server.wait()
        if self._control:
            self._control.close()
        self.server = self._control = None

    def _run(self, stdin: Any, stdout: Any, **extra: str) -> "subprocess.Popen[bytes]":
        inherited = {name: os.environ[name] for name in _INHERITED.split() if name in os.environ}
        return subprocess.Popen(
            [sys.executable, "-c", _BOOT, str(PACKAGE.parent)],
            stdin=stdin,
            stdout=stdout,
            cwd=self.policy.base,
            env={
                **inherited,
                **JUDGE_ENVIRONMENT,
                **_FIXED,
                **extra,
                "GRADER_POLICY": _text(self.policy),
            },
            start_new_session=True,  # Ctrl-C is for the judge, which then ends its workers
        )


def _text(record: object) -> str:
    return json.encode(record).decode()
