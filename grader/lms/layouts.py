"""Who handed in which part of a download, and the plainest case: one entry for each student."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from grader.result import Platform, Student
from grader.submissions import names
from grader.submissions.tree import Node
from grader.text import folded, printable

NO_FILE = "Only text or a link was handed in. Upload the Python files themselves."
_STAFF_FILES = (".csv", ".tsv", ".txt", ".json", ".xlsx", ".xls", ".log", ".md", ".html")


Parts = list[tuple[str, str]]  # (name in the download, the student's name for it or "")


class Sitting(Struct, frozen=True):
    """What a student handed in for one assignment, where a download holds several."""

    time: datetime | None
    parts: Parts
    exercises: tuple[str, ...]


class Handin(Struct, frozen=True):
    """One student's part of a download."""

    student: Student
    parts: Parts  # of their latest attempt
    notes: list[str] = []  # for the student
    problem: str = ""
    earlier: list[tuple[datetime, Parts]] = []  # their other attempts, where a platform keeps them
    rank: int | None = None  # rises with each attempt, on a platform that gives no times
    team: str = ""  # the same for all who handed this in together
    sittings: list[Sitting] = []  # where there are any, they are the attempts


class Layout(Struct, frozen=True):
    platform: Platform
    handins: list[Handin]
    notes: list[str]  # for staff
    strays: list[Node] = []  # what the platform's naming does not explain


class Parsed(Struct, frozen=True):
    """What a platform packed into one name."""

    name: str
    number: str
    file: str | None  # "" for a folder of files; None for a text entry, a link or a receipt
    stamp: str = ""
    late: bool = False


Files = list[tuple[Node, Parsed]]
Groups = dict[tuple[str, str], Files]  # by name and number


def by_student(
    platform: Platform,
    nodes: list[Node],
    parse: Callable[[str], Parsed | None],
    build: Callable[[Groups, list[str]], list[Handin]],
) -> Layout | None:
    """The layout, if `parse` explains most of the names. It must take linear time."""
    groups: Groups = {}
    strays = []
    for node in nodes:
        if parsed := parse(printable(node.name)):
            groups.setdefault((parsed.name, parsed.number), []).append((node, parsed))
        else:
            strays.append(node)
    if not groups or len(groups) < sum(map(could_be_work, strays)):
        return None
    notes: list[str] = []
    return Layout(platform, build(groups, notes), notes, strays)


def parts_of(files: Files) -> Parts:
    return [(node.name, parsed.file) for node, parsed in files if parsed.file is not None]


def by_time(files: Files, read_time: Callable[[str], datetime]) -> list[tuple[datetime, Files]]:
    """A student's attempts, the earliest first. Raises ValueError if a time cannot be read."""
    attempts: dict[datetime, Files] = {}
    for node, parsed in files:
        attempts.setdefault(read_time(parsed.stamp).replace(tzinfo=None), []).append((node, parsed))
    return sorted(attempts.items(), key=lambda attempt: attempt[0])


def of_plain_folder(nodes: list[Node]) -> Layout:
    """The name of a student's entry is their id."""
    stems, notes = {}, []
    parts: dict[str, Parts] = {}  # two spellings of one accented name are one student
    for node in nodes:
        name = printable(node.name)
        if not could_be_work(node):
            notes.append(f"Skipped {name}: it is not a student's folder, zip or code.")
            continue
        stem = name.removesuffix(".txt").rpartition(".")[0]
        stems[name] = stem if stem and node.kind != "folder" else name
        parts.setdefault(name, []).append((node.name, ""))
    uses = Counter(stem.casefold() for stem in stems.values())
    handins = []
    for name, stem in stems.items():
        student = Student(as_id(stem))
        if uses[stem.casefold()] > 1:
            # The shared key makes an export see both claims on the row, and fill in neither.
            student = Student(as_id(name), keys={"entry": stem})
        handins.append(Handin(student, parts[name]))
    return Layout("folder", handins, notes)


def could_be_work(node: Node) -> bool:
    """False for what staff or a platform keep beside the submissions, such as a roster."""
    if node.name in ("..", "/"):
        return False
    role = names.role(node.name)
    if node.kind != "file" or role in ("code", "notebook"):
        return True
    return role != "handout" and not node.name.lower().endswith(_STAFF_FILES)


def as_id(text: str) -> str:
    """Text made fit to name a file."""
    safe = re.sub(r'[<>:"/\\|?*]', "_", printable(text)).strip(". ")
    return safe.encode()[:200].decode(errors="ignore") or "_"


def named_id(name: str, number: str) -> str:
    """`ada_example_123`: the name makes it readable, the platform's number makes it unique."""
    return as_id("_".join([*re.findall(r"\w+", printable(name).lower()[:60]), number]))


def name_label(name: str) -> str:
    """The same for `Ada Example` and `Example, Ada`."""
    return " ".join(sorted(re.findall(r"\w+", folded(name))))
