"""The gradebook as the server's threads share it, and what it lets students see for now."""

import contextlib
import threading
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from grader.course.settings import SHOWS, Show
from grader.gradebook import database
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import deadline_for, on_course_clock
from grader.gradebook.folder import DATABASE
from grader.gradebook.records import EVERYONE, Extension, History, Policy


class Disclosure(NamedTuple):
    """How much of an exercise's verdicts may be told."""

    show: Show = "all"
    is_final: bool = False  # nobody can hand it in again


class Books:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._turn = threading.RLock()  # SQLite would make a second writer sleep and try again
        self._position: dict[str, int] = {}
        self._extended = {EVERYONE.number: History(EVERYONE)}  # those who ever had an extension
        self._ends: dict[str, datetime] = {}  # by assignment: the last of anyone's
        self._ends_are_for: object = None

    @contextlib.contextmanager
    def open(self, *, to_change: bool = False) -> Iterator[Gradebook]:
        with self._turn, database.reopened(self.root / DATABASE) as gradebook:
            if to_change:
                gradebook.lock()
            yield gradebook
            gradebook.commit()

    def disclosures(self, gradebook: Gradebook, policy: Policy) -> dict[str, Disclosure]:
        """By exercise. Hidden results wait for the last extension, since classmates talk."""
        self._catch_up(gradebook, policy)
        now = datetime.now(timezone.utc)
        found: dict[str, Disclosure] = {}
        over = {assignment for assignment, end in self._ends.items() if end < now}
        sat = {name for assignment in over for name in policy.groups.get(assignment, ())}
        for assignment, rules in policy.rules.items():
            is_over = assignment in over
            is_waiting = rules.opens and now < on_course_clock(rules.opens, policy)
            for name in policy.groups.get(assignment, ()):
                other = found.get(name, Disclosure(is_final=True))  # as of an exam and its resit
                own: Show = "all" if is_over else rules.show
                if own == "public" and is_waiting and name in sat:
                    own = "marks"  # students must learn whether to resit
                show = min(other.show, own, key=SHOWS.index)
                found[name] = Disclosure(show, other.is_final and is_over and bool(rules.closes))
        unset = Disclosure("public" if policy.rules else "all")  # it may be put back
        return {name: found.get(name, unset) for name in policy.exercises}

    def _catch_up(self, gradebook: Gradebook, policy: Policy) -> None:
        changed, self._position = gradebook.changed_since(self._position, ["decisions"])
        for person in filter(None, map(gradebook.person, changed)):
            decisions = gradebook.decisions(person)
            if any(isinstance(one.ruling, Extension) for one in decisions):
                self._extended[person.number] = History(person, decisions=decisions)
                self._ends_are_for = None
        basis = (policy.rules, policy.groups, policy.timezone, policy.for_everyone)
        if self._ends_are_for != basis:
            ends = {name: self._last_end(policy, name) for name in policy.rules}
            self._ends = {name: end for name, end in ends.items() if end}
            self._ends_are_for = basis

    def _last_end(self, policy: Policy, assignment: str) -> datetime | None:
        ends = [
            deadline_for(history, policy, name, assignment).end
            for history in self._extended.values()
            for name in policy.groups.get(assignment, ())
            if name in policy.exercises
        ]
        return max(filter(None, ends), default=None)
