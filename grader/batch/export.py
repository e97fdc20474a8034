"""From a results folder to the files that an LMS takes."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader import atomic
from grader.batch import dealing
from grader.batch.fingerprint import edited_since
from grader.course.course import load_course
from grader.course.settings import Rules
from grader.errors import GraderError, nearest
from grader.gradebook import folder
from grader.gradebook.attempts import marked_for_another, worked_for
from grader.gradebook.database import Gradebook
from grader.gradebook.deadlines import deadline_for, deadline_of, in_course_time, open_until
from grader.gradebook.decisions import in_force, is_dropped
from grader.gradebook.grade import grade, is_current
from grader.gradebook.lateness import free_days_left
from grader.gradebook.records import EVERYONE, Extension, History, Person
from grader.gradebook.state import MARKER, USUAL_OVERRIDES, LastRun
from grader.gradebook.term import reckoned
from grader.lms import platform
from grader.lms.feedback_zip import write_feedback_zip
from grader.lms.platforms import PLATFORMS
from grader.lms.upload import Filled, Zeros, fill_gradebook
from grader.reports import report
from grader.reports.withholding import while_open
from grader.result import Result, Student
from grader.text import listed


class _Reports(Struct, frozen=True):
    result: Result

    def text(self) -> str:
        return report.text(self.result)

    def html(self) -> str:
        return report.html(self.result)


class Export:
    """The marks of one assignment, provided that they are the last word."""

    def __init__(self, root: Path, gradebook: Gradebook, names: Sequence[str]) -> None:
        self._root, self._gradebook = root, gradebook
        self._last_run, self._policy = gradebook.state(LastRun), gradebook.policy()
        self._require_finished()
        self._exercises = self._selected(names)
        typed = {name.casefold() for name in names}
        self._assignments = {name for name in self._policy.rules if name.casefold() in typed}
        self._require_same_rules()
        self._people: dict[str, Person] = {}
        self._dropped: list[Student] = []
        self._extended_apart: list[str] = []  # who have more time, and are in no download
        self.results: list[Result] = []
        for person in gradebook.people():
            history = gradebook.history(person)
            if is_dropped(history):
                self._dropped.append(person.student)
            else:
                self._require_settled(history)
                self._people[person.student.id] = person
                if self._has_only_an_extension(history):
                    self._extended_apart.append(person.student.id)
                self.results.append(_total_only(grade(history, self._policy, self._exercises)))

    def write_gradebook(
        self, sheet: Path, column: str | None, out: Path, *, zero_missing: bool = False
    ) -> Filled:
        self._protect(out, sheet)
        zeros = self._zeros() if zero_missing else None
        filled = fill_gradebook(sheet, self.results, column, self._objection, zeros)
        atomic.write(out, filled.content)
        return filled

    def write_feedback(self, out: Path) -> list[str]:
        def reports(student: Student) -> _Reports:
            result = grade(self._history(student), self._policy, self._exercises)
            exercises = (
                while_open(one, "marks") if self._has_a_resit_to_come(one.name) else one
                for one in result.exercises
            )
            return _Reports(replace(result, exercises=tuple(exercises)))

        self._protect(out)
        ready, left_out = [], []
        for result in self.results:
            assert result.student
            reason = self._for_another(result.student) or self._may_have_more_time(result)
            if reason := reason or self._still_hidden(result.student):
                left_out.append(f"{result.student.id}: {reason}")
            else:
                ready.append(result)
        if left_out and not ready:
            raise GraderError(
                f"No report can be given out ({left_out[0]}). For hidden results before an "
                'assignment closes, write show = "all" under it.'
            )
        return write_feedback_zip(out, ready, reports) + left_out

    def _still_hidden(self, student: Student) -> str:
        """Why they may not yet see their hidden results, or nothing."""
        policy, history = self._policy, self._history(student)
        ends = []
        for name in self._exercises:
            sittings = self._sittings(name)
            opened = (one for one in sittings if sittings[one].has_opened(policy.zone))
            for sitting in {worked_for(history, [name]), *self._assignments, *opened}:
                if deadline_for(history, policy, name, sitting).rules.show != "all":
                    ends.append(open_until(history, policy, [name], sitting))
        last = max(filter(None, ends), default=None)
        return f"can hand in until {in_course_time(last, policy)}" if last else ""

    def _has_a_resit_to_come(self, exercise: str) -> bool:
        """Students must learn whether to resit, but not what its hidden checks look for."""
        sittings, zone = self._sittings(exercise).values(), self._policy.zone
        return any(one.show != "all" and not one.has_opened(zone) for one in sittings)

    def _sittings(self, exercise: str) -> dict[str, Rules]:
        """The assignments that set it."""
        policy = self._policy
        names = policy.exercises[exercise].deadlines.keys() & policy.groups & policy.rules.keys()
        return {name: policy.rules[name] for name in names}

    def _zeros(self) -> Zeros:
        if set(self._last_run.partial) & set(self._exercises):
            raise GraderError(
                "The last run took only some students, so others may have work. Grade again "
                "without --only before you give zeros."
            )
        if until := self._open_until(History(EVERYONE)):
            raise GraderError(
                f"Students can hand in until {in_course_time(until, self._policy)}. Give zeros "
                "after that."
            )
        saved = [self._last_run.downloaded.get(name, time.time()) for name in self._exercises]
        seen = datetime.fromtimestamp(min(saved), timezone.utc)
        if until := self._open_until(History(EVERYONE), seen):
            raise GraderError(
                f"The download is from {in_course_time(seen, self._policy)}, and students could "
                f"hand in until {in_course_time(until, self._policy)}. Grade a new one before you "
                "give zeros. If you unzipped it, grade the zip itself, which tells its date."
            )
        ends = {
            who: self._open_until(self._history(person.student), seen)
            for who, person in self._people.items()
        }
        still_open = {who: in_course_time(end, self._policy) for who, end in ends.items() if end}
        return Zeros(still_open, self._dropped, self._hides_teams)

    @cached_property
    def _hides_teams(self) -> bool:
        """The download names only one member of each."""
        everyone = History(EVERYONE)
        rules = (deadline_for(everyone, self._policy, name).rules for name in self._exercises)
        platforms = {person.student.platform for person in self._people.values()}
        hides = any(lms.hides_teams for name, lms in PLATFORMS.items() if name in platforms)
        return hides and any(one.teams for one in rules)

    def _has_only_an_extension(self, history: History) -> bool:
        """One that would go to their team, if that were known."""
        exported = set(self._exercises)
        has_work = any(exported & set(one.exercises) for one in history.attempts)
        return not has_work and any(
            isinstance(one.ruling, Extension) and exported & set(one.exercises)
            for one in in_force(history.decisions)
            if not one.is_for_one
        )

    def _may_have_more_time(self, result: Result) -> str:
        if not (result.student and self._extended_apart and self._hides_teams):
            return ""
        history = self._history(result.student)
        is_late = any(
            deadline_of(history, self._policy, name, attempt).days_late(attempt)
            for attempt in history.attempts
            for name in set(attempt.exercises) & set(self._exercises)
        )
        if not is_late:
            return ""
        return (
            f"late, and the download does not say whether {listed(self._extended_apart)}, with an "
            "extension, is in their team. Give that extension to the member whom the download "
            "names instead, or write no in its column `team`"
        )

    def _open_until(self, history: History, at: datetime | None = None) -> datetime | None:
        names = self._assignments or [""]
        ends = (open_until(history, self._policy, self._exercises, name, at) for name in names)
        return max(filter(None, ends), default=None)

    def _history(self, student: Student) -> History:
        return self._gradebook.history(self._people[student.id])

    def _objection(self, result: Result, row: platform.Person) -> str:
        reason = result.student and self._for_another(result.student)
        return reason or self._may_have_more_time(result) or self._late_by_the_sheet(result, row)

    def _for_another(self, student: Student) -> str:
        if len(self._assignments) != 1:
            return ""
        [assignment] = self._assignments
        history = reckoned(self._history(student), self._policy)
        other = marked_for_another(history, self._policy, self._exercises, assignment)
        return other and f"their mark is from their work for {other}"

    def _late_by_the_sheet(self, result: Result, row: platform.Person) -> str:
        """Moodle's worksheet may show a time that the run did not have."""
        if not (result.student and row.submitted) or result.student.submitted:
            return ""
        history = self._history(result.student)
        days_left = free_days_left(reckoned(history, self._policy), self._policy)
        own = [one for one in history.attempts if set(one.exercises) & set(self._exercises)]
        for one in own[-1:]:
            timed = replace(one, submitter=replace(one.submitter, submitted=row.submitted))
            history.attempts[one.number - 1] = timed
        has_same_days = free_days_left(reckoned(history, self._policy), self._policy) == days_left
        if has_same_days and grade(history, self._policy, self._exercises).score == result.score:
            return ""
        return (
            "late by this worksheet, which the run did not have. Download the work again, and "
            "grade that with the worksheet as --roster"
        )

    def _selected(self, names: Sequence[str]) -> list[str]:
        exercises = self._policy.exercises
        if not names:
            if all(set(one.graded_with) < set(exercises) for one in exercises.values()):
                sets = dict.fromkeys(one.assignment or name for name, one in exercises.items())
                raise GraderError(
                    f"{self._root} holds several assignments. Name what to export with -e: "
                    f"{listed(list(sets), 20)}."
                )
            return list(exercises)
        every = {name: (name,) for name in exercises} | self._policy.groups
        groups = {name.casefold(): set(parts) & set(exercises) for name, parts in every.items()}
        chosen: set[str] = set()
        for name in names:
            parts = groups.get(Path(name).name.removesuffix(".py").casefold())
            if not parts:
                advice = nearest(name, [known for known in groups if groups[known]])
                raise GraderError(f"{self._root} holds no marks for {name!r}.{advice}")
            self._require_whole(name, parts)
            chosen |= parts
        return [name for name in exercises if name in chosen]

    def _require_whole(self, name: str, graded: set[str]) -> None:
        """Or else a part of an assignment would be scaled up to the whole."""
        assignments = {self._policy.exercises[one].assignment for one in graded}
        for assignment in (one for one in assignments if one.casefold() == name.casefold()):
            if lacking := sorted(set(self._policy.groups.get(assignment, ())) - graded):
                raise GraderError(
                    f"{assignment} has no marks yet for {listed(lacking)}. Grade it with "
                    f"-e {assignment}, or name the exercises to export."
                )

    def _require_finished(self) -> None:
        if not self._last_run.finished:
            raise self._unfinished()
        folder.require_overrides_read(self._root, self._last_run)

    def _require_same_rules(self) -> None:
        """An export needs no course. Where it is at hand, it must be the one that was used."""
        root = self._last_run.course and self._last_run.course.find(self._root)
        if not (root and (root / "exercises").is_dir()):
            return
        course, policy = load_course(root), self._policy
        used = {name: policy.exercises[name].fingerprint for name in self._exercises}
        if edited := edited_since(course, used):
            raise GraderError(
                f"The course has changed since {listed(edited)} was graded. Grade again first."
            )
        for exercise in (one for one in course.exercises if one.variants and one.name in used):
            histories = list(
                map(self._gradebook.history_without_verdicts, self._gradebook.people())
            )
            if dealing.is_dealt_otherwise(exercise, histories):
                raise GraderError(
                    f"The {exercise.deals_file.name} of {exercise.name} has changed since it was "
                    "graded. Grade again first."
                )
        shares_days = policy.late and policy.late.free_days  # then one deadline moves another mark
        unrecorded = policy.groups.keys() - policy.rules.keys()  # an earlier release kept no rules
        for name in course.settings.assignments.keys() - unrecorded:
            before, now = set(policy.groups.get(name, ())), set(course.groups[name])
            old, new = policy.rules.get(name, Rules()), course.settings.rules(name)
            marking = ("due", "closes", "late", "counts", "show", "teams")
            has_moved = any(getattr(old, one) != getattr(new, one) for one in marking)
            has_moved |= course.settings.timezone != policy.timezone
            is_exported = (before | now) & set(self._exercises)
            is_graded = before & policy.exercises.keys()
            if (is_exported and (has_moved or before != now)) or (
                has_moved and shares_days and is_graded
            ):
                raise GraderError(
                    f"The deadline, the rules or the exercises of {name} have changed in the "
                    "course since the last run. Grade again first."
                )

    def _require_settled(self, history: History) -> None:
        if not is_current(history, self._policy, self._exercises):
            raise self._unfinished()
        for decision in in_force(history.decisions):
            covered = set(decision.exercises) & set(self._policy.exercises)
            if (
                decision.is_total
                and covered & set(self._exercises)
                and covered - set(self._exercises)
            ):
                raise GraderError(
                    f"Staff set one total for {history.person.student.id} on "
                    f"{listed(decision.exercises)}, "
                    "which cannot be split. Export them together, or name an assignment in that "
                    "row."
                )

    def _unfinished(self) -> GraderError:
        return GraderError(f"The last run into {self._root} did not finish everyone. Grade again.")

    def _protect(self, out: Path, *inputs: Path) -> None:
        last_run = self._last_run
        own = (folder.DATABASE, MARKER, USUAL_OVERRIDES, *folder.VIEW_FILES)
        locations = [last_run.submissions, *last_run.rosters.values()]
        locations += [source.location for source in last_run.sources.values()]
        kept = [*inputs, *(self._root / name for name in own)]
        kept += [path for one in locations if one for path in one.places(self._root)]
        if out.resolve() in {path.resolve() for path in kept}:
            raise GraderError(
                f"{out} is needed as it is, and would be overwritten. Name another file."
            )


@contextlib.contextmanager
def exporting(root: Path, names: Sequence[str]) -> Iterator[Export]:
    folder.require_results(root)
    with folder.claimed(root) as gradebook:
        yield Export(root, gradebook, names)


def _total_only(result: Result) -> Result:
    """A large class's whole results would not fit in last_run."""
    vouched = any(exercise.started for exercise in result.exercises)
    return replace(result, exercises=(), problem="" if vouched else result.problem)
