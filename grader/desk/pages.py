"""The desk's pages."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from grader.desk.actions import Form, version_of
from grader.desk.entries import Review
from grader.desk.holds import Holds
from grader.desk.questions import Group, Question
from grader.desk.register import Register
from grader.digest import digest
from grader.gradebook.attempts import counting
from grader.gradebook.deadlines import in_course_time
from grader.gradebook.deciding import user_name
from grader.gradebook.decisions import in_force
from grader.gradebook.grade import grade
from grader.gradebook.queries import exchanges
from grader.gradebook.records import History, Marking, Policy, Publication, RubricChange
from grader.gradebook.term import reckoned
from grader.reports import plain, report
from grader.reports.rendering import render
from grader.reports.timeline import ruling_in_words, timeline
from grader.result import ExerciseResult
from grader.similarity.pairs import Pair, groups_of
from grader.text import listed


class Visitor(NamedTuple):
    """Whoever mounts the desk puts one in `flask.g.visitor`, for each request that it lets in."""

    base: str  # the path under which they reach the desk
    name: str = ""  # if they have signed in. Otherwise they type one
    is_instructor: bool = True


class Pages(NamedTuple):
    visitor: Visitor
    book: str  # tells this gradebook from another, for what a browser keeps
    register: Register
    holds: Holds

    def home(self) -> str:
        register = self.register
        questions = [register.question(key) for key in register.asked()]
        return self._page(
            "home", questions=questions, reviews=register.reviews(), students=register.in_order()
        )

    def marking(self, question: Question, wanted: str) -> str:
        return self._page("marking", question=question, wanted=wanted)

    def visit(
        self, question: Question, group: Group | None, history: History | None, form: Form
    ) -> str:
        """The parts of the marking page that change. Without a history, the answer is not one."""
        exercise = self._exercise(history, question.exercise) if history else None
        checks = (
            [one for one in exercise.checks if one.name == question.check.name] if exercise else []
        )
        return self._page(
            "visit",
            question=question,
            group=group,
            saved=json.dumps(msgspec.to_builtins(question.saved(group))) if group else "",
            exhibit=checks[0].exhibit if checks else None,
            scans=exercise.scans if exercise else {},
            originals=self._originals(history, question.exercise) if history else "",
            held=self.holds.of_others(question, form.page),
            form=form,
        )

    def overview(self, question: Question, changes: Iterable[RubricChange]) -> str:
        policy = self.register.policy
        own = [one for one in changes if (one.exercise, one.check) == question.key]
        rows = [(in_course_time(one.made, policy), one) for one in reversed(own)]
        originals = {one.of_course: one for one in own if one.of_course}
        rows += [
            ("At first", replace(one, item=item, by="the course"))
            for item, one in originals.items()
        ]
        return self._page(
            "overview",
            question=question,
            held=self.holds.of_others(question),
            changes=rows,
        )

    def review(self, review: Review, histories: Iterable[History]) -> str:
        rows = [
            (one.person, version_of(one), self._exercise(one, review.exercise)) for one in histories
        ]
        return self._page("review", review=review, rows=rows)

    def similar(self, pairs: Sequence[Pair]) -> str:
        return self._page("similar", pairs=pairs, groups=groups_of(pairs))

    def pair(self, pairs: Sequence[Pair], index: int) -> str:
        following = next(iter(pairs[index + 1 :]), None)
        return self._page("pair", pair=pairs[index], following=following)

    def whole_class(self) -> str:
        policy = self.register.policy
        decided = [
            (one, ruling_in_words(one), type(one.ruling).__name__.lower())
            for one in in_force(policy.for_everyone)
            if not isinstance(one.ruling, Publication)
        ]
        students = self.register.in_order()
        return self._page("class", policy=policy, decided=decided, students=students)

    def student(self, history: History, *, for_staff: bool) -> str:
        policy = self.register.policy
        result = grade(history, policy)
        if not for_staff:
            return report.html(result)
        later = [one for one in self.register.in_order() if one.reviews]
        later.sort(key=lambda one: one.person.student.id <= history.person.student.id)
        own = [one for one in in_force(history.decisions) if not one.source]
        answers = self.register.entries[history.person.number].answers.values()
        return self._page(
            "student",
            **report.context(result, staff=True, timeline=timeline(history, policy), desk=True),
            seen=version_of(history),
            queries={name: exchanges(history, name) for name in policy.exercises},
            decided={
                one.subject: one.comment for one in own if not isinstance(one.ruling, Marking)
            },
            for_one={one.subject for one in own if one.is_for_one},
            markers_comments={
                one.decision.subject: one.decision.comment for one in answers if one.decision
            },
            attempts=history.attempts,
            has_team=any(one.team for one in history.attempts),
            next_review=next((one for one in later if one.person != history.person), None),
        )

    def _originals(self, history: History, exercise: str) -> str:
        """The address of the files of the attempt that is marked."""
        attempt = counting(reckoned(history, self.register.policy), exercise)
        who = quote(history.person.student.id, safe="")
        return f"{self.visitor.base}/staff/{who}/attempts/{attempt.number}" if attempt else ""

    def _exercise(self, history: History, name: str) -> ExerciseResult:
        return grade(history, self.register.policy, [name]).exercises[0]

    def _page(self, name: str, /, **context: object) -> str:
        policy = self.register.policy
        about = {
            "base": self.visitor.base,
            "is_signed_in": bool(self.visitor.name),
            "is_instructor": self.visitor.is_instructor,
            "book": self.book,
            "course": policy.title,
            "titles": {name: one.blank.title for name, one in policy.exercises.items()},
            "user": self.visitor.name or user_name(),
            "exports": _exports(policy),
            "sittings": _sittings(policy),
            "digest": digest,
        }
        return plain.printable(render(f"desk/{name}.html", **about, **context))


def _assignments(policy: Policy) -> dict[tuple[str, ...], str]:
    """What each is called, by its exercises."""
    found = {}
    for name, one in policy.exercises.items():
        names = policy.set_with([name])
        if not one.assignment:  # it may have been graded in one run with the whole course
            names = tuple(other for other in names if not policy.exercises[other].assignment)
        found[names] = one.assignment or listed(names, 3)
    return found


def _exports(policy: Policy) -> dict[str, str]:
    """By title, what a form sends for each: an assignment's name, or else its exercises."""
    return {
        title: f"/{title}" if title in policy.groups else " ".join(names)
        for title, names, _ in _sittings(policy)
    }


def _sittings(policy: Policy) -> list[tuple[str, tuple[str, ...], str]]:
    """The same with any resit: its title, its exercises, and what a form sends for it."""
    found = {title: (names, " ".join(names)) for names, title in _assignments(policy).items()}
    for name in dict.fromkeys(name for one in policy.exercises.values() for name in one.deadlines):
        if names := tuple(one for one in policy.exercises if one in policy.groups.get(name, ())):
            found[name] = names, f"{' '.join(names)}/{name}"
    return [(title, names, value) for title, (names, value) in found.items()]
