"""Judges side by side. `multiprocessing.Pool` hangs when a process is killed; this carries on."""

import contextlib
import gc
import multiprocessing
import signal
import socket
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from multiprocessing.connection import wait
from typing import Any, NamedTuple, TypeVar, cast

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.engine import ATTEMPTS, Judge
from grader.errors import GraderError
from grader.sandbox import system
from grader.sandbox.interruptions import MachineFault
from grader.sandbox.launcher import Launcher

Item = TypeVar("Item")
Output = TypeVar("Output")
Task = Callable[[Judge, Any], Any]


class Lost(NamedTuple):
    """In place of the answer for an item that no judge could finish."""

    cause: str


class Pool:
    """Judges that are started as they are needed, and stay until it is closed."""

    def __init__(self, judge: Judge, task: Task, places: Sequence[int | None] = (None,)) -> None:
        """`places` are the cores that they keep to, in turn."""
        self._judge, self._task, self._places = judge, task, cycle(places)
        self._processes: dict[Any, Any] = {}  # by the pipe to each
        self._busy: dict[Any, Any] = {}  # what each pipe's judge is at
        self._topics: dict[Any, object] = {}  # what each was last at, and so knows best

    def __len__(self) -> int:
        return len(self._busy)

    @property
    def next_topic(self) -> object:
        """That of the judge who will take the next item."""
        return self._topics.get(self._idle)

    @property
    def _idle(self) -> Any:
        return next((pipe for pipe in self._processes if pipe not in self._busy), None)

    def start(self, key: object, item: object, topic: object = None) -> None:
        pipe = self._idle or _start(self._judge, self._task, self._processes, next(self._places))
        self._busy[pipe], self._topics[pipe] = key, topic
        with contextlib.suppress(OSError):  # it died while idle, which the next wait shows
            pipe.send(item)

    def finished(
        self, timeout: float | None = None, also: Sequence[Any] = ()
    ) -> list[tuple[Any, Any]]:
        """Keys, each with an answer, `Lost` or an exception. Data in `also` ends the wait too."""
        done = []
        ready: list[Any] = wait([*self._busy, *also], timeout)
        for pipe in (pipe for pipe in ready if pipe in self._busy):
            try:
                answer = pipe.recv()
            except (EOFError, OSError):
                answer = Lost("a judge was killed")
            if isinstance(answer, Lost):
                _end(pipe, self._processes.pop(pipe))
                del self._topics[pipe]
            done.append((self._busy.pop(pipe), answer))
        return done

    def close(self, *, gently: bool = False) -> None:
        for pipe in list(self._processes):
            _end(pipe, self._processes.pop(pipe), gently=gently)


def in_parallel(
    judge: Judge,
    task: Callable[[Judge, Any], Output],
    items: Sequence[Item],
    jobs: int,
    load: Callable[[Item], object] = lambda item: item,
    topic: Callable[[Item], object] = lambda item: None,
) -> Iterator[tuple[Item, Output | Lost]]:
    """Answers as they come. A GraderError or an OSError in a task ends the whole run.

    The task gets what `load` makes of an item when its turn comes, so not all need be in memory.
    A judge keeps to one `topic` for as long as an item has that.
    """
    waiting = deque(range(len(items)))
    attempts: Counter[int] = Counter()
    # A judge and its workers take turns, which is cheaper on one core. With cores to spare, though,
    # another run may want the same ones, so then the system chooses.
    cores = system.cores()
    pool = Pool(judge, task, cores if min(jobs, len(items)) == len(cores) else [None])
    done: list[tuple[Item, Output | Lost]] = []
    try:
        while waiting or len(pool):
            while waiting and len(pool) < jobs:
                known = pool.next_topic
                alike = (index for index in waiting if known in (None, topic(items[index])))
                index = next(alike, waiting[0])
                waiting.remove(index)
                attempts[index] += 1
                pool.start(index, load(items[index]), topic(items[index]))
            yield from done  # only now, so that no judge waits while the caller works
            done.clear()
            for index, answer in pool.finished():
                if isinstance(answer, Exception):
                    raise answer
                if isinstance(answer, Lost) and attempts[index] < ATTEMPTS:
                    waiting.appendleft(index)
                else:
                    done.append((items[index], answer))
        yield from done
        pool.close(gently=True)
    finally:
        pool.close()


def _start(judge: Judge, task: Task, processes: dict[Any, Any], core: int | None) -> Any:
    gc.freeze()  # so that a forked judge's collections neither walk nor copy all that is imported
    launcher = cast("Launcher", judge.launcher)  # a class is always judged in processes
    forks = launcher.forks
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    ours, theirs = context.Pipe()
    branch = launcher.processes.branch(core)
    if forks:
        process = context.Process(target=_forked, args=(judge, branch, core, task, theirs))
    else:
        closed = launcher.policy.closed
        process = context.Process(
            target=_spawned, args=(judge.course, judge.exercises, closed, task, theirs)
        )
    process.start()
    for end in filter(None, (theirs, branch)):
        end.close()
    processes[ours] = process
    return ours


def _end(pipe: Any, process: Any, *, gently: bool = False) -> None:
    if gently and process.is_alive():
        pipe.send(None)
        process.join(10)
    process.kill()
    process.join()
    process.close()
    pipe.close()


def _forked(
    judge: Judge, branch: socket.socket | None, core: int | None, task: Task, pipe: Any
) -> None:
    cast("Launcher", judge.launcher).adopt(branch)
    system.stay_on(core)
    serve(judge, task, pipe)


def _spawned(
    course: Course, exercises: Sequence[Exercise], closed: Any, task: Task, pipe: Any
) -> None:
    with Launcher(closed) as launcher:
        serve(Judge(course, exercises, launcher), task, pipe)


def serve(judge: Judge, task: Task, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends this
    system.die_with_parent()
    while (item := pipe.recv()) is not None:
        try:
            answer = task(judge, item)
        except (GraderError, OSError) as error:
            answer = error
        except (Exception, MachineFault) as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            answer = Lost(f"{type(error).__name__} in {last.name}")
        pipe.send(answer)
