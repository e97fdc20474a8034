"""Judges side by side. `multiprocessing.Pool` hangs when a process is killed; this carries on."""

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


def in_parallel(
    judge: Judge,
    task: Callable[[Judge, Any], Output],
    items: Sequence[Item],
    jobs: int,
    load: Callable[[Item], object] = lambda item: item,
) -> Iterator[tuple[Item, Output | Lost]]:
    """Answers as they come. A GraderError or an OSError in a task ends the whole run.

    The task gets what `load` makes of an item when its turn comes, so not all need be in memory.
    """
    waiting = deque(range(len(items)))
    attempts: Counter[int] = Counter()
    processes: dict[Any, Any] = {}  # by the pipe to each
    busy: dict[Any, int] = {}
    # A judge and its workers take turns, which is cheaper on one core. With cores to spare, though,
    # another run may want the same ones, so then the system chooses.
    cores = system.cores()
    places = cycle(cores if min(jobs, len(items)) == len(cores) else [None])
    done: list[tuple[Item, Output | Lost]] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                idle = next((pipe for pipe in processes if pipe not in busy), None)
                pipe = idle or _start(judge, task, processes, next(places))
                busy[pipe] = index = waiting.popleft()
                attempts[index] += 1
                loaded = load(items[index])
                try:
                    pipe.send(loaded)
                except OSError:  # it died while idle, which the next wait shows
                    continue
            yield from done  # only now, so that no judge waits while the caller works
            done.clear()
            ready: list[Any] = wait(list(busy))
            for pipe in ready:
                index = busy.pop(pipe)
                try:
                    answer = pipe.recv()
                except (EOFError, OSError):
                    answer = Lost("a judge was killed")
                if isinstance(answer, Exception):
                    raise answer
                if isinstance(answer, Lost):
                    _end(pipe, processes.pop(pipe))
                if isinstance(answer, Lost) and attempts[index] < ATTEMPTS:
                    waiting.appendleft(index)
                else:
                    done.append((items[index], answer))
        yield from done
        for pipe in list(processes):
            _end(pipe, processes.pop(pipe), gently=True)
    finally:
        for pipe, process in processes.items():
            _end(pipe, process)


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
