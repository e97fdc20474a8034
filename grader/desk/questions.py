"""One question across the class: its different answers, and how far their marking has come."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from grader.desk.entries import Entry, Key, WrittenAnswer
from grader.digest import digest
from grader.gradebook import rubrics
from grader.gradebook.records import Decision, ManualQuestion, Marking
from grader.result import CheckResult, Points, RubricItem

Member = tuple[Entry, WrittenAnswer]


class Given(Struct, frozen=True):
    """What a marker gives an answer. The page edits one of these."""

    items: tuple[str, ...] = ()
    points: str = ""
    comment: str = ""
    is_apart: bool = False  # the points are a mark that staff set, which any item replaces
    removed: tuple[str, ...] = ()  # items that it had when they were removed from the rubric


class Saved(Struct, frozen=True):
    """An answer's marking as the gradebook has it."""

    version: str
    given: Given
    by: str
    apart: str = ""  # in words: the mark that staff set instead, which a marking would replace
    is_alone: bool = False  # only one student gave the answer
    most: Points = 0


class Group(NamedTuple):
    """Equal answers, which are marked as one."""

    digest: str
    everyone: list[Member]
    most: Points  # what the question is worth

    @property
    def is_alone(self) -> bool:
        return len(self.everyone) == 1

    @property
    def overruled(self) -> list[Member]:
        return [member for member in self.everyone if member[1].is_overruled]

    @property
    def members(self) -> list[Member]:
        """Those whom a marking reaches. It replaces a mark that staff set only if all have one."""
        return [member for member in self.everyone if not member[1].is_overruled] or self.everyone

    def own_comment(self, answer: WrittenAnswer) -> str:
        """What staff have written to one of them apart. It must not reach another."""
        if answer.decision and isinstance(answer.decision.ruling, Marking):
            return answer.decision.ruling.own_comment
        if not answer.set_comment:  # as for nearly all, who are spared a look at the whole group
            return ""
        comments = [other.set_comment for _, other in self.members]
        is_shared = len(comments) > 1 and len(set(comments)) == 1
        return "" if is_shared else answer.set_comment

    def comment_for(self, answer: WrittenAnswer, typed: str) -> tuple[str, str]:
        """Their own part, and the whole. Alone in a group, their own is in the marker's field."""
        own = self.own_comment(answer)
        if not self.is_alone:
            return own, f"{own} {typed}".strip()
        if typed.startswith(own) or own not in typed:
            return own if typed.startswith(own) else "", typed
        return typed[: typed.index(own) + len(own)], typed  # the marker has typed in front of it

    def for_all(self, typed: str) -> str:
        """A page that was opened while one of them was alone still has their own comment.

        What a marker has given them all before is nobody's own, though staff may have repeated it.
        """
        answers = [answer for _, answer in self.everyone]
        shared = {_shared(one) for answer in answers for one in answer.comments}
        for answer in () if self.is_alone else answers:
            before = answer.outdated.ruling if answer.outdated else None
            earlier = before.own_comment if isinstance(before, Marking) else ""
            for own in sorted({self.own_comment(answer), earlier} - shared - {""}):
                typed = f"{typed} ".removeprefix(f"{own} ").strip()
        return typed.strip()

    @property
    def version(self) -> str:
        """It changes with every decision on any of them, when a marking would miss some, when a
        second student joins the first, and with the question's points."""
        counts = [(one.person.number, answer.decisions) for one, answer in self.everyone]
        reaches_all = len(self.members) == len(self.everyone)
        return digest(
            sorted(pair for pair in counts if pair[1]), reaches_all, self.is_alone, self.most
        )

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
    exercise_title: str
    check: CheckResult
    asked: ManualQuestion
    groups: list[Group]  # the largest first, and otherwise in an order that tells no names

    @property
    def key(self) -> Key:
        return self.exercise, self.check.name

    @property
    def items(self) -> list[RubricItem]:
        own = [item for item in self.asked.rubric if not item.removed]
        return [*own, *rubrics.standard_items(self.check.max_score)]

    def unseen_in(self, ids: Iterable[str]) -> tuple[str, ...]:
        """The items that have been removed at the desk, or that the course no longer has."""
        shown = {item.id for item in self.items}
        return tuple(id for id in ids if id not in shown)

    def has_lost_an_item(self, group: Group) -> bool:
        """As when the course has reworded one. What it was worth is then not known."""
        known = {item.id for item in self.asked.rubric}
        return bool(group.marking and set(self.unseen_in(group.marking.items)) - known)

    def group(self, digest: str) -> Group | None:
        return next((one for one in self.groups if one.digest == digest), None)

    def saved(self, group: Group) -> Saved:
        return replace(self._saved(group), is_alone=group.is_alone, most=group.most)

    def _saved(self, group: Group) -> Saved:
        is_alone = group.is_alone
        if not (group.latest and group.marking):
            scores = {answer.set_score for _, answer in group.members} - {None}
            listed = " or ".join(sorted(f"{one:g}" for one in scores))
            first = group.members[0][1]
            comment = first.set_comment.removeprefix("" if is_alone else group.own_comment(first))
            given = Given((), listed, comment, is_apart=True) if len(scores) == 1 else Given()
            if not scores:
                return Saved(group.version, given, "")
            return Saved(group.version, given, "Staff", f"{listed}, set by staff")
        marking = group.marking
        items = tuple(sorted(item.id for item in self.items if item.id in marking.items))
        points = "" if marking.points is None else f"{marking.points:g}"
        comment = group.latest.comment if is_alone else _shared(group.latest)
        removed = self.unseen_in(marking.items)
        return Saved(group.version, Given(items, points, comment, removed=removed), group.latest.by)

    def score(self, marking: Marking | None) -> Points | None:
        given = marking and rubrics.given(marking, self.asked.rubric, self.check.max_score)
        return given[0] if given else None

    def earlier(self, group: Group) -> list[tuple[Entry, Decision, list[RubricItem], str]]:
        """What those who are still unmarked were given before, with its items and its comment."""
        found = []
        for entry, answer in group.members:
            old = None if answer.decision else answer.outdated
            if old and isinstance(old.ruling, Marking):
                items = [one for one in self.items if one.id in old.ruling.items]
                found.append((entry, old, items, old.comment if group.is_alone else _shared(old)))
        return found

    def is_marked(self, group: Group) -> bool:
        """An equal answer that came in later waits for the marker to confirm the group's mark."""
        if len(group.overruled) == len(group.everyone):
            return True
        markings = [answer.decision and answer.decision.ruling for _, answer in group.members]
        given = {(one.items, one.points) if isinstance(one, Marking) else None for one in markings}
        return len(given) == 1 and self.score(group.marking) is not None

    @property
    def progress(self) -> tuple[int, int]:
        """How many students' answers are marked, and how many there are."""
        every = sum(len(group.everyone) for group in self.groups)
        left = sum(len(group.members) for group in self.groups if not self.is_marked(group))
        return every - left, every

    @property
    def markers(self) -> Counter[str]:
        """How many students' answers each has marked."""
        counts: Counter[str] = Counter()
        for group in self.groups:
            if group.latest and self.is_marked(group):
                counts[group.latest.by] += len(group.members)
        return counts

    @property
    def uses(self) -> Counter[str]:
        """Of each rubric item."""
        answers = (answer for group in self.groups for _, answer in group.everyone)
        markings = (answer.decision.ruling for answer in answers if answer.decision)
        return Counter(id for one in markings if isinstance(one, Marking) for id in one.items)

    def own_comments(self, marker: str) -> list[str]:
        """In the order of their first use. Decisions are only added to, so each keeps its key."""
        answers = (answer for group in self.groups for _, answer in group.everyone)
        made = [one for answer in answers for one in answer.comments if one.by == marker]
        return list(
            dict.fromkeys(filter(None, map(_shared, sorted(made, key=lambda one: one.made))))
        )

    @property
    def comments(self) -> list[str]:
        """Those that stand now, the commonest first."""
        counts = Counter(_shared(one) for one in (group.latest for group in self.groups) if one)
        return [comment for comment, _ in counts.most_common() if comment]

    def onward_from(self, digest: str) -> list[Group]:
        """Every group once, beginning with the one after this."""
        digests = [group.digest for group in self.groups]
        start = digests.index(digest) + 1 if digest in digests else 0
        return self.groups[start:] + self.groups[:start]


def _shared(decision: Decision) -> str:
    """The part of its comment that is for all who gave the answer."""
    own = decision.ruling.own_comment if isinstance(decision.ruling, Marking) else ""
    return decision.comment.removeprefix(own).strip()
