"""What is stored about an LMS."""

from msgspec import Struct


class Column(Struct, frozen=True):
    """Of its gradebook. Each link to an assignment has one."""

    assignment: str
    url: str = ""  # until the platform names one, it is looked for or made


class Place(Struct, frozen=True):
    """A course on a platform, with what its launches have told."""

    issuer: str
    client_id: str
    context: str
    title: str = ""
    is_canvas: bool = False
    members_url: str = ""
    columns_url: str = ""
    scopes: tuple[str, ...] = ()
    columns: dict[str, Column] = {}  # by the id of the link

    @property
    def key(self) -> str:
        return f"{self.issuer} {self.client_id} {self.context}"


class Member(Struct, frozen=True):
    """A student, as a platform knows them."""

    issuer: str
    subject: str
    person: int
    places: tuple[str, ...] = ()
    has_moved: bool = False  # to a student whose email staff gave later


class Delivery(Struct, frozen=True):
    """Of one student's score to one column."""

    sent: tuple[float, float] | None = None  # the score and the maximum that have arrived
    stamp: int = 0  # the time of the last try, in seconds. The next must be later
    why_not: str = ""  # why their present mark has not arrived
    failures: int = 0
    url: str = ""  # of the column, which the platform may make anew
    assignment: str = ""  # of the last try, since a link may be pointed at another


class UsedNonce(Struct, frozen=True):
    used: float
