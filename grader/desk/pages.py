"""The desk's pages."""

from collections import defaultdict

from grader.batch.policy import whole_assignments
from grader.desk.actions import version_of
from grader.desk.register import Entry, Group, Question, Register
from grader.digest import digest
from grader.gradebook.deciding import user_name
from grader.gradebook.decisions import in_force
from grader.gradebook.grade import grade
from grader.gradebook.records import History, Policy
from grader.reports import plain, report
from grader.reports.rendering import render
from grader.reports.timeline import timeline
from grader.text import listed


def home(base: str, register: Register) -> str:
    reviews: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in register.in_order():
        for review in entry.reviews:
            reviews[review].append(entry)
    questions = [register.question(key) for key in register.asked()]
    return _page(
        "home", base, register, questions=questions, reviews=reviews, students=register.in_order()
    )


def answer(
    base: str, register: Register, question: Question, group: Group, history: History
) -> str:
    [exercise] = grade(history, register.policy, [question.exercise]).exercises
    exhibits = [one.exhibit for one in exercise.checks if one.name == question.check.name]
    return _page(
        "answer",
        base,
        register,
        question=question,
        group=group,
        place=question.groups.index(group),
        pieces=exhibits[0].pieces if exhibits and exhibits[0] else (),
        digest=digest,
    )


def student(base: str, register: Register, history: History, *, for_staff: bool) -> str:
    result = grade(history, register.policy)
    if not for_staff:
        return report.html(result)
    later = [one for one in register.in_order() if one.reviews]
    later.sort(key=lambda one: one.person.student.id <= history.person.student.id)
    return _page(
        "student",
        base,
        register,
        **report.context(
            result, staff=True, timeline=timeline(history, register.policy), desk=True
        ),
        seen=version_of(history),
        decided={one.subject for one in in_force(history.decisions) if not one.source},
        has_team=any(one.team for one in history.attempts),
        next_review=next((one for one in later if one.person != history.person), None),
    )


def _assignments(policy: Policy) -> dict[tuple[str, ...], str]:
    """What each is called, by its exercises."""
    found = {}
    for name, one in policy.exercises.items():
        names = whole_assignments(policy, [name])
        found[names] = one.assignment or listed(names, 3)
    return found


def _page(name: str, base: str, register: Register, /, **context: object) -> str:
    policy = register.policy
    about = {
        "base": base,
        "course": policy.title,
        "user": user_name(),
        "assignments": _assignments(policy),
    }
    return plain.printable(render(f"desk/{name}.html", **about, **context))
