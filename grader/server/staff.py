"""The staff's front page: how each assignment stands, publishing hand marks, and the LMS."""

from collections import Counter
from typing import Any

from flask import abort, g, redirect, request
from msgspec.structs import replace

from grader.gradebook.deciding import new_decision
from grader.gradebook.records import EVERYONE, History, Publication
from grader.server.access import Route
from grader.server.lti.sending import Sender
from grader.server.pages import page
from grader.server.standing import Task, published
from grader.server.state import Server


class Staff:
    def __init__(self, server: Server, sender: Sender) -> None:
        self._server, self._sender = server, sender

    def routes(self) -> list[Route]:
        return [
            Route("instructor", "POST", "assignments/<name>/publish", self.publish),
            Route("instructor", "POST", "lms", self.send_now),
        ]

    def home(self) -> str:
        server = self._server
        handed_in: Counter[str] = Counter()
        with server.books.open() as gradebook:
            policy, people = gradebook.policy(), gradebook.people()
            disclosures = server.books.disclosures(gradebook, policy)
            tasks = server.tasks(History(EVERYONE), policy)
            for history in map(gradebook.history_without_verdicts, people):
                handed_in.update(name for name in tasks if Task(name, history, policy).attempts)
        trouble = dict(server.course.sites.trouble)
        if server.course.trouble:
            trouble["The course is served as it was before its last edit"] = server.course.trouble
        if server.course.catalogue.trouble:
            trouble["No change to the overrides is in force"] = server.course.catalogue.trouble
        return page(
            "staff",
            policy,
            tasks=tasks.values(),
            students={person.number: person.student for person in people},
            handed_in=handed_in,
            disclosures=disclosures,
            published=published(policy).keys(),
            shared={name for name, one in policy.exercises.items() if one.deadlines},
            by_hand={name for name, one in policy.exercises.items() if one.manual},
            waiting=len(server.queue),
            trouble=trouble | self._sender.trouble,
            columns=self._sender.summary(),
        )

    def publish(self, name: str) -> Any:
        with self._server.books.open(to_change=True) as gradebook:
            history = gradebook.history(EVERYONE)
            task = self._server.tasks(history, gradebook.policy()).get(name) or abort(404)
            for exercise in task.exercises:
                made = new_decision(Publication(), [exercise], history, g.account.name)
                gradebook.add_decision(history, replace(made, withdrawn="undo" in request.form))
        self._server.note_change()
        return redirect(f"{g.base}/", 303)

    def send_now(self) -> Any:
        self._sender.hurry()
        return redirect(f"{g.base}/#lms", 303)
