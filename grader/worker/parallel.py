"""A worker may start no process. So code that asks for several gets threads of its own process.

A pool runs one task at a time, which gives the result that the code has without a pool.
"""

import concurrent.futures
import errno
import multiprocessing
import multiprocessing.context
import multiprocessing.dummy
import multiprocessing.pool
import os
from typing import Any, NoReturn

CORES = 4  # the same on every machine, and enough for `cpu_count() - 2` to be above 0
_AS_FOR_THREADS = """Process Queue JoinableQueue Pipe Manager Value Array
    Lock RLock Semaphore BoundedSemaphore Condition Event Barrier"""


class _Pool(multiprocessing.pool.ThreadPool):
    def __init__(
        self,
        processes: int | None = None,
        initializer: Any = None,
        initargs: Any = (),
        maxtasksperchild: int | None = None,
    ) -> None:
        super().__init__(1, initializer, initargs)


class _Executor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: Any = None,
        initargs: Any = (),
        **_: Any,
    ) -> None:
        super().__init__(1, initializer=initializer, initargs=initargs)


def stay_in_one_process() -> None:
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # behind every `n_jobs` of scikit-learn
    stand_ins = {name: getattr(multiprocessing.dummy, name) for name in _AS_FOR_THREADS.split()}
    stand_ins["Pool"] = _Pool
    vars(multiprocessing).update(stand_ins)
    for context in multiprocessing.context.BaseContext.__subclasses__():
        for name, stand_in in stand_ins.items():
            setattr(context, name, staticmethod(stand_in))
    vars(concurrent.futures)["ProcessPoolExecutor"] = _Executor
    vars(os).update(cpu_count=lambda: CORES, system=_refuse_command)
    vars(os).update(process_cpu_count=os.cpu_count, sched_getaffinity=lambda _: set(range(CORES)))


def _refuse_command(command: str) -> NoReturn:
    """The real `os.system` would only return a number, and so hide that it was refused."""
    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
