"""Reports zipped under the names by which Canvas and Moodle return them to students."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from grader import atomic
from grader.errors import GraderError
from grader.lms.platforms import PLATFORMS
from grader.lms.upload import UNDER_REVIEW
from grader.result import Result, Student

_FORMATS = {name: lms.feedback_format for name, lms in PLATFORMS.items() if lms.feedback_format}


def write_feedback_zip(
    out: Path, results: Sequence[Result], report: Callable[[Student, str], bytes]
) -> list[str]:
    """Returns a line for each student left out, with the reason."""
    graded = [(result.student, result) for result in results if result.student]
    if not any(student.platform in _FORMATS for student, _ in graded):
        raise GraderError(
            "Only Canvas and Moodle take feedback back as a zip, and these results are from a "
            "download of neither. Give each student their file from the feedback folder."
        )
    left_out, buffer = [], BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for student, result in graded:
            if not student.return_as or student.platform not in _FORMATS:
                left_out.append(f"{student.id}: has no upload to attach feedback to")
            elif result.provisional:
                left_out.append(f"{student.id}: {UNDER_REVIEW}")
            else:
                archive.writestr(student.return_as, report(student, _FORMATS[student.platform]))
    try:
        atomic.write(out, buffer.getvalue())
    except OSError as error:
        raise GraderError(f"Cannot write {out}: {error}. Check the folder and its space.") from None
    return left_out
