"""The process that makes workers. It never sees a solution, a submission or a secret input.

As a fork server it imports and warms numpy and sympy once, and forks a worker on request.
Where there is no fork, it is started anew for each worker and becomes that worker.
"""

import contextlib
import gc
import os
import signal
import socket
import sys
from functools import cache
from pathlib import Path
from typing import NoReturn

from msgspec import json, msgpack

from grader.sandbox import scratch, system
from grader.sandbox.confine import Confinement
from grader.sandbox.opening import run_opening
from grader.sandbox.worker_process import become_worker
from grader.wire.protocol import Branch, End, Open, Policy, Start
from grader.wire.values import Codec, Handle
from grader.worker import environment, parallel
from grader.worker.opened import Opened


def main() -> None:
    # Not arguments: any user can read another process's command line.
    policy = json.decode(os.environ.pop("GRADER_POLICY"), type=Policy)
    job_json = os.environ.pop("GRADER_JOB", "")
    read_fd, write_fd = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)
    os.close(null)
    environment.fix_entropy()
    environment.adapt_libraries()
    # Imported notebooks need this, and a worker cannot read the grader's own checkout.
    environment.preload("grader.compare.nose")
    parallel.stay_in_one_process()
    if job_json:
        become_worker(Confinement(policy), json.decode(job_json, type=Start), read_fd, write_fd)
    os.close(write_fd)
    _warm_up()
    for name in policy.preload:
        environment.preload(name)
    confinement = Confinement(policy)
    gc.freeze()  # a collection in a worker would otherwise touch, and so copy, every page
    _serve_judge(socket.socket(fileno=read_fd), confinement)
    if policy.owns_base:
        scratch.remove(Path(policy.base))
    os._exit(0)


def _warm_up() -> None:
    """Pay once for the lazy imports and first calls that nearly every worker would repeat."""
    import numpy as np
    import sympy

    x, y = sympy.symbols("x y", positive=True)
    rng = np.random.default_rng(0)
    sample = [(1 - x) * y / (x + y) + 0.5 * x**2, np.unique(rng.random(3)).mean(), rng]
    codec = Codec(Handle, trusting=True)
    for _ in range(10):
        codec.unpack(codec.pack(sample))
        environment.reseed(0)


@cache
def _warm_up_algebra() -> None:
    """A tenth of a second, which is only worth paying before many submissions."""
    import sympy

    environment.preload("numpy.polynomial")
    x, y = sympy.symbols("x y", positive=True)
    sympy.solve(sympy.Eq(x * (1 - y), sympy.simplify(y / (1 + x) + 1)), y)
    gc.freeze()


def _serve_judge(
    control: socket.socket, confinement: Confinement, opened: Opened | None = None
) -> None:
    assert sys.platform != "win32"
    decoder = msgpack.Decoder(Start | End | Branch | Open)
    workers: set[int] = set()
    with contextlib.suppress(OSError):  # the judge has gone
        while (received := socket.recv_fds(control, 2**16, 2))[0]:
            request, fds = decoder.decode(received[0]), received[1]
            if isinstance(request, Branch):
                _warm_up_algebra()
            if isinstance(request, End):
                workers.remove(request.pid)
                os.kill(request.pid, signal.SIGKILL)
                answer = os.waitstatus_to_exitcode(os.waitpid(request.pid, 0)[1])
            elif (answer := os.fork()) == 0:
                control.close()
                if isinstance(request, Start):
                    become_worker(confinement, request, fds[0], fds[1], opened)
                if isinstance(request, Open):
                    _serve_opened(socket.socket(fileno=fds[0]), confinement, request)
                system.stay_on(request.core)
                system.use_huge_pages()
                _serve_judge(socket.socket(fileno=fds[0]), confinement)
                os._exit(0)
            elif isinstance(request, Start):
                workers.add(answer)
            for fd in fds:
                os.close(fd)
            control.send(msgpack.encode(answer))
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _serve_opened(control: socket.socket, confinement: Confinement, request: Open) -> NoReturn:
    """Without Landlock, the cells would run with more rights than they have in a worker."""
    try:
        system.die_with_parent()
        opened = run_opening(request) if confinement.files else None
        control.send(msgpack.encode(int(opened is not None)))
        if opened:
            gc.freeze()
            _serve_judge(control, confinement, opened)
    finally:
        os._exit(0)
