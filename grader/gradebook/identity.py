"""Telling which known student a name in a download is.

Each has labels: pairs of a kind and a value. They are tried from the strongest kind to the weakest,
and a label counts only if it fits one person on each side.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from grader.gradebook.records import Person
from grader.lms.platforms import PLATFORMS
from grader.result import Student
from grader.text import folded

Label = tuple[str, str]

_KINDS = (
    *("entry", "canvas_id", "brightspace_id", "id", "student_number", "username", "email"),
    *("roster_id", "any_id", "attachment", "folded_id", "name"),
)
# A person has one of each, so two different values are two people.
_UNIQUE = ("canvas_id", "brightspace_id", "student_number", "username", "email", "roster_id")
_UNDER_ID = ("roster_id", "student_number", "username")  # what a column headed "id" may hold
_FROM_KEYS = {kind: kind for kind in (*_UNIQUE, "moodle_id")} | {"id": "roster_id"}


def labels(student: Student) -> tuple[Label, ...]:
    """Letter case counts in an id, as `Li` and `li` can be two folders."""
    ids = [student.id, *([student.keys["entry"]] if "entry" in student.keys else [])]
    keys = [
        (_FROM_KEYS[kind], folded(value))
        for kind, value in student.keys.items()
        if kind in _FROM_KEYS and (kind != "email" or "@" in value)  # many may have "n/a"
    ]
    others = PLATFORMS[student.platform].labels(student)
    return (*(("id", one) for one in ids), ("folded_id", folded(student.id)), *keys, *others)


def recognise(
    arrivals: Sequence[Person],
    known: Sequence[Person],
    *,
    blank: Collection[int],
    in_this_assignment: Collection[int],
) -> dict[int, Person]:
    """The known person for each arrival that has one, by the arrival's number.

    Arrivals have numbers that no known person has. `blank` has the numbers, on either side, of
    those who have handed in nothing.
    """
    found: dict[int, Person] = {}
    taken: set[int] = set()
    worked: set[int] = set()  # those of the taken whose arrival has work
    for kind in _KINDS:
        holders = _by_value(known, kind)
        claims = Counter(value for arrival in arrivals for value in _values(arrival, kind))
        for arrival in (one for one in arrivals if one.number not in found):
            values = _values(arrival, kind)
            fitting = {one.number: one for value in values for one in holders[value]}
            candidates = list(fitting.values())
            if len(candidates) > 1 or any(claims[value] > 1 for value in values):
                candidates = [one for one in candidates if one.student.id == arrival.student.id]
            if len(candidates) != 1:
                continue
            [person] = candidates
            is_roster_row = arrival.number in blank and kind in _UNIQUE and person.number in worked
            if person.number in taken and not is_roster_row:
                continue
            if kind == "folded_id" and not (arrival.number in blank or person.number in blank):
                continue
            if not _differ(arrival, person, kind, person.number in in_this_assignment):
                found[arrival.number] = person
                taken.add(person.number)
                worked |= set() if arrival.number in blank else {person.number}
    return found


def free_id(wanted: str, used: Collection[str]) -> str:
    """Ids name files, so they must differ in more than letter case. `used` are case-folded."""
    candidate, number = wanted, 1
    while candidate.casefold() in used:
        number += 1
        candidate = f"{wanted}~{number}"
    return candidate


def _differ(arrival: Person, person: Person, matched: str, same_assignment: bool) -> bool:
    """Whether a label that is stronger than the one that matched shows them to be two people."""
    kinds = [kind for kind in _KINDS[: _KINDS.index(matched)] if kind in _UNIQUE]
    if same_assignment and matched == "name":  # Moodle's numbers hold within an assignment
        kinds.append("moodle_id")
    names = [set(folded(one.student.name).replace(",", " ").split()) for one in (arrival, person)]
    if matched == "email" and all(names) and names[0] != names[1]:  # it may be an office's address
        kinds.append("roster_id")
    pairs = [(_values(arrival, kind), _values(person, kind)) for kind in kinds]
    return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in pairs)


def _values(person: Person, kind: str) -> set[str]:
    kinds = _UNDER_ID if kind == "any_id" else (kind,)
    return {value for one, value in person.labels if one in kinds}


def _by_value(people: Sequence[Person], kind: str) -> dict[str, list[Person]]:
    holders = defaultdict(list)
    for person in people:
        for value in _values(person, kind):
            holders[value].append(person)
    return holders
