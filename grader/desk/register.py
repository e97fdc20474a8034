"""What is left to mark, kept in memory and brought up to date from the gradebook's newer rows."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from grader.desk.entries import Entry, Key, Review, WrittenAnswer, entry_of
from grader.desk.questions import Group, Question
from grader.digest import digest
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import is_dropped
from grader.gradebook.records import Decision, Policy


class SharedReview(NamedTuple):
    """The students whom one cause holds in review."""

    review: Review
    entries: list[Entry]


class Register:
    def __init__(self) -> None:
        self.policy = Policy()
        self.entries: dict[int, Entry] = {}
        self._position: dict[str, int] = {}
        self._version = ""  # of all in the policy that an entry depends on

    def catch_up(self, gradebook: Gradebook) -> None:
        policy = self.policy = gradebook.policy()
        exercises = [
            (name, one.fingerprint, one.assignment) for name, one in policy.exercises.items()
        ]
        version = digest(exercises, policy.rules, policy.for_everyone)
        is_same_course = version == self._version
        changed, position = gradebook.changed_since(self._position if is_same_course else {})
        if not is_same_course:
            changed = {person.number for person in gradebook.people()}
        for person in filter(None, map(gradebook.person, changed)):
            history = gradebook.history(person)
            self.entries[person.number] = entry_of(history, self.policy)
            if is_dropped(history):
                del self.entries[person.number]
        self._position, self._version = position, version

    @property
    def version_of_work(self) -> object:
        """It changes with every attempt and verdict, and not with a mark."""
        return self._version, self._position.get("attempts"), self._position.get("verdicts")

    def commit_markings(
        self, gradebook: Gradebook, made: list[tuple[WrittenAnswer, Decision]]
    ) -> None:
        """Spares grading each of a large group again. Nothing else has changed under the lock."""
        _, position = gradebook.changed_since(self._position)
        gradebook.commit()
        marked = {id(answer) for answer, _ in made}
        in_review = (entry for entry in self.entries.values() if entry.reviews)
        # A marking may end a review, which only grading that student again can tell.
        if not any(id(one) in marked for entry in in_review for one in entry.answers.values()):
            self._position = position
        for answer, decision in made:
            answer.decision, answer.set_score = decision, None
            answer.decisions += 1
            answer.comments += [decision] if decision.comment else []

    def asked(self) -> list[Key]:
        exercises = self.policy.exercises
        return [(name, check) for name, one in exercises.items() for check in one.manual]

    def question(self, key: Key) -> Question:
        name, check = key
        exercise = self.policy.exercises[name]
        [blank] = [one for one in exercise.blank.checks if one.name == check]
        groups: dict[str, Group] = {}
        for entry in self.entries.values():
            if answer := entry.answers.get(key):
                group = groups.setdefault(answer.digest, Group(answer.digest, [], blank.max_score))
                group.everyone.append((entry, answer))
        ordered = sorted(groups.values(), key=lambda group: (-len(group.everyone), group.digest))
        check_as_shown = replace(blank, title=exercise.blank.full_title(blank))
        return Question(name, exercise.blank.title, check_as_shown, exercise.manual[check], ordered)

    def reviews(self) -> dict[str, SharedReview]:
        """By a digest of their cause, the commonest first."""
        held: dict[Review, list[Entry]] = defaultdict(list)
        for entry in self.in_order():
            for review in entry.reviews:
                held[review].append(entry)
        ordered = sorted(held, key=lambda review: -len(held[review]))
        return {digest(review): SharedReview(review, held[review]) for review in ordered}

    def with_id(self, id: str) -> Entry | None:
        return next((one for one in self.entries.values() if one.person.student.id == id), None)

    def in_order(self) -> list[Entry]:
        return sorted(self.entries.values(), key=lambda one: one.person.student.id)
