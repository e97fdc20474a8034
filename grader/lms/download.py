"""A class's submissions: who handed in what, without reading any of it yet."""

import os
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

from msgspec import Struct
from msgspec.structs import replace

from grader.digest import digest
from grader.errors import GraderError
from grader.lms import layouts, nbgrader, platforms
from grader.lms.layouts import Handin, Parts
from grader.lms.platforms import PLATFORMS
from grader.result import Platform, Student
from grader.submissions import names
from grader.submissions.collect import Found, Upload, collect
from grader.submissions.tree import InZip, Node, OnDisk, Unreadable, on_disk, open_zip
from grader.text import printable

MAX_DOWNLOAD = 20_000_000_000


class Entry(Struct, frozen=True):
    """Where one student's work is. It holds no content."""

    student: Student  # with what a roster adds, and under an id that is unique in the download
    handin: Handin | None = None  # None for someone who is only on the roster
    source: str = ""  # the download, a folder or a zip
    folder: tuple[str, ...] = ()  # the wrapping folders inside it
    timed_at: float = 0  # where its time comes from a worksheet: when that was saved
    zip_saved: float = 0  # where it is in a zip: when the first copy of that was saved


class Download(Struct, frozen=True):
    platform: Platform
    entries: list[Entry]
    notes: list[str]


def open_download(
    path: Path,
    *,
    skip: Collection[Path] = (),
    known: Collection[str] = (),
    wanted: Mapping[str, nbgrader.Wanted] = {},
) -> Download:
    """Recognise a folder or zip of submissions.

    Paths in `skip` are passed over. `known` has the names that settle a doubt: the identifiers
    of those in the class, and the files of the exercises. `wanted` has those of this run.
    """
    source = path.resolve()
    if not source.exists():
        raise GraderError(f"{path} does not exist. Give the folder or zip of submissions.")
    if source.is_file() and source.stat().st_size > MAX_DOWNLOAD:
        raise GraderError(
            f"{path} is over {MAX_DOWNLOAD // 10**9} GB. Unzip it and give the folder."
        )
    if not (source.is_dir() or source.is_file()):
        raise GraderError(f"{path} is neither a folder nor a zip. Give one of those.")
    try:
        root = on_disk(str(source)) if source.is_dir() else open_zip(source)
    except Unreadable:
        raise GraderError(
            f"{path} is damaged, or is not a zip. Download it again, or give a folder with one "
            "entry for each student. For one student's file, use `grader check`."
        ) from None
    try:
        skipped = {str(other.resolve()) for other in skip}
        folder, layout = _as_nbgraders(root, source, skipped, wanted) or _find_layout(
            root, source, skipped, known
        )
    except Unreadable as error:
        raise GraderError(f"{path} {error}") from None
    finally:
        if isinstance(root, InZip):
            root.archive.close()
    if not layout.handins:
        raise GraderError(
            f"{path} holds no submissions. Give an LMS download, or a folder with a folder, zip, "
            ".py or .ipynb file for each student."
        )
    entries = [Entry(handin.student, handin, str(source), folder) for handin in layout.handins]
    return Download(layout.platform, with_unique_ids(entries), list(map(printable, layout.notes)))


def read_entry(entry: Entry) -> list[tuple[datetime | None, Upload]]:
    """Each of a student's attempts with its time, the earliest first."""
    handin = entry.handin
    if handin is None:
        return []
    if handin.sittings:
        return [(sitting.time, _collect(entry, sitting.parts)) for sitting in handin.sittings]
    if handin.problem:
        latest = Upload(problem=handin.problem)
    else:
        latest = replace(_collect(entry, handin.parts), notes=tuple(handin.notes))
    submitted = entry.student.submitted
    if not (handin.earlier and submitted):
        return [(submitted, latest)]
    attempts = [(time, _collect(entry, parts)) for time, parts in handin.earlier]
    attempts.append((submitted, latest))
    sitting = PLATFORMS[entry.student.platform].sitting
    return [(time, _with_nearby(time, upload, attempts, sitting)) for time, upload in attempts]


def saved_at(entry: Entry) -> float:
    """When this copy of the work was put on the disk, to tell a fresh download from an old one."""
    source = Path(entry.source)
    if not (entry.handin and source.is_dir()):
        return entry.zip_saved or source.stat().st_mtime
    tops = [source.joinpath(*entry.folder, stored) for stored, _ in entry.handin.parts]
    return max(map(_last_change, tops), default=0)


def as_first_saved(download: Download, path: Path, zips: dict[str, float]) -> Download:
    """A copy of an old zip is no fresh download. `zips` has those seen before, and gains this."""
    if not path.is_file():
        return download
    with ZipFile(path) as archive:
        listing = digest([(one.filename, one.date_time, one.CRC) for one in archive.infolist()])
    saved = zips.setdefault(listing, path.stat().st_mtime)
    return replace(download, entries=[replace(one, zip_saved=saved) for one in download.entries])


def _last_change(top: Path) -> float:
    """Of the files alone: unzipping gives them their old dates, and folders today's."""
    if top.is_symlink() or not top.is_dir():
        return top.lstat().st_mtime
    times = [0.0]
    for parent, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not names.is_clutter(name)]
        times += [
            Path(parent, name).lstat().st_mtime for name in files if not names.is_clutter(name)
        ]
    return max(times)


def _collect(entry: Entry, parts: Parts) -> Upload:
    try:
        nodes = [
            (node, name) for stored, name in dict.fromkeys(parts) for node in _locate(entry, stored)
        ]
    except (OSError, KeyError, Unreadable):
        # Not the student's fault, so it must not become their mark.
        raise GraderError(f"{entry.source} changed while it was graded. Grade again.") from None
    return collect(nodes)


def _with_nearby(
    time: datetime, upload: Upload, attempts: list[tuple[datetime, Upload]], sitting: timedelta
) -> Upload:
    """With the files of the other uploads of the same sitting; of namesakes, the latest."""
    others = [one for when, one in attempts if one is not upload and abs(when - time) <= sitting]
    return replace(
        upload,
        nearby=_last_of_each_name(found for one in others for found in one.files),
        # `page-2.jpg` is no newer copy of `page-1.jpg`, as `helpers-2.py` is of `helpers-1.py`.
        scans=tuple(
            {scan.origin: scan for one in (*others, upload) for scan in one.scans}.values()
        ),
    )


def _last_of_each_name(files: Iterable[Found]) -> tuple[Found, ...]:
    return tuple({(one.folder, names.proper_name(one.name)): one for one in files}.values())


def with_unique_ids(entries: list[Entry]) -> list[Entry]:
    """Sorted by id. Ids name files, so they must differ in more than letter case."""
    wanted = {entry.student.id.casefold() for entry in entries}
    used: set[str] = set()
    unique = []
    for entry in entries:
        candidate, number = entry.student.id, 1
        while candidate.casefold() in used or (number > 1 and candidate.casefold() in wanted):
            number += 1
            candidate = f"{entry.student.id}~{number}"
        used.add(candidate.casefold())
        # An export must see that both have a claim on a row with that id.
        claim = {"entry": entry.student.id} if number > 1 else {}
        student = replace(entry.student, id=candidate, keys=claim | entry.student.keys)
        unique.append(replace(entry, student=student))
    return sorted(unique, key=lambda entry: entry.student.id)


def _as_nbgraders(
    root: Node, source: Path, skip: set[str], wanted: Mapping[str, nbgrader.Wanted]
) -> tuple[tuple[str, ...], layouts.Layout] | None:
    """The download may be its folder of submissions, or the course that holds that."""
    nodes = _listing(root, skip)
    inner = [node for node in nodes if node.name == nbgrader.FOLDER and node.kind == "folder"]
    is_named = bool(inner) or source.stem == nbgrader.FOLDER
    students = _listing(inner[0], skip) if inner else nodes
    layout = nbgrader.recognise(students, wanted, is_named=is_named) if wanted else None
    return (tuple(node.name for node in inner[:1]), layout) if layout else None


def _find_layout(
    root: Node, source: Path, skip: set[str], known: Collection[str]
) -> tuple[tuple[str, ...], layouts.Layout]:
    """The layout, and the wrapping folders that lead to it."""
    top = nodes = _listing(root, skip)
    wrappers: list[Node] = []
    beside: list[Node] = []
    while True:
        if layout := platforms.recognise(nodes, known):
            layout = _with_strays(replace(layout, strays=layout.strays + beside))
            return tuple(wrapper.name for wrapper in wrappers), layout
        work = list(filter(layouts.could_be_work, nodes))
        if len(wrappers) == 3 or len(work) != 1 or work[0].kind != "folder":
            break
        wrappers.append(work[0])
        beside += [node for node in nodes if node is not work[0]]
        nodes = _listing(work[0], skip)
    if not wrappers or not _wraps_a_class(wrappers[0], source, known):
        return (), layouts.of_plain_folder(top)
    only = wrappers[0]
    if isinstance(only, OnDisk):  # here staff can say what they mean, so nothing is guessed
        layout = layouts.of_plain_folder(top)
        layout.notes.append(f"{only.name} was taken as one student. If it is the class, give it.")
        return (), layout
    layout = layouts.of_plain_folder(_listing(only, skip) + [n for n in top if n is not only])
    layout.notes.append(f"The zip's only folder, {only.name}, was taken to hold the class.")
    return (only.name,), layout


def _with_strays(layout: layouts.Layout) -> layouts.Layout:
    """Work that staff added to a download by hand is graded as in a plain folder."""
    added = layouts.of_plain_folder(layout.strays)
    guesses = [
        f"{handin.parts[0][0]} is not named as {layout.platform.title()} names things, "
        f"and was taken as the work of a student called {handin.student.id}."
        for handin in added.handins
    ]
    notes = layout.notes + added.notes + guesses
    return layouts.Layout(layout.platform, layout.handins + added.handins, notes)


def _wraps_a_class(only: Node, source: Path, known: Collection[str]) -> bool:
    """Whether a download's only folder looks like a class, and not like a lone student's work."""
    if only.name == names.proper_name(source.name).removesuffix(".zip"):
        return True
    inside = list(filter(layouts.could_be_work, _listing(only, set())))
    has_code = any(names.role(node.name) in ("code", "notebook") for node in inside)
    holders = [node for node in inside if node.kind == "folder" or names.role(node.name) == "zip"]
    answers = [node for node in inside if node.kind == "file" and node.name in known]
    if answers or only.name in known or any(node.name == "exercises" for node in inside):
        return False
    return len(inside) > 1 if isinstance(only, InZip) and has_code else len(holders) > has_code


def _listing(folder: Node, skip: set[str]) -> list[Node]:
    return [
        node
        for node in folder.children()
        if (node.name == ".." or not names.is_clutter(node.name)) and not _is_skipped(node, skip)
    ]


def _is_skipped(node: Node, skip: set[str]) -> bool:
    """Also true of a folder that only leads to what is skipped, as `out` does to `out/week1`."""
    if not isinstance(node, OnDisk):
        return False
    leads_there = node.kind == "folder" and any(p.startswith(node.path + os.sep) for p in skip)
    return node.path in skip or (leads_there and not _listing(node, skip))


def _locate(entry: Entry, stored: str) -> list[Node]:
    source = Path(entry.source)
    if source.is_dir():
        return [on_disk(str(source.joinpath(*entry.folder, stored)))]
    status = source.stat()
    folder = _zip_of(source, status.st_mtime_ns, status.st_size)
    *above, stored = stored.split("/")
    for name in (*entry.folder, *above):
        folder = folder.below[name][0]
    return list(folder.below[stored])


@lru_cache(maxsize=1)
def _zip_of(path: Path, *_version: int) -> InZip:
    """Parsed once, however many students it holds."""
    return open_zip(path)
