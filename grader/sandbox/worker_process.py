"""The first steps of a worker process: confine it, then hand it over to student code."""

import os
import tempfile
from pathlib import Path
from typing import NoReturn

from grader.sandbox.confine import Confinement
from grader.wire import protocol
from grader.wire.protocol import Start
from grader.worker.opened import Opened
from grader.worker.requests import OverPipes


def become_worker(
    confinement: Confinement, job: Start, read_fd: int, write_fd: int, opened: Opened | None = None
) -> NoReturn:
    """Never returns to the code that made the process."""
    code = 1
    try:
        move_into(job)
        reader, writer = os.fdopen(read_fd, "rb"), os.fdopen(write_fd, "wb")
        worker = OverPipes(Path(job.stage), job.scratch, reader, writer, opened)
        # The opening cells may have kept a path into the folders where they ran.
        inherited = (str(opened.stage), opened.scratch) if opened else ()
        protections = confinement.apply(job, inherited)
        os.dup2(1, 2)  # from here on, errors are the student's and must not reach a log
        worker.tell(protocol.Ready(protections))
        worker.serve()
    except MemoryError:
        code = protocol.OUT_OF_MEMORY
    except (EOFError, BrokenPipeError):
        code = 0
    except Exception:
        import traceback

        traceback.print_exc()
    finally:
        os._exit(code)


def move_into(job: Start) -> None:
    home = str(Path(job.scratch, protocol.WORK))
    os.chdir(home)
    for name in ("HOME", "TMPDIR", "MPLCONFIGDIR"):
        os.environ[name] = home
    tempfile.tempdir = home
