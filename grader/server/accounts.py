"""Who may sign in, and with which keys. Only the hash of a key is stored."""

import secrets
import time
from hashlib import sha256
from typing import Literal

from msgspec import Struct

from grader.digest import digest
from grader.gradebook.records import Person
from grader.server.store import Records

Role = Literal["student", "marker", "instructor"]
Source = Literal["invitation", "own", "launch"]
LAUNCH_HOURS = 12


class Account(Struct, frozen=True):
    """A student who joins the staff gets a second one, so no old key gains new powers."""

    id: str
    name: str
    role: Role
    person: int = 0  # a student's number in the gradebook
    team: str = ""

    @property
    def handle(self) -> str:
        """It names the account in the store and in addresses, and is no secret."""
        return str(self.person) if self.person else f"s{digest(self.id.casefold())[:12]}"

    @classmethod
    def of(cls, person: Person, team: str = "") -> "Account":
        student = person.student
        return cls(student.id, student.name or student.id, "student", person.number, team)


class Key(Struct, frozen=True):
    account: str
    source: Source
    made: float

    @property
    def has_lapsed(self) -> bool:
        return self.source == "launch" and time.time() > self.made + 3600 * LAUNCH_HOURS


def new_key(records: Records, account: Account, source: Source) -> str:
    secret = secrets.token_urlsafe(24)
    records.put(account.handle, account)
    records.put(hashed(secret), Key(account.handle, source, time.time()))
    return secret


def holder_of(records: Records, secret: str) -> Account | None:
    key = records.get(Key, hashed(secret))
    return records.get(Account, key.account) if key and not key.has_lapsed else None


def revoke(records: Records, account: Account, source: Source | None = None) -> None:
    """All their keys, or those from one source."""
    own = {name: key for name, key in records.all(Key).items() if key.account == account.handle}
    records.delete({name: key for name, key in own.items() if source in (None, key.source)})


def team_of(records: Records, account: Account) -> list[int]:
    """The numbers of those for whom this student hands in, their own first."""
    everyone = records.all(Account).values() if account.team else ()
    mates = [one for one in everyone if one.team.casefold() == account.team.casefold()]
    return list(dict.fromkeys(one.person for one in (account, *mates)))


def link_to(url: str, secret: str) -> str:
    return f"{url}/u/{secret}/"


def hashed(secret: str) -> str:
    """A key is long and random, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()
