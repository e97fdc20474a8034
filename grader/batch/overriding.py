"""Overrides files as decisions: a new row adds one, and a removed row withdraws it."""

from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError
from grader.gradebook import bounds
from grader.gradebook.attempts import worked_for
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import due_under
from grader.gradebook.deciding import new_decision, teammates
from grader.gradebook.decisions import is_dropped, standing
from grader.gradebook.folder import content_digest
from grader.gradebook.overrides import Override, read_overrides
from grader.gradebook.records import (
    EVERYONE,
    AnyRuling,
    Decision,
    Extension,
    History,
    Policy,
    Score,
)
from grader.gradebook.revising import with_exercises
from grader.gradebook.state import USUAL_OVERRIDES, Location, OverridesFile
from grader.gradebook.waivers import sitting_now
from grader.result import Student
from grader.text import folded, listed

Subject = tuple[str, ...]


def with_source(
    sources: dict[str, OverridesFile], given: Path | None, root: Path
) -> dict[str, OverridesFile]:
    """The overrides files that the folder knows, with the usual one and the one that is given."""
    sources = {USUAL_OVERRIDES: OverridesFile(Location.of(root / USUAL_OVERRIDES, root))} | sources
    if given is None:
        return sources
    if not given.is_file():
        raise GraderError(f"{given} is not a file. Check the path after --overrides.")
    if any(one.location.find(root) == given.resolve() for one in sources.values()):
        return sources
    name = str(given.resolve()) if given.name in sources else given.name
    return sources | {name: OverridesFile(Location.of(given, root))}


class Overriding(Struct, frozen=True):
    gradebook: Gradebook
    policy: Policy
    selected: tuple[str, ...]  # what a row is about that names no assignment
    histories: dict[str, History]  # by id, without verdicts; that of EVERYONE too
    attempts_before: dict[str, int]  # how many each had before this run
    waiting: list[Student]  # in the download, but left for a later run by --only

    def apply(
        self, sources: dict[str, OverridesFile], root: Path
    ) -> tuple[dict[str, OverridesFile], list[str]]:
        """Returns the sources as they now are, and notes for staff."""
        paths = {name: source.location.find(root) for name, source in sources.items()}
        # Deleting the usual file removes its rows. Any other may only be out of reach.
        absent = {name for name, path in paths.items() if not path and name != USUAL_OVERRIDES}
        names = self._names()
        read = dict(sources)
        for name, path in paths.items():
            if name not in absent:
                location = Location.of(path or root / name, root)
                read[name] = OverridesFile(location, content_digest(path))
                rows = read_overrides(path, names, self.policy) if path else []
                try:
                    self._apply(name, rows, absent)
                except ValueError as error:
                    raise GraderError(f"{path}, {error}") from None
        cited = {
            one.source for history in self.histories.values() for one in standing(history.decisions)
        }
        notes = [
            f"{sources[name].location.absolute} is gone, and its rows stay in force. "
            "If it has moved, name it with --overrides."
            for name in sorted(absent & cited)
        ]
        return {name: one for name, one in read.items() if name not in absent - cited}, notes

    def _apply(self, source: str, rows: list[Override], absent: set[str]) -> None:
        wanted = self._knowing_the_class(source, rows)._wanted(source, rows, absent)
        for who, history in self.histories.items():
            own = wanted.get(who, {})
            changes = []
            for old in standing(history.decisions):
                if old.source == source and (moved := self._moved(old, own)):
                    if moved != old:
                        changes += [replace(old, withdrawn=True), moved]
                    continue
                new = own.get(old.subject)
                same = new and (new.ruling, new.comment) == (old.ruling, old.comment)
                if old.source == source and same:
                    del own[old.subject]
                elif old.source == source and new and new.ruling == old.ruling:
                    # A reworded comment does not carry a decision over to a resit.
                    own[old.subject] = replace(new, assignment=new.assignment or old.assignment)
                elif (old.source == source and not new) or (old.source in absent and new):
                    withdrawal = new_decision(old.ruling, old.exercises, history)
                    changes.append(replace(withdrawal, source=old.source, withdrawn=True))
                    if new and same:  # its file has moved, which renews nothing
                        own[old.subject] = replace(old, source=source)
            for change in (*changes, *own.values()):
                self.gradebook.add_decision(history, change)

    def _knowing_the_class(self, source: str, rows: list[Override]) -> "Overriding":
        """A score must fit in what is left of the total, once these rows are in force."""
        everyone = EVERYONE.student.id
        kept = [one for one in self.histories[everyone].decisions if one.source != source]
        new = [self._decision(row, everyone) for row in rows if row.student == everyone]
        return replace(self, policy=replace(self.policy, for_everyone=(*kept, *new)))

    def _moved(self, old: Decision, rows: dict[Subject, Decision]) -> Decision | None:
        """An unchanged row whose assignment has other exercises now is the old decision still.

        That row is taken out of `rows`.
        """
        for subject, new in rows.items() if old.subject not in rows else ():
            is_same = _says(old, new) and subject[:2] == old.subject[:2]
            if is_same and set(old.exercises) & set(new.exercises):
                del rows[subject]
                return with_exercises(old, new.exercises, self.policy, self.policy)
        return None

    def _wanted(
        self, source: str, rows: list[Override], absent: set[str]
    ) -> dict[str, dict[Subject, Decision]]:
        """What the file says of each student. Their own row goes before a teammate's."""
        by_student: dict[str, list[Override]] = {}
        # The class's rows come first, so that a student's own are made in the knowledge of them.
        for row in sorted(rows, key=lambda row: row.student != EVERYONE.student.id):
            if row.student in self.histories:
                by_student.setdefault(row.student, []).append(row)
        bound = []
        for who, own_rows in by_student.items():
            earlier = [
                one
                for one in standing(self.histories[who].decisions)
                if one.source in {source, *absent}
            ]
            bound += self._with_exercises(own_rows, [one for one in earlier if not one.through])

        wanted: dict[str, dict[Subject, Decision]] = {}
        shared = []
        for row in (row for row in bound if row.for_team):
            made = replace(self._decision(row, row.student), source=source)
            mates = teammates(self._as_marked(row.student, made), made, self.histories.values())
            shared += [(row, mate.person.student.id) for mate in mates]
        for row, who in [(row, row.student) for row in bound] + shared:
            new = replace(self._decision(row, who), source=source)
            first = wanted.setdefault(who, {}).setdefault(new.subject, new)
            if (first.ruling, first.comment) == (new.ruling, new.comment):
                continue
            if not new.through:
                raise ValueError(
                    f"row {row.line}: an earlier row decides the same thing. Keep one of them."
                )
            if isinstance(new.ruling, Extension) and not first.is_for_one:
                # They hand in together, so one member's short allowance must not make it late.
                wanted[who][new.subject] = max(
                    first, new, key=partial(due_under, policy=self.policy)
                )
            elif first.through and first.ruling != new.ruling:
                raise ValueError(
                    f"row {row.line}: it and the row of {first.through} both go to their teammate "
                    f"{who}. Write no in a column `team`, or give {who} a row."
                )
        return wanted

    def _as_marked(self, who: str, made: Decision) -> History:
        """An old row's score is for the team of that time, if other work has come in since."""
        history = self.histories[who]
        for old in standing(history.decisions) if isinstance(made.ruling, Score) else ():
            if (old.source, old.subject) == (made.source, made.subject) and _says(old, made):
                own = [one for one in history.attempts if {*made.exercises} & {*one.exercises}]
                seen = [one for one in own if one.number <= old.last_attempt]
                if seen and seen[-1].upload != own[-1].upload:
                    return replace(history, attempts=seen)
        return history

    def _with_exercises(self, rows: list[Override], earlier: list[Decision]) -> list[Override]:
        """A total or an extension that names no assignment keeps the one it was written for."""
        named = [row for row in rows if row.exercises]
        claimed = {self._decision(row, row.student).subject for row in named}
        free = [one for one in earlier if one.subject not in claimed]
        unnamed = [row for row in rows if not row.exercises]
        bound: list[Override] = []
        for row in sorted(unnamed, key=lambda row: not any(_says(one, row) for one in free)):
            now = self.policy.set_with([row.beside] if row.beside else self.selected)
            assignments = {self.policy.exercises[name].assignment for name in now}
            assignment = assignments.pop() if len(assignments) == 1 else ""
            alike = [one for one in free if _is_like(one, row)]
            same = [one for one in alike if _says(one, row)]
            current = [one for one in alike if set(one.exercises) & set(now)]
            twin = any(
                _as_told(one.ruling) == _as_told(row.ruling) and one.exercises != now
                for one in bound
            )
            if same or current:
                free.remove(old := (same or current)[0])
                now, assignment = old.exercises, getattr(old.ruling, "assignment", "")
            elif not now:
                raise ValueError(f"row {row.line}: name its assignment in a column `assignment`.")
            elif alike or twin:
                raise ValueError(
                    f"row {row.line}: it could be about {listed(now)} or about an earlier "
                    "assignment. Name the one that is meant in a column `assignment`."
                )
            if isinstance(row.ruling, Extension):
                row = replace(row, ruling=replace(row.ruling, assignment=assignment))
            bound.append(replace(row, exercises=now))
        every = sorted(named + bound, key=lambda row: row.line)
        for row in every:
            # An old row is left standing when the course changes under it. Its mark is reviewed.
            same = [one for one in earlier if _as_told(one.ruling) == _as_told(row.ruling)]
            if not any(isinstance(row.ruling, Extension) or _says(one, row) for one in same):
                self._check(row)
        return every

    def _check(self, row: Override) -> None:
        try:
            if isinstance(row.ruling, Score):
                bounds.check_score(row.ruling, row.exercises, self.policy, extra=row.extra_credit)
            elif isinstance(row.ruling, Extension):
                bounds.check_extension(row.ruling, row.exercises, self.policy)
        except ValueError as error:
            is_score = isinstance(row.ruling, Score)
            remedy = " For extra credit, write yes in a column `extra`." if is_score else ""
            raise ValueError(f"row {row.line}: {error}{remedy}") from None

    def _decision(self, row: Override, who: str) -> Decision:
        """It is about the work that staff could see. If there was none, it is about this run's."""
        every = self.histories[who].attempts
        seen = every[: self.attempts_before.get(who, 0)]
        if not any(set(one.exercises) & set(row.exercises) for one in seen):
            seen = every
        made = new_decision(row.ruling, row.exercises, self.histories[who], row.by, row.comment)
        told = row.assignment or worked_for(self.histories[who], row.exercises)
        assignment = self.policy.assignment_of(row.exercises, told)
        if who == EVERYONE.student.id and row.beside and not told:
            assignment = sitting_now(self.policy, row.beside)
        through = "" if who == row.student else row.student
        made = replace(made, assignment=assignment, is_for_one=not row.for_team)
        return replace(made, last_attempt=len(seen), through=through)

    def _names(self) -> dict[str, set[str]]:
        """The ids that each name in a row can mean. A team's means one who was in no other.

        A name that is both a student's id and a team's is the student's.
        """
        people = (history.person for history in self.histories.values())
        students = [person.student for person in people if person != EVERYONE] + self.waiting
        names: dict[str, set[str]] = {}
        for student in students:
            for key in student.keys.values():
                names.setdefault(folded(key), set()).add(student.id)
        teams: dict[str, set[str]] = {}
        for who, history in reversed(self.histories.items()):
            joined = {folded(one.team) for one in history.attempts if one.team}
            if len(joined) == 1 and not is_dropped(history):
                teams[joined.pop()] = {who}
        ids = {folded(one.id): {one.id} for one in students}
        # Beside the folder `Li`, the folder `li` has the id li~2.
        entries = {
            one.keys["entry"]: {one.id} for one in students if "~" in one.id and "entry" in one.keys
        }
        exact = {one.id: {one.id} for one in students}
        dropped = {who for who, history in self.histories.items() if is_dropped(history)}
        by_id = ids | entries | exact
        present = {name: who for name, who in by_id.items() if not who <= dropped}
        return names | by_id | teams | present


def _is_like(earlier: Decision, row: Override) -> bool:
    return (
        earlier.is_total if isinstance(row.ruling, Score) else isinstance(earlier.ruling, Extension)
    )


def _says(earlier: Decision, row: Override | Decision) -> bool:
    """Whether the row is as it was, in the words of a report."""
    return (_as_told(earlier.ruling), earlier.comment) == (_as_told(row.ruling), row.comment)


def _as_told(ruling: AnyRuling) -> object:
    if not isinstance(ruling, Extension):
        return ruling
    days = ruling.days + ruling.hours / 24
    return f"{ruling.until:%Y-%m-%d %H:%M}" if ruling.until else f"{days:.3g}"
