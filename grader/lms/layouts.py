"""Who handed in which part of a download, and the plainest case: one entry for each student."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime

from msgspec import Struct

from grader.result import Platform, Student
from grader.submissions import names
from grader.submissions.tree import Node
from grader.text import printable

NO_FILE = "Only text or a link was handed in. Upload the Python files themselves."
_STAFF_FILES = (".csv", ".tsv", ".txt", ".json", ".xlsx", ".xls", ".log", ".md", ".html")


class Handin(Struct, frozen=True):
    student: Student
    parts: list[tuple[str, str]]  # (name in the download, the student's name for it or "")
    notes: list[str] = []  # for the student
    problem: str = ""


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


def parts_of(files: Files) -> list[tuple[str, str]]:
    return [(node.name, parsed.file) for node, parsed in files if parsed.file is not None]


def latest(
    files: Files, read_time: Callable[[str], datetime]
) -> tuple[Files, datetime | None, list[str]]:
    """The latest attempt's files, its time, and what the student should know."""
    stamps = {parsed.stamp for _, parsed in files}
    try:
        time, last = max((read_time(stamp).replace(tzinfo=None), stamp) for stamp in stamps)
    except ValueError:
        said = f"The order of the {len(stamps)} attempts is unknown, so all their files were read."
        return files, None, [said] if len(stamps) > 1 else []
    said = f"Of {len(stamps)} attempts, only the latest ({time:%Y-%m-%d %H:%M}) was read."
    return (
        [file for file in files if file[1].stamp == last],
        time,
        [said] if len(stamps) > 1 else [],
    )


def of_plain_folder(nodes: list[Node]) -> Layout:
    """The name of a student's entry is their id."""
    stems, notes = {}, []
    for node in nodes:
        if not could_be_work(node):
            notes.append(f"Skipped {node.name}: it is not a student's folder, zip or code.")
        elif node.kind == "folder":
            stems[node.name] = node.name
        else:
            stems[node.name] = node.name.removesuffix(".txt").rpartition(".")[0] or node.name
    uses = Counter(stem.casefold() for stem in stems.values())
    handins = []
    for name, stem in stems.items():
        # The shared key makes an export see both claims on the row, and fill in neither.
        clash = uses[stem.casefold()] > 1
        keys = {"entry": printable(stem)} if clash else {}
        handins.append(Handin(Student(as_id(name if clash else stem), keys=keys), [(name, "")]))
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
    return as_id("_".join([*re.findall(r"\w+", name.lower()[:60]), number]))
