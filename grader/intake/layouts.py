"""Who handed in which part of a download, and the plainest case: one entry for each student."""

import re
from collections import Counter

from msgspec import Struct

from grader.intake import names
from grader.intake.text import printable
from grader.intake.tree import Node
from grader.result import Platform, Student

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
