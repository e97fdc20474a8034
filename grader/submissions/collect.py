"""The files of one submission, gathered within limits."""

from collections.abc import Iterable
from io import BytesIO

from msgspec import Struct

from grader.digest import digest, extended
from grader.submissions import names
from grader.submissions.tree import InZip, Node, Unreadable, open_zip
from grader.text import printable

MB = 1_000_000
MAX_SIZE = {"code": 2 * MB, "notebook": 50 * MB, "data": 5 * MB, "zip": 200 * MB}
MAX_UNPACKED = 250 * MB
MAX_ALL_CODE = 5 * MB
MAX_ALL_DATA = 25 * MB  # it is copied for every exercise
MAX_SCAN, MAX_ALL_SCANS = 20 * MB, 50 * MB
TOO_LARGE = b"too large: "  # with a checksum, this stands for the content of a scan past a limit
MAX_OTHER = 2 * MB  # of any other file, up to which it is kept for a marker to open
NOT_KEPT = b"not kept: "  # with a digest, this stands for the content of a larger one
MAX_FILES = 2_000
MAX_ZIP_MEMBERS = 100_000  # clutter included: a zip's directory has to be read whole
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 20


class Refused(Exception):
    """Why none of a submission is read, in words for the student."""


class Found(Struct, frozen=True):
    origin: str  # its path for messages, with the zips on the way
    folder: tuple[str, ...]  # where it would be with every zip unpacked in place
    name: str
    role: names.Role
    content: bytes

    @property
    def is_kept(self) -> bool:
        return not self.content.startswith((NOT_KEPT, TOO_LARGE))


class Upload(Struct, frozen=True, omit_defaults=True):
    """What one student handed in at one time, before it is matched to any exercise."""

    files: tuple[Found, ...] = ()
    faults: tuple[str, ...] = ()  # a sentence for each file that should have been readable
    unread: tuple[str, ...] = ()  # files of kinds that cannot be marked
    documents: tuple[str, ...] = ()  # the same, but usual in a handout
    notes: tuple[str, ...] = ()
    problem: str = ""  # why nothing could be read
    nearby: tuple[Found, ...] = ()  # uploaded minutes apart: they can be imported, but not marked
    undecided: dict[str, str] = {}  # exercise -> why staff must decide; its files were not kept
    scans: tuple[Found, ...] = ()  # the unread files, which a person may have to read

    @property
    def names(self) -> tuple[str, ...]:
        return (*dict.fromkeys(found.origin for found in self.files), *self.unread)

    @property
    def too_large(self) -> list[str]:
        """The names of the files that a marker might have opened, and that were not kept."""
        return [
            one.name
            for one in self.scans
            if one.content.startswith(TOO_LARGE)
            or (one.content.startswith(NOT_KEPT) and _may_be_read(one.name, one.folder))
        ]

    def digest(self) -> str:
        """Of the student's files and not of our words about them, so it outlasts an upgrade."""
        contents = [(found.origin, found.content) for found in (*self.files, *self.nearby)]
        rest = digest(contents, self.unread, bool(self.problem), self.undecided or None)
        scans = [(found.origin, found.content) for found in self.scans]
        return extended(rest, scans)


def collect(nodes: Iterable[tuple[Node, str]]) -> Upload:
    """The upload made of these files and folders, each as `_Collector.add` takes it."""
    collector = _Collector()
    try:
        for node, name in nodes:
            collector.add(node, name)
    except Refused as refusal:
        return Upload(problem=f"The submission was refused. {refusal}")
    return Upload(
        tuple(collector.found),
        tuple(collector.faults),
        tuple(collector.unread),
        tuple(collector.documents),
        scans=tuple(collector.scans),
    )


def _may_be_read(name: str, folder: tuple[str, ...]) -> bool:
    """By a marker. A handout's own pages and tools need not be stored for every student."""
    is_prose = name.lower().endswith((".md", ".html", ".svg"))
    return (is_prose or names.role(name) == "other") and {"statements", "tools"}.isdisjoint(folder)


def _token_for(node: Node) -> bytes:
    """It stands for the content of a file that is not kept, and tells that from others."""
    return NOT_KEPT + digest(node.size, node.read(MB)).encode()


class _Collector:
    """Walks a submission. Links are never followed and only regular files are opened."""

    def __init__(self) -> None:
        self.found: list[Found] = []
        self.faults: list[str] = []
        self.unread: list[str] = []
        self.documents: list[str] = []
        self.scans: list[Found] = []
        self._count = self._declared = self._read = self._data = 0

    def add(self, node: Node, name: str) -> None:
        """Take a file under the given name, or, without a name, a folder's or zip's content."""
        if names.is_clutter(name):
            return
        if name or node.kind != "folder":
            self._visit(node, name or node.name, "", (), 0, show_zip=bool(name))
        else:
            try:
                self._walk(node.children(), "", (), 0)
            except Unreadable as error:
                self.faults.append(f"The folder {error}")

    def _walk(self, nodes: Iterable[Node], shown: str, folder: tuple[str, ...], zips: int) -> None:
        if len(folder) > MAX_FOLDER_DEPTH:
            raise Refused(f"Folders are nested more than {MAX_FOLDER_DEPTH} deep.")
        for node in nodes:
            if node.name in ("..", "/"):
                raise Refused("The zip holds a path that leads outside it. Make the zip again.")
            if not names.is_clutter(node.name):
                self._visit(node, node.name, shown, folder, zips, show_zip=True)

    def _visit(
        self, node: Node, name: str, shown: str, folder: tuple[str, ...], zips: int, show_zip: bool
    ) -> None:
        origin = shown + printable(name)[:255]
        if node.kind == "folder" and names.is_handout_folder(folder[-1] if folder else "", name):
            return
        self._count_in(node, origin)
        role = names.role(name)
        try:
            if node.kind == "file" and "." not in name and node.read(5) == b"%PDF-":
                name, origin, role = f"{name}.pdf", f"{origin}.pdf", "other"  # as a scanner saves
            if node.kind == "folder":
                children = node.children()
                if not any(child.name in ("pyvenv.cfg", "conda-meta") for child in children):
                    self._walk(children, f"{origin}/", (*folder, name), zips)
            elif node.kind != "file":
                raise Unreadable("is a link or a device, so it was not read. Hand in the file.")
            elif role == "zip":
                inside = self._open(node, zips).children()
                self._walk(inside, f"{origin}/" if show_zip else "", folder, zips + 1)
            elif role in MAX_SIZE:
                self.found.append(Found(origin, folder, name, role, self._content(node, role)))
            else:
                (self.documents if role == "handout" else self.unread).append(origin)
                is_kept = names.is_scan(name) or (
                    node.size <= MAX_OTHER and _may_be_read(name, folder)
                )
                content = self._scan(node) if is_kept else _token_for(node)
                namesakes = sum(one.name == name and one.folder == folder for one in self.scans)
                if namesakes:  # two photographs may both be called image.jpg
                    origin = f"{origin[: -len(name)]}{namesakes + 1} {name}"
                self.scans.append(Found(origin, folder, name, role, content))
        except Unreadable as error:
            self.faults.append(f"{origin} {error}")

    def _count_in(self, node: Node, origin: str) -> None:
        self._count += 1
        if self._count > MAX_FILES:
            raise Refused(f"There are more than {MAX_FILES:,} files. Hand in only your own work.")
        if isinstance(node, InZip):
            if node.kind == "link":
                raise Refused(f"{origin} is a symbolic link. Make the zip again with real files.")
            self._declared += node.size
            self._check_total(self._declared)

    def _open(self, node: Node, zips: int) -> InZip:
        if zips >= MAX_ZIP_DEPTH:
            raise Refused(f"Zips are nested more than {MAX_ZIP_DEPTH} deep. Hand in a single zip.")
        data = self._content(node, "zip")
        # Counting the directory's markers is quick; parsing millions of them is not.
        if data.count(b"PK\x01\x02") > MAX_ZIP_MEMBERS:
            raise Refused(f"The zip has more than {MAX_ZIP_MEMBERS:,} members.")
        return open_zip(BytesIO(data))

    def _content(self, node: Node, role: str) -> bytes:
        limit = MAX_SIZE[role]
        if node.size > limit or len(data := node.read(limit + 1)) > limit:
            raise Unreadable(f"is larger than the limit of {limit // MB} MB, so it was not read.")
        self._read += len(data)
        self._check_total(self._read)
        if role == "data":
            if self._data + len(data) > MAX_ALL_DATA:
                raise Unreadable(f"was left out: data files exceed {MAX_ALL_DATA // MB} MB in all.")
            self._data += len(data)
        return data

    def _scan(self, node: Node) -> bytes:
        room = min(MAX_SCAN, MAX_ALL_SCANS - sum(len(scan.content) for scan in self.scans))
        if node.size > room or len(data := node.read(room + 1)) > room:
            return TOO_LARGE + f"{node.size} {node.checksum()}".encode()
        return data

    @staticmethod
    def _check_total(size: int) -> None:
        if size > MAX_UNPACKED:
            raise Refused(
                f"The work unpacks to more than the limit of {MAX_UNPACKED // MB} MB. "
                "Hand in only your own code."
            )
