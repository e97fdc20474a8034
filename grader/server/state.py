"""What the server's pages share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader.batch import dealing
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import deals
from grader.gradebook.records import History, Policy
from grader.server.accounts import Account
from grader.server.books import Books
from grader.server.course import ServedCourse
from grader.server.queue import Queue
from grader.server.standing import Seen, Task
from grader.server.store import Store


class Server(NamedTuple):
    url: str  # the public one
    books: Books
    store: Store
    queue: Queue
    course: ServedCourse
    note_change: Callable[[], None]  # so that the folder's reports are written anew

    def seen_by(self, number: int) -> Seen:
        with self.books.open() as gradebook:
            policy = gradebook.policy()
            history = history_of(gradebook, number)
            return Seen(history, policy, self.books.disclosures(gradebook, policy))

    def tasks(self, history: History, policy: Policy) -> dict[str, Task]:
        names = self.course.catalogue.course.assignments
        tasks = (Task(name, history, policy) for name in names)
        return {task.name: task for task in tasks if task.exercises}

    def variants(self, account: Account, task: Task) -> dict[str, int]:
        """They are dealt when the student first looks."""
        history, names = task.history, task.exercises
        varied = self.course.catalogue.pools.keys() & names
        if not varied <= {name for name, deal in deals(history).items() if deal.is_shown}:
            with self.books.open(to_change=True) as gradebook:
                history = gradebook.history_without_verdicts(history.person)
                self.deal(gradebook, [history], names, account.team if task.rules.teams else "")
        return {name: deals(history)[name].variant.number for name in sorted(varied)}

    def deal(
        self, gradebook: Gradebook, histories: Sequence[History], names: Sequence[str], team: str
    ) -> None:
        course, pools, *_ = self.course.catalogue
        varied = [one for one in course.exercises if one.name in pools and one.name in names]
        dealing.deal(course, varied, pools, gradebook, histories, is_shown=True, team=team)


def history_of(gradebook: Gradebook, number: int) -> History:
    person = gradebook.person(number)
    assert person, "an account is made only for someone who is in the gradebook"
    return gradebook.history(person)
