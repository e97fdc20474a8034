"""How each platform names what it puts in a download."""

import re
from collections import Counter

from msgspec import Struct

from grader.intake import names
from grader.intake.text import printable
from grader.intake.tree import Node
from grader.result import Platform, Student

_STAFF_FILES = (".csv", ".tsv", ".txt", ".json", ".xlsx", ".xls", ".log")


class Handin(Struct, frozen=True):
    student: Student
    parts: list[tuple[str, str]]  # (name in the download, the student's name for it or "")
    notes: list[str] = []
    problem: str = ""


class Layout(Struct, frozen=True):
    platform: Platform
    handins: list[Handin]
    notes: list[str]


def of_plain_folder(nodes: list[Node]) -> Layout:
    """One entry for each student, whose name is the student's id."""
    stems, notes = {}, []
    for node in nodes:
        role = names.role(node.name)
        staff = role == "handout" or (
            role not in ("code", "notebook") and node.name.lower().endswith(_STAFF_FILES)
        )
        if node.name in ("..", "/") or (node.kind == "file" and staff):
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


def of_lms(nodes: list[Node]) -> Layout | None:
    return None


def as_id(text: str) -> str:
    """Text made fit to name a file."""
    safe = re.sub(r'[<>:"/\\|?*]', "_", printable(text)).strip(". ")
    return safe.encode()[:200].decode(errors="ignore") or "_"
