"""Handing work in to a course's server, from a terminal or from a notebook's cell."""

import getpass
import http.client
import io
import os
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

import msgspec
from msgspec import Struct

from grader import addresses
from grader.course.course import load_course
from grader.errors import GraderError
from grader.result import Result
from grader.submissions.collect import collect
from grader.submissions.tree import on_disk
from grader.text import counted

if TYPE_CHECKING:
    from grader.student.live import Report

VARIABLE = "STATGRADE_LINK"
PATIENCE = 120  # seconds for which a server that has gone is tried again
SAVED_WITHIN = 30  # seconds


class Progress(Struct, frozen=True):
    """What the server says of an attempt."""

    attempt: int
    receipt: str
    place: int  # how many students are ahead of it
    result: Result | None = None

    @property
    def pause(self) -> float:
        """Seconds until it is worth asking again."""
        return min(20, 0.1 + self.place / 25)


class Unreachable(GraderError):
    pass


def submit(
    path: Path,
    link: str,
    names: Sequence[str],
    tell: Callable[[str], None],
    beside: Sequence[Path] = (),
) -> Result:
    progress = hand_in(link, packed(path, tell, beside), names)
    tell(progress.receipt)
    return feedback(link, progress.attempt, tell)


def packed(path: Path, tell: Callable[[str], None], beside: Sequence[Path] = ()) -> bytes:
    """A zip of the files that the grader would read."""
    if not path.exists():
        raise GraderError(f"{path} does not exist. Give the file or folder with your work.")
    upload = collect((on_disk(str(one.resolve())), "") for one in (path, *beside))
    if upload.problem or (upload.faults and not upload.files):
        raise GraderError(f"Nothing was handed in. {upload.problem or ' '.join(upload.faults)}")
    for fault in upload.faults:
        tell(f"Left out: {fault}")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for found in (*upload.files, *upload.scans):
            archive.writestr(found.origin, found.content)
    return content.getvalue()


def hand_in(link: str, work: bytes, names: Sequence[str] = ()) -> Progress:
    """Sending the same again is safe: the server counts it once."""
    try:
        return _asked(link, f"hand-in?{urlencode([('for', name) for name in names])}", work)
    except Unreachable as error:
        raise GraderError(f"{error} You have no receipt, so hand it in again.") from None


def feedback(link: str, attempt: int, tell: Callable[[str], None]) -> Result:
    heard, place = time.monotonic(), 0
    while True:
        try:
            progress = _asked(link, f"attempts/{attempt}")
        except Unreachable as error:
            if time.monotonic() - heard > PATIENCE:
                raise GraderError(f"{error} Your work is in. Your link will show it.") from None
            time.sleep(2)
            continue
        if progress.result:
            return progress.result
        if progress.place not in (0, place):
            tell(f"It waits behind {counted(progress.place, 'other')}. You need not wait for it.")
        heard, place = time.monotonic(), progress.place
        time.sleep(progress.pause)


def _asked(link: str, path: str, work: bytes | None = None) -> Progress:
    link = addresses.checked(link)
    start, _, rest = link.rpartition("/u/")
    key = rest.partition("/")[0]
    if not start or len(key) < 20:
        raise GraderError(
            "That is no personal link. Use the one that you were sent, or make one on the server's "
            "front page. The address in your browser's bar will not do."
        )
    request = Request(f"{start}/u/{key}/{path}", work, {"Content-Type": "application/zip"})
    host = urlsplit(link).netloc
    try:
        with urlopen(request, timeout=PATIENCE) as response:
            return msgspec.json.decode(response.read(), type=Progress)
    except HTTPError as error:
        is_ours = error.headers.get_content_type() == "text/plain"
        said = error.read(1000).decode(errors="replace") if is_ours else ""
        kind = Unreachable if error.code >= 500 and not (said and work) else GraderError
        raise kind(said or f"{host} answers with the error {error.code}.") from None
    except (OSError, http.client.HTTPException) as error:
        raise Unreachable(
            f"{host} cannot be reached ({getattr(error, 'reason', error)})."
        ) from None
    except msgspec.DecodeError:
        raise GraderError(f"{host} does not answer as a course's server does.") from None


def submit_notebook(exercise: str, to: str = "") -> "Report":
    """Hand in the notebook as it is saved. Your link is asked for, so that it stays out of it."""
    from grader.student.live import Report

    course = load_course()
    path = course.own_file(course.one(exercise))
    link = to or os.environ.get(VARIABLE) or getpass.getpass("Your personal link: ")
    if time.time() - path.stat().st_mtime > SAVED_WITHIN:
        raise GraderError(
            f"Nothing was handed in. {path.name} goes in as it is saved, so save it now, and then "
            "run this cell again."
        )
    return Report(submit(path.parent, link, [exercise], print))
