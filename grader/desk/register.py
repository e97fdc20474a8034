"""What is left to mark, kept in memory and brought up to date from the gradebook's newer rows."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from grader.digest import digest
from grader.gradebook import attempts, rubrics
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import in_force, is_dropped
from grader.gradebook.grade import grade, work_changed
from grader.gradebook.records import Decision, History, ManualQuestion, Marking, Person, Policy
from grader.gradebook.worth import change_since
from grader.reports.classroom import reasons_for_review
from grader.result import CheckResult, Points, RubricItem

Key = tuple[str, str]  # an exercise and one of its manual checks


class WrittenAnswer(Struct):
    digest: str
    decision: Decision | None  # the marking of this very answer
    decisions: int  # how many have ever been made on the student's answers to the question


class Entry(Struct):
    """One student."""

    person: Person
    teams: dict[str, str]  # by exercise
    answers: dict[Key, WrittenAnswer]
    reviews: list[tuple[str, str]]  # each an exercise and a reason


class Group(NamedTuple):
    """Equal answers, which are marked as one."""

    digest: str
    members: list[tuple[Entry, WrittenAnswer]]

    @property
    def version(self) -> str:
        """It changes with every decision on any of them."""
        counts = [(one.person.number, answer.decisions) for one, answer in self.members]
        return digest(sorted(pair for pair in counts if pair[1]))

    @property
    def latest(self) -> Decision | None:
        decisions = filter(None, (answer.decision for _, answer in self.members))
        return max(decisions, key=lambda decision: decision.made, default=None)

    @property
    def marking(self) -> Marking | None:
        ruling = self.latest.ruling if self.latest else None
        return ruling if isinstance(ruling, Marking) else None


class Question(NamedTuple):
    exercise: str
    check: CheckResult
    asked: ManualQuestion
    groups: list[Group]  # the largest first, and otherwise in an order that tells no names

    @property
    def items(self) -> list[RubricItem]:
        own = [item for item in self.asked.rubric if not item.removed]
        return [*own, *rubrics.standard_items(self.check.max_score)]

    def score(self, group: Group) -> Points | None:
        given = group.marking and rubrics.given(
            group.marking, self.asked.rubric, self.check.max_score
        )
        return given[0] if given else None

    def is_marked(self, group: Group) -> bool:
        """An equal answer that came in later waits for the marker to confirm the group's mark."""
        marking = group.marking
        is_alike = all(one.decision and one.decision.ruling == marking for _, one in group.members)
        return is_alike and self.score(group) is not None

    @property
    def progress(self) -> tuple[int, int]:
        """How many students' answers are marked, and how many there are."""
        sizes = [(len(group.members), self.is_marked(group)) for group in self.groups]
        return sum(size for size, is_done in sizes if is_done), sum(size for size, _ in sizes)

    @property
    def uses(self) -> Counter[str]:
        """Of each rubric item."""
        markings = [(group.marking, len(group.members)) for group in self.groups]
        counts: Counter[str] = Counter()
        for marking, size in markings:
            counts.update(dict.fromkeys(marking.items if marking else (), size))
        return counts

    @property
    def comments(self) -> list[str]:
        """In the order of their first use, so that each keeps its key."""
        made = sorted(filter(None, (one.latest for one in self.groups)), key=lambda one: one.made)
        return list(dict.fromkeys(one.comment for one in made if one.comment))

    def next_unmarked(self, after: str = "") -> Group | None:
        digests = [group.digest for group in self.groups]
        start = digests.index(after) + 1 if after in digests else 0
        onward = self.groups[start:] + self.groups[:start]
        return next((one for one in onward if not self.is_marked(one)), None)


class Register:
    def __init__(self) -> None:
        self.policy = Policy()
        self.entries: dict[int, Entry] = {}
        self._position: dict[str, int] = {}
        self._fingerprints: dict[str, str] = {}

    def catch_up(self, gradebook: Gradebook) -> None:
        self.policy = gradebook.policy()
        fingerprints = {name: one.fingerprint for name, one in self.policy.exercises.items()}
        is_same_course = fingerprints == self._fingerprints
        changed, position = gradebook.changed_since(self._position if is_same_course else {})
        if not is_same_course:
            changed = {person.number for person in gradebook.people()}
        for person in filter(None, map(gradebook.person, changed)):
            history = gradebook.history(person)
            self.entries[person.number] = _entry(history, self.policy)
            if is_dropped(history):
                del self.entries[person.number]
        self._position, self._fingerprints = position, fingerprints

    def commit_markings(
        self, gradebook: Gradebook, made: list[tuple[WrittenAnswer, Decision]]
    ) -> None:
        """Spares grading each of a large group again. Nothing else has changed under the lock."""
        _, position = gradebook.changed_since(self._position)
        gradebook.commit()
        self._position = position
        for answer, decision in made:
            answer.decision = decision
            answer.decisions += 1

    def asked(self) -> list[Key]:
        exercises = self.policy.exercises
        return [(name, check) for name, one in exercises.items() for check in one.manual]

    def question(self, key: Key) -> Question:
        name, check = key
        exercise = self.policy.exercises[name]
        groups: dict[str, Group] = {}
        for entry in self.entries.values():
            if answer := entry.answers.get(key):
                groups.setdefault(answer.digest, Group(answer.digest, [])).members.append(
                    (entry, answer)
                )
        [blank] = [one for one in exercise.blank.checks if one.name == check]
        ordered = sorted(groups.values(), key=lambda group: (-len(group.members), group.digest))
        return Question(name, blank, exercise.manual[check], ordered)

    def with_id(self, id: str) -> Entry | None:
        return next((one for one in self.entries.values() if one.person.student.id == id), None)

    def in_order(self) -> list[Entry]:
        return sorted(self.entries.values(), key=lambda one: one.person.student.id)


def _entry(history: History, policy: Policy) -> Entry:
    result = grade(history, policy)
    current = {decision.subject: decision for decision in in_force(history.decisions)}
    counts = Counter(decision.subject for decision in history.decisions)
    answers, reviews = {}, []
    totals = [one for one in current.values() if one.is_total]
    has_total = {
        name
        for one in totals
        if not any(work_changed(history, one, name) for name in one.exercises)
        for name in one.exercises
    }
    for exercise in result.exercises:
        if exercise.in_review and result.provisional:
            reviews += [(exercise.name, one) for one in reasons_for_review(exercise, manual=False)]
        if exercise.comment is not None or exercise.name in has_total:
            continue  # staff have set the mark of the whole
        for check in exercise.checks:
            subject = ("Score", check.name, exercise.name)
            decision = current.get(subject)
            marking = decision.ruling if decision and isinstance(decision.ruling, Marking) else None
            if check.exhibit and (marking or check.comment is None):
                is_of_this = marking and marking.answer == check.exhibit.digest
                holds = decision and is_of_this and not change_since(decision, policy)
                answer = WrittenAnswer(
                    check.exhibit.digest, decision if holds else None, counts[subject]
                )
                answers[exercise.name, check.name] = answer
    teams = {name: team for name in policy.exercises if (team := attempts.team(history, name))}
    return Entry(history.person, teams, answers, reviews)
