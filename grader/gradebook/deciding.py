"""The one way to make a decision, and the one rule for whom it reaches."""

import getpass
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone

from grader.gradebook.attempts import first_handed_in, team
from grader.gradebook.decisions import in_force, standing
from grader.gradebook.records import AnyRuling, Decision, Extension, History, Marking, Score


def new_decision(
    ruling: AnyRuling, exercises: Sequence[str], history: History, by: str = "", comment: str = ""
) -> Decision:
    """One that is made now, on the work that is in. By default its maker runs the command."""
    return Decision(
        ruling=ruling,
        exercises=tuple(exercises),
        last_attempt=len(history.attempts),
        comment=comment,
        by=by or user_name(),
        made=datetime.now(timezone.utc),
    )


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "staff"


def teammates(history: History, made: Decision, everyone: Iterable[History]) -> list[History]:
    """Those to whom a decision about this student goes too.

    A decision of a teammate's own goes before it, unless that is the one being replaced. One who
    has it already keeps it, though the team hands in apart later.
    """
    if not any(attempt.team for attempt in history.attempts):
        return []
    exercise = first_handed_in(history, made.exercises)
    if isinstance(made.ruling, Extension):  # they may have done one of its exercises alone
        exercise = next((name for name in made.exercises if team(history, name)), exercise)
    who, own_team = history.person.student.id, team(history, exercise)
    sharers = {old.through for old in history.decisions if old.subject == made.subject}
    present = [old.ruling for old in in_force(history.decisions)]

    def is_common(decision: Decision) -> bool:
        """A marking of their answer is, and so is a review that was settled for both."""
        is_settled = isinstance(decision.ruling, Score) and decision.ruling in present
        return is_settled or isinstance(decision.ruling, Marking)

    reached = []
    for other in (other for other in everyone if other.person.number != history.person.number):
        has_it = any(
            (old.through, old.subject) == (who, made.subject)
            and (made.withdrawn or old.ruling == made.ruling)
            for old in standing(other.decisions)
        )
        # The rows of one file are read together, and may have changed together.
        own = [
            old
            for old in in_force(other.decisions)
            if old.overlaps(made) and not old.through
            if not made.source or old.source != made.source
        ]
        was_shared = other.person.student.id in sharers
        has_own = any(one.is_for_one or not (was_shared or is_common(one)) for one in own)
        if has_it or (own_team and team(other, exercise) == own_team and not has_own):
            reached.append(other)
    return reached
