"""Who a platform's user is here."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.intake import enrol
from grader.digest import digest
from grader.gradebook.database import Gradebook
from grader.gradebook.decisions import deals
from grader.gradebook.records import Deal, Person
from grader.lms.layouts import as_id
from grader.result import Student
from grader.server.accounts import Account, Key, Role
from grader.server.lti.records import Member, Place
from grader.server.state import Server, history_of
from grader.server.store import Records
from grader.server.working import Draft
from grader.text import folded, printable, share_no_word

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"


class User(NamedTuple):
    subject: str
    name: str = ""
    email: str = ""
    number: str = ""  # the institution's

    def as_student(self, issuer: str) -> Student:
        keys = {"student_number": self.number, "email": self.email}
        id = as_id(self.number or self.email or self.own_id(issuer))
        return Student(id, printable(self.name), keys={k: v for k, v in keys.items() if v})

    def own_id(self, issuer: str) -> str:
        return f"lms-{digest(issuer, self.subject)[:10]}"


def role_of(roles: Iterable[str]) -> Role | None:
    """Only roles in the course count, since a teacher of one may be a student of another."""
    own = {role.removeprefix(_MEMBERSHIP).lstrip("#/") for role in roles}
    if "Learner" in own:  # Open edX adds a forum's roles to a learner's
        return "student"
    if own & {"Instructor#TeachingAssistant", "Instructor#Grader"}:  # these come with Instructor
        return "marker"
    return "instructor" if own & {"Instructor", "Administrator"} else None


def staff_account(user: User, place: Place, role: Role) -> Account:
    id = user.own_id(place.issuer)
    return Account(id, printable(user.name or user.email) or id, role)


def student_accounts(server: Server, place: Place, users: Sequence[User]) -> list[Account]:
    """A newcomer joins the student who has their number or email, unless another user has."""
    with server.books.open(to_change=True) as gradebook:
        with server.store.open() as records:
            members = {one: records.get(Member, _key(place, one)) for one in users}
            new = [one for one, member in members.items() if member is None]
            known = records.all(Member).values()
        taken = {member.person for member in known if member.issuer == place.issuer}
        taken |= _strangers(gradebook, {member.person for member in known} - taken, users)
        everyone = gradebook.people() if new else []
        students = [_without_anothers_number(one, everyone).as_student(place.issuer) for one in new]
        people = enrol(gradebook, students, taken) if new else []
        for user, person in zip(new, people, strict=True):
            if person.number in taken:
                apart = Student(user.own_id(place.issuer), printable(user.name))
                [person] = enrol(gradebook, [apart])
            taken.add(person.number)
            members[user] = Member(place.issuer, user.subject, person.number)
        gradebook.commit()
        found, moved = [], _joined_later(gradebook, members, taken)
        left = {user: member.person for user, member in members.items() if member}
        members |= moved
        with server.store.open() as records:
            for user, member in members.items():
                student = member and gradebook.person(member.person)
                assert member and student
                if place.key not in member.places or user in moved:
                    places = tuple(dict.fromkeys((*member.places, place.key)))
                    records.put(_key(place, user), replace(member, places=places))
                found.append(records.get(Account, str(student.number)) or Account.of(student))
                if user in moved:
                    _hand_over(records, str(left[user]), found[-1])
    if new or moved:
        server.note_change()
    return found


def _strangers(gradebook: Gradebook, elsewhere: set[int], users: Sequence[User]) -> set[int]:
    """Of those who came by another platform. Its numbers may be another institution's."""
    emails = {("email", folded(user.email)) for user in users}
    people = filter(None, map(gradebook.person, elsewhere))
    return {person.number for person in people if emails.isdisjoint(person.labels)}


def _joined_later(
    gradebook: Gradebook, members: Mapping[User, Member | None], taken: set[int]
) -> dict[User, Member]:
    """Those with no work here yet, whose email or number now tells their student. Once only."""
    free = [person for person in gradebook.people() if person.number not in taken]
    moved = {}
    for user, member in members.items():
        same = [one for one in free if _is_known_as(one, user)]
        if not member or member.has_moved or len(same) != 1:
            continue
        left, joined = (history_of(gradebook, number) for number in (member.person, same[0].number))
        if left.attempts or not all(isinstance(one.ruling, Deal) for one in left.decisions):
            continue
        seen, own = deals(left), deals(joined)
        if any(own[name].variant != seen[name].variant for name in seen.keys() & own.keys()):
            continue
        for decision in left.decisions:  # they keep the variants that they have seen
            gradebook.add_decision(joined, replace(decision, last_attempt=len(joined.attempts)))
        moved[user] = replace(member, person=same[0].number, has_moved=True)
        free.remove(same[0])
    return moved


def _is_known_as(person: Person, user: User) -> bool:
    by_number = _has_number(person, user) and not _is_someone_else(person, user)
    return by_number or ("email", folded(user.email)) in person.labels


def _has_number(person: Person, user: User) -> bool:
    is_its_id = bool(user.number) and folded(user.number) == folded(person.student.id)
    return is_its_id or ("student_number", folded(user.number)) in person.labels


def _is_someone_else(person: Person, user: User) -> bool:
    """Both have an email and a name, and neither agrees."""
    emails = {value for kind, value in person.labels if kind == "email"}
    has_other_email = bool(user.email and emails) and folded(user.email) not in emails
    return has_other_email and share_no_word(person.student.name, user.name)


def _without_anothers_number(user: User, people: Sequence[Person]) -> User:
    """A roster may have a mistyped id, which is this user's number."""
    is_taken = any(_has_number(one, user) and _is_someone_else(one, user) for one in people)
    return user._replace(number="") if is_taken else user


def _hand_over(records: Records, old: str, account: Account) -> None:
    """The keys and the drafts of the account that they leave, so that no work goes to that."""
    records.put(account.handle, account)
    for name, key in records.all(Key).items():
        if key.account == old:
            records.put(name, replace(key, account=account.handle))
    drafts = records.all(Draft)
    for name, draft in drafts.items():
        handle, _, exercise = name.partition(" ")
        if handle == old and f"{account.handle} {exercise}" not in drafts:
            records.put(f"{account.handle} {exercise}", draft)


def _key(place: Place, user: User) -> str:
    return f"{place.issuer} {user.subject}"
