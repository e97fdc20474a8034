"""Getting worker processes: from a fork server, or newly spawned where there is no fork."""

import contextlib
import copy
import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from msgspec import json, msgpack, structs

from grader.resources import PACKAGE
from grader.sandbox import scratch
from grader.submissions.submission import Submission
from grader.wire.protocol import CHECKS, WORK, Branch, End, Message, Policy, Start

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


class Launcher:
    """Starts its server at once, so that it warms up while the judge is still importing.

    A dead server raises OSError once, and is replaced on the next request.
    """

    def __init__(self, closed: Iterable[Path | str] = (), preload: Iterable[str] = ()) -> None:
        base = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        base.chmod(0o711)  # a worker under another user id may pass through, but not look around
        disabled = tuple(os.environ.get("GRADER_DISABLE", "").replace(",", " ").split())
        self.policy = Policy(
            str(base), tuple(os.path.realpath(path) for path in closed), disabled, tuple(preload)
        )
        self.deadline = math.inf  # by time.monotonic; no worker runs past it
        self._shared: dict[Path, Path] = {}
        self._others: dict[tuple[str, ...], Launcher] = {}
        self.forks = hasattr(os, "fork") and "fork" not in disabled
        self._server: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None
        if self.forks:
            self._connect()

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        for launcher in (self, *self._others.values()):
            launcher._disconnect()
        scratch.remove(Path(self.policy.base))

    def preloading(self, modules: Sequence[str]) -> "Launcher":
        """One with a server of its own, so that these modules slow no other exercise's forks."""
        if not modules:
            return self
        preload = (*self.policy.preload, *modules)
        if preload not in self._others:
            other = self._others[preload] = copy.copy(self)
            other.policy = structs.replace(self.policy, preload=preload, owns_base=False)
            other._server = other._control = None
        self._others[preload].deadline = self.deadline
        return self._others[preload]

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

    def adopt(self, control: socket.socket | None) -> None:
        """In a forked judge: use the branch, and leave the parent's server to the parent."""
        for launcher in (self, *self._others.values()):
            if launcher._control:
                launcher._control.close()
        self._server, self._control, self._others = None, control, {}
        self.policy = structs.replace(self.policy, owns_base=False)

    @contextlib.contextmanager
    def staged(self, submission: Submission) -> Iterator[Path]:
        """The submission's files on disk, in a folder that only its own workers may read."""
        stage = self.new_folder()
        try:
            for name, file in submission.files.items():
                path = stage / name
                scratch.make_folder(stage, Path(name).parent)
                path.write_bytes(file.content)
                path.chmod(0o644)
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def shared(self, folder: Path, files: Sequence[str]) -> Path:
        """A copy of a course's files that workers may read. It is made once for the whole run."""
        if folder not in self._shared:
            made = self.new_folder()
            for name in files:
                scratch.make_folder(made, Path(name).parent)
                shutil.copyfile(folder / name, made / name)
                (made / name).chmod(0o444)
            self._shared[folder] = made
        return self._shared[folder]

    def new_scratch(self, contents: scratch.Contents) -> Path:
        folder = self.new_folder()
        for name in (WORK, CHECKS):
            scratch.make_folder(folder, Path(name))
        scratch.fill(folder / WORK, contents)
        return folder

    def new_folder(self) -> Path:
        folder = Path(self.policy.base, os.urandom(12).hex())
        folder.mkdir()
        folder.chmod(0o755)
        return folder

    def _ask(self, request: Message, *fds: int) -> int:
        assert sys.platform != "win32"
        control = self._control or self._connect()
        try:
            control.settimeout(SERVER_PATIENCE)
            socket.send_fds(control, [msgpack.encode(request)], fds)
            if not (answer := control.recv(64)):
                raise OSError("the fork server has gone")
        except BaseException:  # after an interruption, its next answer would be to this request
            self._disconnect()
            raise
        return msgpack.decode(answer, type=int)

    def _connect(self) -> socket.socket:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._server = self._run(theirs.fileno(), subprocess.DEVNULL)
        return self._control

    def _disconnect(self) -> None:
        if self._server:
            self._server.kill()  # hung up on, it would clear the folder that is still in use
            self._server.wait()
        if self._control:
            self._control.close()
        self._server = self._control = None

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
