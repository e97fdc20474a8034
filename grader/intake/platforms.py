"""How Canvas, Moodle, Blackboard, Brightspace and Gradescope name what is in a download.

Each platform has a parser for one name, which takes linear time, and a function that
turns the names it understood into one hand-in for each student.
"""

import re
from collections.abc import Callable
from datetime import datetime
from os.path import commonprefix
from typing import Any

from msgspec import Struct

from grader.errors import GraderError
from grader.intake import names
from grader.intake.layouts import Handin, Layout, as_id, could_be_work, named_id
from grader.intake.tables import parse_time
from grader.intake.text import decode, printable
from grader.intake.tree import Node, Unreadable
from grader.result import Platform, Student

NO_FILE = "Only text or a link was handed in. Upload the Python files themselves."
MAX_METADATA = 500_000_000

_ATTEMPT = re.compile(r"_attempt_(\d{4}(?:-\d\d){5})(?:_|\.txt$)")
_BRIGHTSPACE = re.compile(r"(\d{1,20})-\d{1,20} ?- ")
_CLOCK = re.compile(r"(?<= )(\d\d?)[_.:h-]?(\d\d)(?:[_.:-]?(\d\d))?( ?[AP]M)?$", re.IGNORECASE)


class Parsed(Struct, frozen=True):
    """What a platform packed into one name."""

    name: str
    number: str
    file: str | None  # "" for a folder of files; None for a text entry, a link or a receipt
    stamp: str = ""
    late: bool = False


Files = list[tuple[Node, Parsed]]
Groups = dict[tuple[str, str], Files]  # by name and number


def recognise(nodes: list[Node]) -> Layout | None:
    """The layout of the platform whose naming explains most of these, if one does."""
    for node in nodes:
        if node.name == "submission_metadata.yml" and node.kind == "file":
            return _gradescope(node, [other for other in nodes if other is not node])
    for platform, parse, build in _PLATFORMS:
        groups: Groups = {}
        strays = []
        for node in nodes:
            if parsed := parse(printable(node.name)):
                groups.setdefault((parsed.name, parsed.number), []).append((node, parsed))
            else:
                strays.append(node)
        # `ada_2027_01_hw.py` has Canvas's form, but the same "user id" as everybody else's.
        alike = platform == "canvas" and len(groups) > 1 and len({n for _, n in groups}) == 1
        if groups and not alike and len(groups) >= sum(map(could_be_work, strays)):
            notes: list[str] = []
            return Layout(platform, build(groups, notes), notes, strays)
    return None


def parse_canvas(text: str) -> Parsed | None:
    parts = text.split("_")
    late = parts[0] in ("LATE", "late") and parts[1:2] == ["anon"]
    anonymous = parts[late] == "anon"
    # The first two numbers in a row are the ids, which is how Canvas itself reads them back.
    for at in range(1 + late, len(parts) - 1):
        if not (parts[at].isdecimal() or (anonymous and at == 1 + late)):
            continue
        is_file = parts[at + 1].isdecimal() and at + 2 < len(parts)
        if is_file or (at + 2 == len(parts) and parts[-1] in ("text.html", "link.html")):
            flagged = at > 1 and parts[at - 1] in ("LATE", "late")
            name = "_".join(parts[late : at - flagged])
            file = "_".join(parts[at + 2 :]) if is_file else None
            return Parsed(name, parts[at], file, late=late or flagged)
    return None


def _canvas(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), files in groups.items():
        parts = _parts(files)
        # Feedback comes back under the name of an upload, and text suits a .py best.
        uploads = sorted(parts, key=lambda part: names.role(part[1]) != "code")
        student = Student(
            as_id(f"{name}_{number}"),
            name="" if name == "anon" else name,
            platform="canvas",
            keys={} if name == "anon" else {"canvas_id": number},
            return_as=printable(uploads[0][0]) if uploads else "",
            late=any(parsed.late for _, parsed in files),
        )
        if all(re.match(r"\d+_", file) for _, file in parts) and parts:
            notes.append(f"{parts[0][0]} has three numbers; {number} was taken as the user id.")
        handins.append(Handin(student, parts, problem="" if parts else NO_FILE))
    return handins


def parse_moodle(text: str) -> Parsed | None:
    head, found, tail = text.partition("_assignsubmission_")
    if not found:
        return None
    name, _, number = head.rpartition("_")
    if not number.isdecimal():  # the default team
        name, number = head, ""
    plugin, _, file = tail.partition("_")
    return Parsed(name, number, file if plugin == "file" else None)


def _moodle(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), files in groups.items():
        student = Student(
            named_id(name, number or "team"),
            name="" if name == "Participant" else name,
            platform="moodle",
            keys={"moodle_id": number} if number else {},
            return_as=f"{name}_{number}_assignsubmission_file/feedback.html" if number else "",
        )
        parts = _parts(files)
        handins.append(Handin(student, parts, problem="" if parts else NO_FILE))
    return handins


def parse_blackboard(text: str) -> Parsed | None:
    """`name` holds the title and the username together: either may contain `_`."""
    match = _ATTEMPT.search(text)
    if not match or "_" not in text[: match.start()]:
        return None
    file = text[match.end() :] if match[0].endswith("_") else None
    return Parsed(text[: match.start()], "", file, match[1])


def _blackboard(groups: Groups, notes: list[str]) -> list[Handin]:
    heads = [head for head, _ in groups]
    longest_title = commonprefix(heads).rfind("_")  # noqa: RUF071 (these are not paths)
    handins = []
    for (head, _), every in groups.items():
        files, submitted, said = _latest(every, _blackboard_time)
        receipt = "".join(_receipt(node) for node, parsed in files if parsed.file is None)
        who = re.match(r"\s*Name: (.{0,200}) \((.{1,100})\)\r?$", receipt, re.MULTILINE)
        if who and head.endswith(f"_{who[2]}"):
            usernames = [who[2]]
        else:
            cuts = [at for at in range(longest_title + 1) if head[at] == "_"]
            usernames = [head[at + 1 :] for at in cuts or [head.index("_")]]
        keys = {"username": usernames[0]}
        if len(usernames) > 1:
            keys = {"possible_usernames": "/".join(usernames)}
            notes.append(
                f"The username in {head} was taken as {usernames[-1]}; --roster settles it."
            )
        name = printable(who[1]) if who else ""
        student = Student(as_id(usernames[-1]), name, "blackboard", keys, submitted=submitted)
        # Blackboard mangles names that have unusual characters; the receipt has the real ones.
        pairs = re.findall(r"\tOriginal filename: (.{1,255}?)\r?\n\tFilename: (.*?)\r?\n", receipt)
        real = {stored: re.split(r"[/\\]", original)[-1] for original, stored in pairs}
        parts = [(stored, real.get(stored) or file) for stored, file in _parts(files)]
        handins.append(Handin(student, parts, said, "" if parts else " ".join([NO_FILE, *said])))
    return handins


def _blackboard_time(stamp: str) -> datetime:
    return datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")


def _receipt(node: Node) -> str:
    try:
        return decode(node.read(100_000)).text + "\n" if node.kind == "file" else ""
    except (Unreadable, ValueError):
        return ""


def parse_brightspace(text: str) -> Parsed | None:
    match = _BRIGHTSPACE.match(text)
    if not match:
        return None
    fields = text[match.end() :].split(" - ")
    # Some sites put a student number beside the name. A date has a year and a space in it.
    dated = (
        n for n, field in enumerate(fields) if n and " " in field and re.search(r"\d{4}", field)
    )
    at = next(dated, 1)
    name = next((field for field in fields[:at] if not re.search(r"\d{4}", field)), fields[0])
    return Parsed(name, match[1], " - ".join(fields[at + 1 :]), "".join(fields[at : at + 1]))


def _brightspace(groups: Groups, notes: list[str]) -> list[Handin]:
    handins = []
    for (name, number), every in groups.items():
        files, submitted, said = _latest(every, _brightspace_time)
        student = Student(named_id(name, number), name, "brightspace", submitted=submitted)
        if submitted is None:
            notes.append(
                f"{student.id}: the time {files[0][1].stamp!r} could not be read, so neither "
                "lateness nor the latest attempt is known. Download again in English."
            )
        handins.append(Handin(student, _parts(files), said))
    return handins


def _brightspace_time(stamp: str) -> datetime:
    """A file's name cannot hold a colon, so 9:05 PM arrives as `905 PM`."""
    clock = _CLOCK.search(stamp)
    if not clock:
        raise ValueError(stamp)
    hour, minute, second, half = clock.groups("")
    return parse_time(f"{stamp[: clock.start()]}{hour}:{minute}:{second or '00'}{half}")


def _gradescope(metadata: Node, nodes: list[Node]) -> Layout:
    import yaml

    # The base loaders build only strings, lists and dicts, so `:sid: 0071` stays as written.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    present = {node.name for node in nodes}
    try:
        records = yaml.load(metadata.read(MAX_METADATA), Loader=loader)
        handins = [
            Handin(_submitter(person, record, key), [(key, "")])
            if key in present
            else Handin(_submitter(person, record, key), [], problem="The export has no files.")
            for key, record in records.items()
            for person in record.get(":submitters") or [{}]
        ]
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, Unreadable):
        raise GraderError(
            "submission_metadata.yml is damaged. Export the submissions from Gradescope again."
        ) from None
    return Layout("gradescope", handins, [], [node for node in nodes if node.name not in records])


def _submitter(person: dict[str, str], record: dict[str, Any], key: str) -> Student:
    name, email, sid = (
        "" if person.get(field) in ("~", "null") else printable(person.get(field, ""))
        for field in (":name", ":email", ":sid")
    )
    keys = {kind: value for kind, value in [("email", email), ("student_number", sid)] if value}
    submitted = parse_time(record[":created_at"]) if record.get(":created_at") else None
    # The submission's number changes with every upload, so it is the last resort.
    return Student(as_id(email or sid or name or key), name, "gradescope", keys, "", submitted)


def _parts(files: Files) -> list[tuple[str, str]]:
    return [(node.name, parsed.file) for node, parsed in files if parsed.file is not None]


def _latest(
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


# Canvas comes last, as its form is the loosest.
_PLATFORMS: list[
    tuple[Platform, Callable[[str], Parsed | None], Callable[[Groups, list[str]], list[Handin]]]
] = [
    ("moodle", parse_moodle, _moodle),
    ("blackboard", parse_blackboard, _blackboard),
    ("brightspace", parse_brightspace, _brightspace),
    ("canvas", parse_canvas, _canvas),
]
