"""The calling machine's side: it admits machines, hands out submissions and collects verdicts."""

import contextlib
import logging
import pickle
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import distributed
from msgspec import msgpack

from grader.batch.cluster import addresses, machine
from grader.batch.cluster.briefing import Briefing
from grader.batch.marking import Job, Verdicts
from grader.batch.pool import Lost
from grader.engine import Judge
from grader.errors import GraderError
from grader.gradebook.records import Person

TASKS_PER_THREAD = 3  # so that no machine waits for the caller, and few submissions are in memory
TICK = 0.5  # seconds between looks at which machines there are
PATIENCE = 60  # seconds without any machine
_RESUME = "The marks so far are kept. Run the same command again to go on."

Found = tuple[Person, Verdicts | Lost]


class Admission(NamedTuple):
    """Two Dask futures: for a machine's judges, and for what is wrong with it."""

    judges: Any
    fault: Any


class Machines:
    """Which machines may take work. One that joins during the run is put to the proof too."""

    def __init__(self, client: Any, judge: Judge, warn: Callable[[str], None]) -> None:
        self.run = uuid.uuid4().hex
        self.proved: dict[str, int] = {}  # the threads of each, by its address
        self._client, self._warn = client, warn
        self._briefing = msgpack.encode(Briefing.of(judge))
        self._admissions: dict[str, Admission] = {}
        self._unfit: set[str] = set()
        self._last_seen = time.monotonic()

    def look(self) -> None:
        threads = self._client.nthreads()
        for address in self._admissions.keys() - threads.keys():
            self.drop(address)
        for address in threads.keys() - self._unfit - self._admissions.keys():
            self._admit(address)
        for address, admission in list(self._admissions.items()):
            if address not in self.proved and admission.fault.done():
                self.proved[address] = threads[address]
                if fault := _fault_of(admission):
                    self.drop(address, fault)
        if self._admissions:
            self._last_seen = time.monotonic()
        elif threads and threads.keys() <= self._unfit:
            raise GraderError(f"No machine of the cluster can grade. {_RESUME}")
        elif time.monotonic() - self._last_seen > PATIENCE:
            raise GraderError(
                f"The cluster has no machine. Start one with `dask worker`. {_RESUME}"
            )

    def drop(self, address: str, fault: str = "") -> None:
        """Without a fault, it is admitted anew if it is still there."""
        self.proved.pop(address, None)
        self._admissions.pop(address, None)
        if fault and address not in self._unfit:
            self._unfit.add(address)
            self._warn(f"The machine {address} takes no work. {fault}")

    def _admit(self, address: str) -> None:
        if not addresses.is_private(address):
            self.drop(address, f"Its connection is not encrypted. {addresses.TLS_REMEDY}")
            return
        there = {"workers": [address], "pure": False}
        judges = self._client.submit(machine.Machine, self.run, self._briefing, **there)
        fault = self._client.submit(machine.Machine.prove, judges, **there)
        self._admissions[address] = Admission(judges, fault)


def _fault_of(admission: Admission) -> str:
    if admission.fault.status == "error":
        return f"Is the same statgrade installed there? ({admission.fault.exception()!r})"
    try:
        return str(admission.fault.result(timeout=PATIENCE))
    except distributed.TimeoutError:
        return "It has stopped answering."


class Task(NamedTuple):
    person: Person
    machines: frozenset[str]  # those on which Dask may run it


class Cluster:
    def __init__(self, client: Any, address: str, warn: Callable[[str], None]) -> None:
        self._client, self._address, self._warn = client, address, warn
        self.machines: Machines | None = None  # of the latest run

    def mark(
        self, judge: Judge, people: Sequence[Person], load: Callable[[Person], Job]
    ) -> Iterator[tuple[Person, Verdicts | Lost]]:
        """Verdicts as they come."""
        if people:
            yield from filter(None, self._guarded(judge, deque(people), load, TICK))

    def keep_marking(
        self, judge: Judge, waiting: deque[Person], load: Callable[[Person], Job]
    ) -> Iterator[Found | None]:
        """For a queue that others add to. It never ends, and yields None when it has no news."""
        return self._guarded(judge, waiting, load, 0)

    def _guarded(
        self, judge: Judge, waiting: deque[Person], load: Callable[[Person], Job], patience: float
    ) -> Iterator[Found | None]:
        machines = self.machines = Machines(self._client, judge, self._warn)
        try:
            yield from self._mark(machines, waiting, load, patience)
        except (CancelledError, OSError, RuntimeError) as error:
            cause = "was lost" if self._client.status != "running" else f"failed ({error!r})"
            raise GraderError(f"The scheduler at {self._address} {cause}. {_RESUME}") from None

    def _mark(
        self,
        machines: Machines,
        waiting: deque[Person],
        load: Callable[[Person], Job],
        patience: float,
    ) -> Iterator[Found | None]:
        running: dict[Any, Task] = {}  # by Dask's future
        finished: SimpleQueue[Any] = SimpleQueue()
        next_look = 0.0
        while waiting or running or not patience:
            if time.monotonic() > next_look:
                machines.look()
                next_look = time.monotonic() + TICK
                for future, task in list(running.items()):
                    if task.machines.isdisjoint(machines.proved):  # Dask would wait for ever
                        waiting.appendleft(running.pop(future).person)
                        future.cancel()
            while waiting and len(running) < TASKS_PER_THREAD * sum(machines.proved.values()):
                task = Task(waiting.popleft(), frozenset(machines.proved))
                job = pickle.dumps(load(task.person))  # so that the scheduler need not open it
                future = self._client.submit(
                    machine.mark, machines.run, job, workers=list(task.machines), pure=False
                )
                running[future] = task
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=patience)
            except Empty:
                yield None
                continue
            if future not in running:
                continue
            person, answer = running.pop(future).person, _answer_of(future)
            if isinstance(answer, machine.Declined):
                machines.drop(*answer)
            if answer is None or isinstance(answer, machine.Declined):
                waiting.appendleft(person)
            else:
                yield person, answer


def _answer_of(future: Any) -> Verdicts | Lost | machine.Declined | None:
    """None if its machine was lost just before the answer could be fetched."""
    try:
        answer: Verdicts | Lost | machine.Declined = future.result(timeout=PATIENCE)
    except distributed.KilledWorker:
        return Lost("every machine that took it was lost")
    except distributed.TimeoutError:
        return None
    return answer


@contextlib.contextmanager
def connected(address: str, warn: Callable[[str], None]) -> Iterator[Cluster]:
    addresses.require_private(address)
    for name in ("distributed", "distributed.client"):  # their faults reach us as exceptions too
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")  # a course's data may well be large
    try:
        client = distributed.Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except TypeError:  # this is how Dask says that it has no certificate
        raise GraderError(
            "Dask's TLS settings name no certificate. Under distributed.comm.tls, "
            "set ca-file, client.cert and client.key."
        ) from None
    except OSError as error:
        raise GraderError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check that it is running, "
            "and Dask's TLS settings."
        ) from None
    with client:
        yield Cluster(client, address, warn)
