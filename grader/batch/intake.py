"""Adding a download to the gradebook: who is in it, and who is not."""

from collections.abc import Collection, Sequence
from datetime import datetime, timezone, tzinfo

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError, nearest
from grader.gradebook import identity, teams
from grader.gradebook.attempts import handed_in_for
from grader.gradebook.database import Gradebook
from grader.gradebook.deciding import new_decision
from grader.gradebook.decisions import is_dropped
from grader.gradebook.new_attempts import hand_in
from grader.gradebook.records import Attempt, Choice, Drop, History, Person, Policy
from grader.lms.download import Entry, read_entry, saved_at
from grader.result import Student
from grader.text import folded, listed, printable, share_no_word


class Intake(Struct):
    """What a download did to the class. The histories have no verdicts."""

    histories: dict[str, History] = {}  # by id
    attempts_before: dict[str, int] = {}
    named: set[str] = set()  # by --only
    waiting: list[Student] = []  # in the download, but left for a later run by --only
    notes: list[str] = []


def take_in(
    gradebook: Gradebook,
    entries: Sequence[Entry],
    assignments: dict[str, str],
    policy: Policy,
    only: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> Intake:
    """`assignments` has the exercises of this run, each with its assignment if that is known."""
    selected = tuple(assignments)
    stored = {one.number: gradebook.history_without_verdicts(one) for one in gradebook.people()}
    arrived = _recognised(entries, stored, selected)
    everyone = {number: one.person for number, one in stored.items()}
    everyone |= {person.number: person for _, person in arrived}
    intake = Intake(named=_ids(only, everyone))
    taken = {}
    for arrival, person in arrived:
        if not only or person.student.id in intake.named:
            taken[person.number] = arrival
            stored[person.number] = replace(
                stored.get(person.number, History(person)), person=person
            )
            gradebook.keep_person(person)
        elif person.number not in stored:
            intake.waiting.append(person.student)

    members: dict[str, list[History]] = {}  # by team
    for number, arrival in taken.items():
        if arrival.handin and arrival.handin.team:
            members.setdefault(arrival.handin.team, []).append(stored[number])
    dropped = _ids(drop, everyone)
    held = gradebook.state(Policy).exercises
    added = tuple(name for name in selected if name not in held)
    absent, dissolved = [], []
    for number, history in stored.items():
        who = history.person.student.id
        intake.histories[who] = history
        intake.attempts_before[who] = len(history.attempts)
        entry = taken.get(number)
        _widen(gradebook, history, assignments, added)
        if entry and entry.handin:
            intake.notes += _add_attempts(
                gradebook, history, entry, assignments, policy.zone, chosen=who in intake.named
            )
        # A team that was graded as one student gives way to its members.
        if who in members and not (entry or is_dropped(history)):
            dissolved.append(history)
        if who in dropped or (who in members and not entry):
            _set_dropped(gradebook, history, dropped=True)
        elif who in intake.named:
            _set_dropped(gradebook, history, dropped=False)
        if (
            not (entry and entry.handin)
            and _has_attempt(history, selected)
            and not is_dropped(history)
        ):
            absent.append(who)
    for team in dissolved:
        for member in members[team.person.student.id]:
            teams.pass_on(gradebook, team, member)
    for histories in members.values():
        _share_extensions(gradebook, histories, intake, assignments, policy)
    if absent and not only:
        intake.notes.append(
            f"The work of {listed(absent, 10)} is from an earlier run. --drop ID takes a student "
            "out."
        )
    if intake.waiting:
        intake.notes.append(
            f"{len(intake.waiting)} of the students are not graded yet. Run without --only."
        )
    intake.histories = dict(sorted(intake.histories.items()))
    return intake


def _share_extensions(
    gradebook: Gradebook,
    team: Sequence[History],
    intake: Intake,
    assignments: dict[str, str],
    policy: Policy,
) -> None:
    """One that was granted before the team first handed in could not reach the others then."""
    for assignment in set(assignments.values()):
        exercises = [name for name in assignments if assignments[name] == assignment]
        members = []
        for history in team:
            earlier = history.attempts[: intake.attempts_before[history.person.student.id]]
            own = (one for one in earlier if assignment in {*one.assignments.values(), ""})
            work = ((one, name) for one in own for name in one.exercises)
            settled = {name for one, name in work if teams.is_settled(history, policy, one, name)}
            members.append((history, settled))
        teams.share_extensions(gradebook, members, assignment, exercises, policy)


def enrol(
    gradebook: Gradebook, students: Sequence[Student], taken: Collection[int] = ()
) -> list[Person]:
    """The person that each of these is, known or new. Those `taken` are left as they are."""
    stored = {one.number: gradebook.history_without_verdicts(one) for one in gradebook.people()}
    people = [person for _, person in _recognised(list(map(Entry, students)), stored, ())]
    for person in (one for one in people if one.number not in taken):
        gradebook.keep_person(person)
    return people


def enrol_from_roster(gradebook: Gradebook, students: Sequence[Student]) -> list[Person]:
    """An email that staff have corrected no longer stands for that student."""
    before = {one.number: one.student for one in gradebook.people()}
    people = []
    for told, person in zip(students, enrol(gradebook, students), strict=True):
        old = before.get(person.number, told)
        email, old_email = (folded(one.keys.get("email", "")) for one in (told, old))
        if "@" in email and "@" in old_email and email != old_email:
            if share_no_word(told.name, old.name):
                raise GraderError(
                    f"{told.name} has the id {told.id}, which is that of {old.name}. Give them "
                    "another. If they are one person, change the name and the email one at a time."
                )
            labels = tuple(one for one in person.labels if one != ("email", old_email))
            person = replace(person, labels=labels)
            gradebook.keep_person(person)
        people.append(person)
    return people


def _add_attempts(
    gradebook: Gradebook,
    history: History,
    entry: Entry,
    assignments: dict[str, str],
    zone: tzinfo,
    *,
    chosen: bool,
) -> list[str]:
    """Returns notes for staff. If `chosen`, the entry counts even against a later attempt."""
    assert entry.handin
    saved, selected = saved_at(entry), tuple(assignments)
    sittings, numbers = entry.handin.sittings, {}
    for index, (time, upload) in enumerate(read_entry(entry)):
        own = sittings[index].exercises if sittings else selected
        moment = time.replace(tzinfo=time.tzinfo or zone).timestamp() if time else 0
        is_of_later_work = saved < moment <= entry.timed_at  # by a newer worksheet
        arriving = Attempt(
            number=len(history.attempts) + 1,
            upload=upload.digest(),
            files=upload.names,
            exercises=own,
            is_for_these_alone=bool(sittings),
            assignments={name: assignments[name] for name in own if assignments[name]},
            submitter=replace(entry.student, submitted=None if is_of_later_work else time),
            rank=entry.handin.rank,
            team=entry.handin.team,
            seen=datetime.now(timezone.utc),
            saved=saved,
        )
        numbers[own] = hand_in(gradebook, history, arriving, upload, entry.timed_at).number
    latest = {name: number for own, number in numbers.items() for name in own}
    if all(handed_in_for(history, name)[0].number == latest[name] for name in latest):
        return []
    if not chosen:
        who = history.person.student.id
        return [f"{who} keeps a later attempt than this one. --only takes this one."]
    for own, number in numbers.items():
        gradebook.add_decision(history, new_decision(Choice(number), own, history))
    return []


def _widen(
    gradebook: Gradebook, history: History, assignments: dict[str, str], added: tuple[str, ...]
) -> None:
    """When a run adds exercises to all those that an attempt was for, it counts for them too."""
    for attempt in list(history.attempts):
        missing = tuple(name for name in added if name not in attempt.exercises)
        # Work for an exam does not become work for its resit.
        is_for_another = any(
            assignments.get(name) not in ("", told) for name, told in attempt.assignments.items()
        )
        is_within = set(attempt.exercises) <= assignments.keys() and not is_for_another
        if missing and is_within and not attempt.is_for_these_alone:
            gradebook.add_attempt(history, replace(attempt, exercises=attempt.exercises + missing))


def _recognised(
    entries: Sequence[Entry], stored: dict[int, History], selected: tuple[str, ...]
) -> list[tuple[Entry, Person]]:
    """Each entry with its person, who is new or has what the entry adds."""
    arrivals = []
    blank = {number for number, history in stored.items() if not history.attempts}
    for number, entry in enumerate(entries, max(stored, default=0) + 1):
        labels = identity.labels(entry.student)
        if entry.handin is None:
            blank.add(number)
        elif entry.student.platform == "folder":
            labels += (("entry", printable(entry.handin.parts[0][0])),)
        arrivals.append(Person(number, entry.student, labels))
    found = identity.recognise(
        arrivals,
        [history.person for history in stored.values()],
        blank=blank,
        in_this_assignment={
            number for number, one in stored.items() if _has_attempt(one, selected)
        },
    )
    used = {history.person.student.id.casefold() for history in stored.values()}
    with_work = {person.number for number, person in found.items() if number not in blank}
    recognised = []
    for entry, arrival in zip(entries, arrivals, strict=True):
        known, new = found.get(arrival.number), arrival.student
        if known and entry.handin is None and known.number in with_work:
            continue  # the roster calls them by another name than their work does
        if known is None:
            free = identity.free_id(new.id, used)
            # An export must see that both have a claim on a row with that id.
            keys = new.keys if free == new.id else {"entry": new.id} | new.keys
            person = replace(arrival, student=replace(new, id=free, keys=keys))
        else:
            old = known.student
            # The id that a roster suggested gives way to the one of their first work.
            renamed = known.number in blank and entry.handin and new.id.casefold() not in used
            student = replace(
                old,
                id=new.id if renamed else old.id,
                name=new.name or old.name,
                keys=old.keys | new.keys,
            )
            person = Person(
                known.number, student, tuple(dict.fromkeys(known.labels + arrival.labels))
            )
        used.add(person.student.id.casefold())
        recognised.append((entry, person))
    return recognised


def _ids(typed: Sequence[str], people: dict[int, Person]) -> set[str]:
    ids = {folded(person.student.id): person.student.id for person in people.values()}
    for one in typed:
        if folded(one) not in ids:
            advice = nearest(one, list(ids.values()))
            raise GraderError(f"There is no student {one!r} in these submissions.{advice}")
    return {ids[folded(one)] for one in typed}


def _has_attempt(history: History, exercises: tuple[str, ...]) -> bool:
    return any(set(one.exercises) & set(exercises) for one in history.attempts)


def _set_dropped(gradebook: Gradebook, history: History, *, dropped: bool) -> None:
    if is_dropped(history) != dropped:
        made = replace(new_decision(Drop(), (), history), withdrawn=not dropped)
        gradebook.add_decision(history, made)
