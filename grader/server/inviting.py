"""Personal links for everyone on a roster, and an end to them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.batch.intake import enrol, enrol_from_roster
from grader.errors import GraderError, nearest
from grader.gradebook import folder
from grader.lms.platform import Person
from grader.lms.roster import students_of
from grader.lms.sheets import Sheet
from grader.result import Student
from grader.server import accounts
from grader.server.accounts import Account, Role
from grader.server.store import Store
from grader.text import folded

_NO_GROUP = "default group"  # where Moodle puts all who are in none
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("marker", "ta", "teaching assistant", "grader", "tutor"), "marker"),
    **dict.fromkeys(("instructor", "teacher", "lecturer"), "instructor"),
    **dict.fromkeys(("student", "learner"), "student"),
}


def invite(root: Path, roster: Sheet, url: str, role: Role) -> list[tuple[Account, str]]:
    """Each gets a new link. Those that they had before still work."""
    listed = students_of(roster)
    roles = [_role(roster, person, role) for person, _ in listed]
    with folder.claimed(root) as gradebook:
        if role == "student":
            gradebook.lock()
            people = enrol_from_roster(gradebook, [student for _, student in listed])
            gradebook.commit()
            teams = ("" if folded(row.team) == _NO_GROUP else row.team for row, _ in listed)
            invited = list(map(Account.of, people, teams))
        else:
            invited = [
                Account(one.id, one.name or one.id, own)
                for (_, one), own in zip(listed, roles, strict=True)
            ]
    with Store(root).open() as records:
        if not (roster.has_teams or any(row.team for row, _ in listed)):
            # someone who lost their link keeps their team
            known = (records.get(Account, one.handle) or one for one in invited)
            invited = [replace(new, team=old.team) for new, old in zip(invited, known, strict=True)]
        else:
            _require_whole_teams(roster, invited, records.all(Account))
        keys = [accounts.new_key(records, account, "invitation") for account in invited]
    return [(one, accounts.link_to(url, key)) for one, key in zip(invited, keys, strict=True)]


def _require_whole_teams(roster: Sheet, invited: list[Account], known: dict[str, Account]) -> None:
    """Someone who is left off may have left their team, or the file may have only the newcomers."""
    teams = {one.team.casefold() for one in invited} - {""}
    for handle in known.keys() - {one.handle for one in invited}:
        if (absent := known[handle]).team.casefold() in teams:
            raise GraderError(
                f"The team {absent.team} also has {absent.id}, who is not in {roster.table.path}. "
                "Give them a line, with their team or with that cell empty."
            )


def for_demo(root: Path, url: str) -> list[tuple[Account, str]]:
    """Links for a class that is made up. Those of the last start no longer work."""
    with folder.claimed(root) as gradebook:
        [person] = enrol(gradebook, [Student("you", "a student")])
        gradebook.commit()
    staff = [
        Account("marker", "a marker", "marker"),
        Account("head", "an instructor", "instructor"),
    ]
    links = []
    with Store(root).open() as records:
        for account in (Account.of(person), *staff):
            accounts.revoke(records, account)
            key = accounts.new_key(records, account, "invitation")
            links.append((account, accounts.link_to(url, key)))
    return links


def _role(roster: Sheet, person: Person, usual: Role) -> Role:
    """A column `role` tells instructors from markers. It never makes staff of a student."""
    cells = dict(zip(roster.table.header, person.row.cells, strict=True))
    if not (written := cells.get("role", "")):
        return usual
    role, where = _ROLES.get(folded(written)), f"{roster.table.path}, line {person.row.line}"
    if role is None:
        raise GraderError(f"{where}: write student, marker or instructor, and not {written!r}.")
    if (role == "student") != (usual == "student"):
        raise GraderError(
            f"{where} is for a {role}. Invite students from one file, and staff from another with "
            "--staff."
        )
    return role


def revoke(root: Path, ids: Sequence[str]) -> None:
    folder.require_results(root)
    with Store(root).open() as records:
        everyone = list(records.all(Account).values())
        for id in ids:
            meant = [one for one in everyone if folded(one.id) == folded(id)]
            if not meant:
                advice = nearest(id, [one.id for one in everyone])
                raise GraderError(f"Nobody has the id {id!r}. Nothing was revoked.{advice}")
            for account in meant:
                accounts.revoke(records, account)
