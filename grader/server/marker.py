"""The process that holds the course and its judges. It has no threads, so it may fork.

It is started anew whenever the course is edited, since Python cannot forget a module.
"""

import contextlib
import multiprocessing
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from grader.authoring import release, site
from grader.batch import fingerprint, marking
from grader.batch.marking import Job
from grader.batch.policy import next_policy
from grader.batch.pool import Lost, Pool
from grader.batch.recording import record_course
from grader.batch.trace_folder import TraceFolder
from grader.course.course import Course
from grader.engine import ATTEMPTS, Judge
from grader.engine.variants import Drawn
from grader.errors import GraderError
from grader.gradebook import database
from grader.gradebook.folder import DATABASE
from grader.gradebook.records import Person, Policy
from grader.sandbox import system
from grader.server import stops

SLOW = 2  # seconds, after which a job no longer keeps the next one waiting
SPARE = 3  # the most judges for slow jobs, for each of the others


class Setup(NamedTuple):
    results: Path
    course: Path
    judging: Callable[[], contextlib.AbstractContextManager[Judge]]  # it proves confinement
    jobs: int
    cluster: str | None
    warn: Callable[[str], None]


class Catalogue(NamedTuple):
    """The course as this process has it."""

    course: Course  # a snapshot, which lasts as long as the process
    pools: dict[str, list[Drawn]]
    fingerprints: dict[str, str]
    trouble: str  # why the overrides stand as they were


class SiteOrder(NamedTuple):
    exercises: tuple[str, ...]
    variants: dict[str, int]
    assets: site.Assets
    out: Path


class Judged(NamedTuple):
    person: Person
    verdicts: marking.Verdicts


class Built(NamedTuple):
    out: Path
    trouble: str


class Room(NamedTuple):
    """How many jobs it should be given at once."""

    jobs: int


class Marker:
    """The server's end of it."""

    def __init__(self, setup: Setup) -> None:
        """Returns once the course is in the gradebook."""
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(setup, theirs))
        self._process.start()
        theirs.close()
        self._sending = threading.Lock()
        try:
            first = next(self.news(), GraderError("The course's checks crash Python."))
            if isinstance(first, GraderError):
                raise first
        except BaseException:
            self.stop()
            raise
        self.catalogue: Catalogue = first

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def send(self, order: Job | SiteOrder | None) -> None:
        with self._sending, contextlib.suppress(OSError):  # its death shows in `is_alive`
            self._pipe.send(order)

    def news(self) -> Iterator[Any]:
        with contextlib.suppress(EOFError, OSError):
            while True:
                yield self._pipe.recv()

    def stop(self) -> None:
        self.send(None)
        self._process.join(10)
        self._process.kill()
        self._process.join()


def _run(setup: Setup, pipe: Any) -> None:
    """Until it is sent None, or the server dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server hears Ctrl-C, and stops this
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            with setup.judging() as judge, contextlib.ExitStack() as stack:
                if setup.cluster:
                    from grader.batch.cluster.caller import connected

                    cluster = stack.enter_context(connected(setup.cluster, setup.warn))
                pipe.send(_recorded(judge, setup))
                if setup.cluster:
                    _on_cluster(judge, cluster, pipe)
                else:
                    _on_cores(judge, setup.jobs, pipe)
        except (GraderError, OSError) as error:
            pipe.send(GraderError(str(error)))


def _recorded(judge: Judge, setup: Setup) -> Catalogue:
    fingerprints = fingerprint.of_marking(judge.course, judge.exercises)
    judge.trace_cache = TraceFolder(setup.results, fingerprints)
    with database.reopened(setup.results / DATABASE) as gradebook:
        last = gradebook.state(Policy)
    stops.require_assignments(judge.course, last)
    stops.require_zone(judge.course)
    stops.require_data_apart(judge.course)
    # This runs what is slow, which the judge remembers, before hand-ins have to wait.
    next_policy(last, judge, (), fingerprints)

    def record(*, with_overrides: bool) -> None:
        with database.reopened(setup.results / DATABASE) as gradebook:
            gradebook.lock()
            root, course = setup.results, setup.course
            record_course(judge, gradebook, root, course, with_overrides=with_overrides)
            gradebook.commit()

    trouble = ""
    try:
        record(with_overrides=True)
    except GraderError as error:  # a mistyped row must not keep students from handing in
        record(with_overrides=False)
        trouble = str(error)
    return Catalogue(judge.course, judge.pools, fingerprints, trouble)


class _Turn(NamedTuple):
    order: Job | SiteOrder
    tries: int = 0
    began: float = 0


def _on_cores(judge: Judge, jobs: int, pipe: Any) -> None:
    cores = system.cores()
    pool = Pool(judge, _carry_out, cores if jobs == len(cores) else [None])
    waiting: deque[_Turn] = deque()
    running: dict[object, _Turn] = {}
    room = 0
    with contextlib.closing(pool):
        while True:
            slow = sum(one.began < time.monotonic() - SLOW for one in running.values())
            most = jobs + min(slow, SPARE * jobs)
            while waiting and len(running) < most:
                turn, key = waiting.popleft(), object()
                running[key] = _Turn(turn.order, turn.tries + 1, time.monotonic())
                pool.start(key, turn.order)
            if room != most + jobs:  # so that no judge waits for the server
                pipe.send(Room(room := most + jobs))
            for key, answer in pool.finished(SLOW / 4 if running else None, also=[pipe]):
                turn = running.pop(key)
                if not isinstance(answer, Lost | Exception):
                    pipe.send(answer)
                elif turn.tries < ATTEMPTS and not isinstance(answer, GraderError):
                    waiting.appendleft(turn)
                else:
                    pipe.send(_given_up(judge, turn.order, answer))
            waiting.extend(map(_Turn, _orders(pipe)))


def _on_cluster(judge: Judge, cluster: Any, pipe: Any) -> None:
    jobs: dict[int, Job] = {}
    waiting: deque[Person] = deque()
    room = 0
    for found in cluster.keep_marking(judge, waiting, lambda person: jobs[person.number]):
        if found:
            person, answer = found
            job, is_lost = jobs.pop(person.number), isinstance(answer, Lost)
            pipe.send(_given_up(judge, job, answer) if is_lost else Judged(person, answer))
        else:
            pipe.poll(0.02)
        if room != (most := 2 * sum(cluster.machines.proved.values())):
            pipe.send(Room(room := most))
        for order in _orders(pipe):
            if isinstance(order, Job):
                jobs[order.history.person.number] = order
                waiting.append(order.history.person)
                continue
            try:
                pipe.send(_carry_out(judge, order))
            except GraderError as error:
                pipe.send(_given_up(judge, order, error))


def _orders(pipe: Any) -> Iterator[Job | SiteOrder]:
    while pipe.poll():
        if (order := pipe.recv()) is None:
            raise EOFError
        yield order


def _carry_out(judge: Judge, order: Job | SiteOrder) -> Judged | Built:
    if isinstance(order, Job):
        known = dict(order.history.verdicts)
        verdicts = marking.mark(judge, order)
        new = {key: one for key, one in verdicts.items() if one is not known.get(key)}
        return Judged(order.history.person, new)
    judge = judge.only(order.exercises).as_dealt(order.variants)
    release.require_sound(judge)
    handout, _ = release.files_of(judge, "handout", order.out.with_suffix(".none"))
    files = site.site_pages(judge.course, judge.exercises, handout, order.assets, is_served=True)
    order.out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (order.out / name).write_bytes(content)
    return Built(order.out, "")


def _given_up(judge: Judge, order: Job | SiteOrder, failure: Lost | Exception) -> Judged | Built:
    if isinstance(order, SiteOrder):
        return Built(order.out, failure.cause if isinstance(failure, Lost) else str(failure))
    cause = failure.cause if isinstance(failure, Lost) else type(failure).__name__
    return Judged(order.history.person, marking.give_up(judge, order, cause))
