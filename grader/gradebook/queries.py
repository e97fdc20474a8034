"""A student's requests for a second look, and staff's answers."""

from typing import NamedTuple

from msgspec.structs import replace

from grader.gradebook.decisions import standing
from grader.gradebook.records import Decision, History, Query, Reply, Score
from grader.result import ExerciseResult, Note


class Exchange(NamedTuple):
    check: str
    query: Decision
    answer: Decision | None


def exchanges(history: History, exercise: str) -> list[Exchange]:
    """The last about each check. A reply answers it, and so does a mark that staff then set."""
    current = [one for one in standing(history.decisions) if one.exercises == (exercise,)]
    found = []
    for place, query in enumerate(current):
        if isinstance(query.ruling, Query):
            check = query.ruling.check
            answers = [
                one
                for one in current[place + 1 :]
                if isinstance(one.ruling, Reply | Score) and one.ruling.check in (check, "")
            ]
            found.append(Exchange(check, query, answers[-1] if answers else None))
    return found


def with_queries(marked: ExerciseResult, history: History) -> ExerciseResult:
    """An open one holds the exercise in review."""
    titles = {check.name: marked.full_title(check) for check in marked.checks}
    reviews, notes = [marked.review], []
    for check, query, answer in exchanges(history, marked.name):
        asked = f"A second look at “{titles.get(check, check)}” was asked for: “{query.comment}”"
        if answer is None:
            reviews.append(asked)
        else:
            said = f"answered: “{answer.comment}”" if answer.comment else "has set the mark."
            notes.append(Note(f"{asked} {answer.by} {said}"))
    if not (notes or reviews[1:]):
        return marked
    return replace(marked, review=" ".join(reviews).strip(), notes=(*notes, *marked.notes))


def has_open_query(history: History, exercise: str) -> bool:
    return any(one.answer is None for one in exchanges(history, exercise))
