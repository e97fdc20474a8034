"""Who has which variant. Handouts are recorded in the course, and marks in the gradebook."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import atomic
from grader.batch.own_course import nearby_results
from grader.course.course import Course, seed_for
from grader.course.exercise import Exercise
from grader.engine import Judge
from grader.engine.variants import Drawn
from grader.errors import GraderError
from grader.gradebook import attempts, database
from grader.gradebook.database import Gradebook
from grader.gradebook.deciding import new_decision
from grader.gradebook.decisions import deals
from grader.gradebook.folder import DATABASE
from grader.gradebook.records import Deal, History
from grader.lms.platform import Person
from grader.lms.platforms import PLATFORMS
from grader.lms.roster import students_of
from grader.lms.sheets import Sheet, join
from grader.result import Platform, Student
from grader.spreadsheet import Row
from grader.text import folded

DEALER = "the grader"


class Holder(Struct, frozen=True):
    """Someone who was given a handout, as the roster had them."""

    variant: int
    keys: dict[str, str]
    name: str = ""
    team: str = ""
    platform: Platform = "folder"


class Handouts(Struct):
    """An exercise's `dealt.json`."""

    format: int = 1
    digests: dict[int, str] = {}  # of the variants that were handed out
    holders: list[Holder] = []


def read_handouts(exercise: Exercise, pool: Sequence[Drawn]) -> Handouts:
    """An edit that has changed any of their variants is refused."""
    found = _as_recorded(exercise)
    for number in {holder.variant for holder in found.holders}:
        remedy = f"If no handout has gone out yet, delete its {exercise.deals_file.name} instead."
        _require_unchanged(exercise, pool, number, found.digests.get(number), remedy)
    return found


def _as_recorded(exercise: Exercise) -> Handouts:
    path = exercise.deals_file
    try:
        found = (
            msgspec.json.decode(path.read_bytes(), type=Handouts) if path.exists() else Handouts()
        )
    except msgspec.DecodeError as error:
        raise GraderError(f"{path.name} of {exercise.name} is damaged ({error}).") from None
    if found.format != 1:
        raise GraderError(f"{path.name} of {exercise.name} needs a later statgrade. Upgrade it.")
    return found


def is_dealt_otherwise(exercise: Exercise, histories: Sequence[History]) -> bool:
    """Whether the course's record has been corrected since these students were marked."""
    listed = _variants_of([one.person.student for one in histories], _as_recorded(exercise))
    stored = (deals(history).get(exercise.name) for history in histories)
    pairs = zip(listed, stored, strict=True)
    return any(
        old and not old.is_shown and new not in (0, old.variant.number) for new, old in pairs
    )


def _require_unchanged(
    exercise: Exercise, pool: Sequence[Drawn], number: int, digest: str | None, remedy: str
) -> None:
    if not 0 < number <= len(pool) or digest not in (None, pool[number - 1].digest):
        raise GraderError(
            f"Variant {number} of {exercise.name} has been dealt, and the course no longer gives "
            "the same. Undo the change to its variant.py, to its number of `variants` or to the "
            f"seed. {remedy}"
        )


def by_identity(course: Course, exercise: Exercise, identity: str) -> int:
    own = seed_for(course.seed, exercise.first_name, f"dealt to {folded(identity)}")
    return own % exercise.variants + 1


def hand_out(judge: Judge, roster: Sheet) -> tuple[dict[str, dict[str, int]], dict[Path, bytes]]:
    """Each student's variants by their id, and the records to keep once they have them."""
    platform, listed = roster.lms.name, students_of(roster)
    people, students = [person for person, _ in listed], [student for _, student in listed]
    dealt: dict[str, dict[str, int]] = {student.id: {} for student in students}
    records = {}
    for name, pool in judge.pools.items():
        exercise = judge.undealt.one(name)
        record = read_handouts(exercise, pool)
        known = _variants_of(students, record)
        kinds = {kind for holder in record.holders for kind in holder.keys}
        if kinds and not any(known) and all(kinds.isdisjoint(one.keys) for one in people):
            raise GraderError(
                f"{name} was handed out by a roster that has no column in common with this one, so "
                "everyone would get a second variant. Add the new students to that roster."
            )
        teams = {folded(one.team): one.variant for one in record.holders if one.team}
        of_teams: dict[str, int] = {}  # as this roster has them
        for person, student, number in zip(people, students, known, strict=True):
            if not number:
                identity = f"team {person.team}" if person.team else student.id
                number = teams.get(folded(person.team)) or by_identity(
                    judge.undealt, exercise, identity
                )
                record.holders.append(
                    Holder(number, person.keys, person.name, person.team, platform)
                )
            if person.team and of_teams.setdefault(folded(person.team), number) != number:
                raise GraderError(
                    f"{student.id} and their team {person.team} were given different variants of "
                    f"{name}. Keep the teams as they were. Or take whoever has moved out of its "
                    f"{exercise.deals_file.name}, release again, and give them the new handout."
                )
            record.digests[number] = pool[number - 1].digest
            dealt[student.id][name] = number
        records[exercise.deals_file] = msgspec.json.format(msgspec.json.encode(record)) + b"\n"
    return dealt, records


def keep_records(records: Mapping[Path, bytes]) -> None:
    for path, content in records.items():
        atomic.update(path, content)


def _variants_of(students: Sequence[Student], record: Handouts) -> list[int]:
    """0 for anyone who is not on it beyond doubt."""
    found: list[set[int]] = [set() for _ in students]
    for platform in {holder.platform for holder in record.holders}:
        people = [
            Person(Row(line, [], ""), holder.name, holder.keys, holder.team)
            for line, holder in enumerate(record.holders)
            if holder.platform == platform
        ]
        for numbers, match in zip(found, join(students, PLATFORMS[platform], people), strict=True):
            if not match.doubt:
                numbers.update(record.holders[one.row.line].variant for one in match.candidates)
    return [min(numbers) if len(numbers) == 1 else 0 for numbers in found]


def variants_for(judge: Judge, team: Sequence[str]) -> dict[str, int]:
    """By ids or emails. An exercise is left out unless all are known to have the same variant."""
    first, *others = (_variants_of_one(judge, who) for who in team)
    return {
        name: number
        for name, number in first.items()
        if number and all(other[name] == number for other in others)
    }


def _variants_of_one(judge: Judge, who: str) -> dict[str, int]:
    numbers, shown = {}, _shown_to(who, judge.undealt)
    for name, pool in judge.pools.items():
        exercise = judge.undealt.one(name)
        record = read_handouts(exercise, pool)
        [listed] = _variants_of([Student(who)], record)
        assumed = 0 if record.holders else by_identity(judge.undealt, exercise, who)
        numbers[name] = shown.get(name) or listed or assumed
    return numbers


def _shown_to(who: str, course: Course) -> dict[str, int]:
    """What a server has dealt stands in its results folder."""
    for root in nearby_results(course, Path.cwd()):
        with database.reopened(root / DATABASE) as gradebook:
            for person in gradebook.people():
                if (
                    folded(who) == folded(person.student.id)
                    or ("email", folded(who)) in person.labels
                ):
                    own = deals(gradebook.history_without_verdicts(person))
                    return {name: one.variant.number for name, one in own.items() if one.is_shown}
    return {}


def deal(
    course: Course,
    exercises: Sequence[Exercise],
    pools: Mapping[str, Sequence[Drawn]],
    gradebook: Gradebook,
    histories: Sequence[History],
    *,
    is_shown: bool = False,
    team: str = "",
) -> None:
    """Bring these students' deals up to date. With `is_shown`, they learn theirs from the deal."""
    for exercise in exercises:
        pool = pools.get(exercise.name, [])
        stored = [deals(history).get(exercise.name) for history in histories]
        for kept in filter(None, stored):
            remedy = "Its marks are for those numbers."
            _require_unchanged(exercise, pool, kept.variant.number, kept.digest, remedy)
        if not pool:
            continue
        record = read_handouts(exercise, pool)
        listed = _variants_of([history.person.student for history in histories], record)
        wanted: list[Deal | None] = []
        for history, old, number in zip(histories, stored, listed, strict=True):
            student, is_assumed = history.person.student, not (number or is_shown)
            may_assume = student.platform == "folder" and not record.holders
            if old and old.is_shown:  # a handout with other numbers may be in their hands too
                wanted.append(replace(old, is_assumed=number not in (0, old.variant.number)))
                continue
            if old and not number and (may_assume or not old.is_assumed):
                number, is_assumed = old.variant.number, old.is_assumed and not is_shown
            elif not number and (is_shown or may_assume):
                number = by_identity(course, exercise, f"team {team}" if team else student.id)
            drawn = pool[number - 1]
            wanted.append(
                Deal(drawn.variant, drawn.digest, is_assumed, is_shown) if number else None
            )
        for history, old, new in zip(histories, stored, wanted, strict=True):
            if new != old and (ruling := new or old):
                made = new_decision(ruling, [exercise.name], history, DEALER)
                gradebook.add_decision(history, replace(made, withdrawn=new is None))


def mixed_teams(histories: Sequence[History], names: Sequence[str]) -> set[tuple[int, str]]:
    """The people and exercises for which one file was handed in on several variants."""
    teams: dict[tuple[str, str], dict[int, int]] = {}
    for history in histories:
        for name, own in deals(history).items():
            if name in names and (team := attempts.team(history, name)):
                teams.setdefault((name, team), {})[history.person.number] = own.variant.number
    return {
        (person, name)
        for (name, _), members in teams.items()
        if len(set(members.values())) > 1
        for person in members
    }
