"""The files for an LMS, made on request and kept until they are fetched."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from werkzeug.datastructures import FileStorage

from grader.batch.export import exporting
from grader.errors import GraderError
from grader.lms.columns import WhichColumn


class Exported(Struct, frozen=True):
    name: str = ""
    content: bytes = b""
    said: Sequence[str] = ()
    columns: Sequence[str] = ()  # to choose among, if nothing could be made without a choice


def feedback(root: Path, names: Sequence[str]) -> Exported:
    with tempfile.TemporaryDirectory() as folder, exporting(root, names) as marks:
        out = Path(folder, "feedback.zip")
        said = marks.write_feedback(out)
        return Exported(out.name, out.read_bytes(), said)


def gradebook(
    root: Path, names: Sequence[str], sheet: FileStorage | None, column: str, *, zero_missing: bool
) -> Exported:
    if not (sheet and sheet.filename):
        raise GraderError("Choose the gradebook that you downloaded from your LMS.")
    with tempfile.TemporaryDirectory() as folder, exporting(root, names) as marks:
        given = Path(folder, "gradebook" + Path(sheet.filename).suffix[:5])
        sheet.save(given)
        out = given.with_stem("upload")
        try:
            filled = marks.write_gradebook(given, column or None, out, zero_missing=zero_missing)
        except WhichColumn as which:
            return Exported(columns=which.choices)
        except GraderError as error:
            raise GraderError(str(error).replace(str(given), sheet.filename)) from None
        said = [
            line.replace(str(given), sheet.filename) for line in (*filled.left_out, *filled.notes)
        ]
        return Exported(out.name, out.read_bytes(), said)
