"""A worker may start no process. So a pool of processes runs its tasks here, one at a time.

That gives the result which the code has without a pool. Code may count on its tasks being apart,
so a failure after the use of a pool goes to review. The sandbox refuses any other process.
"""

import concurrent.futures
import errno
import multiprocessing
import multiprocessing.context
import multiprocessing.pool
import os
import sys
import threading
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, NoReturn

from grader.worker import refusals

CORES = 4  # the same on every machine, and enough for `cpu_count() - 2` to be above 0


class _Pool(multiprocessing.pool.ThreadPool):
    def __init__(
        self,
        processes: int | None = None,
        initializer: Any = None,
        initargs: Any = (),
        maxtasksperchild: int | None = None,
    ) -> None:
        refusals.note_stand_in()
        super().__init__(1 if processes is None else min(processes, 1), initializer, initargs)


class _Executor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: Any = None,
        initargs: Any = (),
        **_: Any,
    ) -> None:
        refusals.note_stand_in()
        super().__init__(1, initializer=initializer, initargs=initargs)


class _JoblibFinder:
    """Adapts joblib as it is imported, so that nobody else has to wait for it."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name) if name == "joblib" else None
        if spec:
            run = spec.loader.exec_module

            def run_and_adapt(module: Any) -> None:
                run(module)
                _adapt_joblib(module)

            spec.loader.exec_module = run_and_adapt
        return spec  # type: ignore[no-any-return]


def stay_in_one_process() -> None:
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # behind every `n_jobs` of scikit-learn
    sys.meta_path.insert(0, _JoblibFinder())
    vars(multiprocessing)["Pool"] = _Pool
    # Even a pool of threads asks for locks between processes, which live in shared memory.
    stand_ins: dict[str, Any] = {"Pool": _Pool, "Lock": threading.Lock, "RLock": threading.RLock}
    for name, stand_in in stand_ins.items():
        setattr(multiprocessing.context.BaseContext, name, staticmethod(stand_in))
    if sys.platform == "linux":  # a process is then refused plainly, also on Python 3.14
        multiprocessing.set_start_method("fork", force=True)
        vars(multiprocessing)["set_start_method"] = lambda *args, **options: None
    vars(concurrent.futures)["ProcessPoolExecutor"] = _Executor
    vars(os).update(cpu_count=lambda: CORES, system=_refuse_command)
    vars(os).update(process_cpu_count=os.cpu_count, sched_getaffinity=lambda _: set(range(CORES)))


def _adapt_joblib(joblib: Any) -> None:
    class Parallel(joblib.Parallel):  # type: ignore[misc]
        def __call__(self, tasks: Any) -> Any:
            if type(self) is Parallel:  # scikit-learn has its own, whose tasks need no process
                refusals.note_stand_in()
            return super().__call__(tasks)

    vars(joblib).update(Parallel=Parallel, cpu_count=lambda *args, **options: CORES)


def _refuse_command(command: str) -> NoReturn:
    """The real `os.system` would only return a number, and so hide that it was refused."""
    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
