"""The messages between a judge and a worker, and how they are framed."""

import builtins
from typing import IO

from msgspec import DecodeError, Struct, msgpack

MAX_MESSAGE = 140 * 2**20
MAX_OUTPUT = 2000  # characters kept of what student code prints or raises
MAX_HELD = 6  # values of earlier calls that are watched for changes
MAX_CAPTURED = 100_000  # the same, where a check captures it
WORK, CHECKS = "work", "checks"  # where student code runs, and where checks lay out their files
MODULE = 0  # the handle of the student's module
TOOLS = 1  # the handle of the worker's own functions, which look at the student's objects
SWAPS = 2  # the handle through which a check replaces names of the module
INPUT, STDIN = -1, -2  # the handles of the judge's `input` and of its `sys.stdin.readline`
LOANS = -3  # the handle through which a worker asks for the reference's answers
OUT_OF_MEMORY = 117  # the exit code of a worker that has no memory left to answer with

Lineage = tuple[tuple[str, str], ...]  # the module and name of a class, and of each of its bases


class WireError(Exception):
    """A message or a value that breaks the format or its limits."""


class StaysBehind(Exception):
    """A value that could cross only as something else, and so crosses as a handle."""


class Packed(Struct, frozen=True, array_like=True):
    """A value in transit. Bulk numbers travel apart, so that the tree can have a tight limit."""

    tree: bytes
    bulk: bytes = b""


class Policy(Struct, frozen=True):
    """What holds for every worker of a run."""

    base: str  # the temporary folder under which submissions are staged
    closed: tuple[str, ...]  # stays unreadable even inside a library folder
    disabled: tuple[str, ...]
    preload: tuple[str, ...] = ()  # the modules that the fork server imports for every worker
    owns_base: bool = True  # so the server removes it, should the judge be killed


class Message(Struct, frozen=True, tag=True, array_like=True):
    pass


class Start(Message, frozen=True):
    """To the fork server, with two pipes: make a worker, and answer with its process id."""

    stage: str
    scratch: str  # it holds the folders WORK and CHECKS
    memory_mb: int
    file_mb: int
    shared: str = ""  # the folder of the course's data and helper modules


class End(Message, frozen=True):
    """To the fork server: kill a worker, and answer with its exit code."""

    pid: int


class Branch(Message, frozen=True):
    """To the fork server, with a socket: serve another judge from a copy of yourself."""

    core: int | None


class Ready(Message, frozen=True):
    """The last message that can be believed: no student code has run yet."""

    protections: tuple[str, ...]


class Statement(Message, frozen=True):
    """Announces a top-level statement, so that the judge knows which one to blame."""

    file: str
    line: int


class Loan(Struct, frozen=True, array_like=True):
    """Once any of these statements has run, the name stands for the reference's answer."""

    name: str
    after: tuple[Statement, ...]
    is_function: bool


class Load(Message, frozen=True):
    module: str
    folder: str = ""  # where the student had its file
    cells: dict[str, tuple[int, ...]] = {}  # file -> the first line of each notebook cell
    skip: tuple[Statement, ...] = ()
    forbid: tuple[str, ...] = ()
    given: tuple[int, ...] = ()  # the lines of the course's own statements, which no ban concerns
    former_names: dict[str, str] = {}  # for each name that was changed after the file was written
    shared: str = ""
    seed: int | None = None  # of `random` and `np.random`, before every cell
    pinned: dict[str, int] = {}  # variables that keep these values, whatever is assigned to them
    dealt: dict[str, str] = {}  # the values of the student's variant, as Python expressions
    loans: tuple[Loan, ...] = ()
    is_exhibited: bool = False  # what it draws and shows is kept, for a person to see


class Open(Message, frozen=True):
    """To the fork server, with a socket: serve from a copy of yourself that has run a notebook's
    opening cells. That copy first says whether it will."""

    job: Start
    load: Load
    until: int  # the line at which those cells end


class Advance(Message, frozen=True):
    """After Load: run the statements of the exercise's file that start above this line."""

    until: int


class Effects(Struct, frozen=True, array_like=True):
    """What a call did besides returning, for a check that watches."""

    stdout: str = ""
    stderr: str = ""
    warnings: tuple[tuple[Lineage, str], ...] = ()


class Raised(Message, frozen=True):
    name: str
    builtin: str  # its nearest built-in class
    text: str
    frames: tuple[tuple[str, int], ...] = ()
    output: str = ""
    lineage: Lineage = ()
    details: Packed | None = None  # its args and its attributes
    effects: Effects | None = None
    was_refused: bool = False  # the sandbox has denied the code something
    ban: str = ""  # the forbidden name that it came from


class Loaded(Message, frozen=True):
    functions: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    exceptions: dict[str, Lineage] = {}
    problems: tuple[tuple[Statement, Raised], ...] = ()
    refused: tuple[Statement, ...] = ()  # the sandbox denied these something
    fatal: Raised | None = None


class Scene(Struct, frozen=True, array_like=True):
    """What the check has set up around a call."""

    folder: str = ""  # to run it in
    watched: bool = False  # its output and warnings are captured
    input: bool = False  # the judge answers INPUT and STDIN
    copies_back: bool = False  # changed arguments are sent back
    number: int = 0  # of the call, if later changes to its values are to be sent back too
    chance: Packed | None = None  # of `random` and `np.random`, if the check has seeded them


class Call(Message, frozen=True):
    """Fetch an attribute of a handle's object (or the object itself), and call it if asked."""

    handle: int
    attribute: str
    arguments: Packed | None
    reseed: int | None = None
    scene: Scene = Scene()
    arguments_back: bool = False  # answer with the value and the arguments as they then are


class Edit(Struct, frozen=True, array_like=True):
    """Other text for a part of a definition's source."""

    start: int
    end: int
    text: str

    def applied(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


class EditTrial(Message, frozen=True):
    """Make these calls under each edit of a definition, and answer with a sketch of each result.

    Without edits, answer with what the calls cost as they are: their lines, and their own calls.
    """

    source: str
    calls: tuple[Call, ...]
    edits: tuple[Edit, ...] = ()
    most_lines: int = 0  # after which an edit is taken to loop for ever


class Returned(Message, frozen=True):
    value: Packed
    output: str = ""
    effects: Effects | None = None
    changed: Packed | None = None  # the arguments, if the call changed them and the scene asks
    same_as: int | None = None  # if it asks, the place of the argument that the value is
    # Values of earlier calls that this one changed: the call's number, the place, and the value.
    earlier: tuple[tuple[int, int, Packed], ...] = ()
    was_refused: bool = False


_decoder = msgpack.Decoder(
    Ready | Load | Advance | Statement | Raised | Loaded | Call | EditTrial | Returned
)
_MAX_SMALL = 2**20


def send(pipe: IO[bytes], message: Message) -> None:
    data = msgpack.encode(message)
    pipe.write(len(data).to_bytes(4, "big"))
    pipe.write(data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Message:
    """The next message. Raises EOFError when the other side has gone."""
    header = pipe.read(4)
    size = int.from_bytes(header, "big")
    if size > MAX_MESSAGE:
        raise WireError("it is too large")
    data = pipe.read(size)
    if len(header) < 4 or len(data) < size:
        raise EOFError
    # Only a value may be large: a long list of tiny records would take far more memory than bytes.
    if size > _MAX_SMALL and not data[1:].startswith(
        (b"\xa4Call", b"\xa9EditTrial", b"\xa8Returned")
    ):
        raise WireError("it is too large")
    try:
        message: Message = _decoder.decode(data)
    except (DecodeError, UnicodeError, RecursionError) as error:
        raise WireError("it is not a well-formed message") from error
    return message


def lineage(kind: type) -> Lineage:
    return tuple((str(base.__module__), base.__name__) for base in kind.__mro__[:-1][:20])


def exception_class(name: str) -> type[Exception]:
    """The built-in exception of that name, if it can be made from a message alone."""
    kind = vars(builtins).get(name)
    if not (isinstance(kind, type) and issubclass(kind, Exception)) or "Group" in name:
        return Exception
    return UnicodeError if issubclass(kind, UnicodeError) else kind
