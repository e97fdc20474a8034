"""Whose work is judged next. It is only an order: what lacks a verdict is found in the gradebook.

A student has one job at a time, and then goes to the back, so nobody can crowd the others out.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterable

from grader.batch import dealing
from grader.batch.marking import Job, Jobs
from grader.errors import GraderError
from grader.gradebook import attempts
from grader.gradebook.database import Gradebook
from grader.gradebook.records import EVERYONE, History
from grader.server.books import Books
from grader.server.marker import Catalogue, Judged, Marker

log = logging.getLogger(__name__)

PAUSE = 5  # seconds, after the gradebook could not be used


class Queue:
    def __init__(self, books: Books, on_verdicts: Callable[[], None]) -> None:
        self._books, self._on_verdicts = books, on_verdicts
        self._news = threading.Condition()
        self._marker: Marker | None = None
        self._room = 0
        # By person, in turn: the attempts whose feedback they wait for.
        self._asked: dict[int, set[int]] = {}
        self._running: dict[int, set[int]] = {}
        self._unasked: dict[int, None] = {}  # those whose marks may be out of date
        self._watched: set[int] = set()
        self._position: dict[str, int] = {}
        threading.Thread(target=self._send_jobs, daemon=True).start()

    def __len__(self) -> int:
        with self._news:
            return len({*self._asked, *self._running, *self._unasked})

    def use(self, marker: Marker) -> None:
        """All that the last one had in hand is begun again, and everyone's marks are looked at."""
        with self._books.open() as gradebook:
            _, self._position = gradebook.changed_since(self._position, ["decisions"])
            everyone = [person.number for person in gradebook.people()]
        with self._news:
            for person, wanted in self._running.items():
                self._asked.setdefault(person, set()).update(wanted)
            self._marker, self._room, self._running = marker, 0, {}
            self._look_at(everyone)

    def make_room(self, marker: Marker, room: int) -> None:
        with self._news:
            if marker is self._marker:
                self._room = room
                self._news.notify_all()

    def follow_decisions(self) -> None:
        """A withdrawn extension, say, can make an attempt count that was never judged."""
        with self._books.open() as gradebook:
            changed, self._position = gradebook.changed_since(self._position, ["decisions"])
            if EVERYONE.number in changed:
                changed = {person.number for person in gradebook.people()}
        self._look_at(changed)

    def ask(self, person: int, attempt: int) -> None:
        with self._news:
            if attempt not in self._running.get(person, ()):
                self._asked.setdefault(person, set()).add(attempt)
                self._news.notify_all()

    def place(self, person: int, attempt: int) -> int | None:
        """How many students are ahead. None if it does not wait."""
        with self._news:
            if attempt in self._running.get(person, ()):
                return 0
            if attempt not in self._asked.get(person, ()):
                return None
            return list(self._asked).index(person) + len(self._running)

    def wait_for(self, person: int, attempt: int, seconds: float) -> None:
        """Only for one that is in hand, and only once at a time, since a wait takes up a thread."""
        with self._news:
            if self.place(person, attempt) == 0 and person not in self._watched:
                self._watched.add(person)
                self._news.wait_for(lambda: self.place(person, attempt) is None, seconds)
                self._watched.remove(person)

    def keep(self, marker: Marker, judged: Judged) -> None:
        person = judged.person.number
        try:
            with self._books.open(to_change=True) as gradebook:
                if marker is self._marker:
                    gradebook.keep_verdicts(judged.person, judged.verdicts)
            self._on_verdicts()
        except GraderError as error:
            self._put_off(person, error)
        self._finish(marker, person)

    def _look_at(self, people: Iterable[int]) -> None:
        with self._news:
            self._unasked |= dict.fromkeys(people)
            self._news.notify_all()

    def _finish(self, marker: Marker, person: int) -> None:
        with self._news:
            if marker is self._marker:
                self._running.pop(person, None)
                self._news.notify_all()

    def _put_off(self, person: int, error: Exception) -> None:
        log.error("Marking has to wait. %s", error)
        time.sleep(PAUSE)
        self._look_at([person])

    def _send_jobs(self) -> None:
        while True:
            with self._news:
                person = self._news.wait_for(self._next)
                marker = self._marker
                assert person and marker
                wanted = self._running[person] = self._take(person)
            try:
                with self._books.open() as gradebook:
                    job = _job(gradebook, marker.catalogue, person, wanted)
            except Exception as error:  # the others must still be marked
                self._put_off(person, error)
                job = None
            if job and (job.unread or job.unjudged):
                marker.send(job)
            else:
                self._finish(marker, person)

    def _next(self) -> int | None:
        """Regrading fills only half the room, so that a hand-in finds little ahead of it."""
        for waiting, room in ((self._asked, self._room), (self._unasked, self._room // 2)):
            free = (person for person in waiting if person not in self._running)
            if len(self._running) < room and (person := next(free, None)):
                return person
        return None

    def _take(self, person: int) -> set[int]:
        """Their latest attempt, if they wait for any. The others go to the back."""
        wanted = sorted(self._asked.pop(person, ()))
        if not wanted:
            self._unasked.pop(person, None)
        if wanted[:-1]:
            self._asked[person] = set(wanted[:-1])
        return set(wanted[-1:])


def _job(gradebook: Gradebook, catalogue: Catalogue, number: int, wanted: set[int]) -> Job | None:
    person = gradebook.person(number)
    if person is None:
        return None
    policy = gradebook.policy()
    names = catalogue.fingerprints.keys() & policy.exercises.keys()
    fingerprints = {name: catalogue.fingerprints[name] for name in names}
    mixed = set()
    if _is_in_a_team(gradebook.history_without_verdicts(person), catalogue.pools):
        everyone = list(map(gradebook.history_without_verdicts, gradebook.people()))
        mixed = dealing.mixed_teams(everyone, list(catalogue.pools))
    jobs = Jobs(gradebook, fingerprints, False, policy, mixed, retries_reviews=not wanted)
    return jobs.with_files(person, wanted)


def _is_in_a_team(history: History, exercises: Iterable[str]) -> bool:
    return any(attempts.team(history, name) for name in exercises)
