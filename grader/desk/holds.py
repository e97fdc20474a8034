"""Who has which answer before them, so that several markers each get another."""

import time
from typing import Literal, NamedTuple

from grader.desk.entries import Key
from grader.desk.questions import Group, Question

SECONDS = 120  # a page renews its hold for as long as its marker is at work

# To the next answer that is unmarked and free, to a neighbour, to the one named, or to none.
Move = Literal["next", "forward", "back", "to", "stay"]


class _Hold(NamedTuple):
    question: Key
    answer: str
    marker: str
    until: float


class Holds:
    """Each open page holds one answer at most. A hold bars nobody from a mark."""

    def __init__(self) -> None:
        self._by_page: dict[str, _Hold] = {}

    def of_others(self, question: Question, page: str = "") -> dict[str, str]:
        """The markers, by the answers that they hold."""
        now = time.monotonic()
        self._by_page = {key: one for key, one in self._by_page.items() if one.until > now}
        others = (one for key, one in self._by_page.items() if key != page)
        return {one.answer: one.marker for one in others if one.question == question.key}

    def move(
        self, question: Question, page: str, marker: str, how: Move, answer: str
    ) -> Group | None:
        """From this answer. The page then holds the one that it comes to, if there is one."""
        group = self._target(question, page, how, answer)
        self.release(page)
        if group:
            until = time.monotonic() + SECONDS
            self._by_page[page] = _Hold(question.key, group.digest, marker, until)
        return group

    def release(self, page: str) -> None:
        self._by_page.pop(page, None)

    def _target(self, question: Question, page: str, how: Move, answer: str) -> Group | None:
        if how in ("to", "stay"):
            return question.group(answer)
        onward = question.onward_from(answer)
        if how == "back":
            return next(
                (one for one in reversed(onward) if one.digest != answer), question.group(answer)
            )
        if how == "next":
            held = self.of_others(question, page)
            onward = [one for one in onward if not (one.digest in held or question.is_marked(one))]
        return next(iter(onward), None)
