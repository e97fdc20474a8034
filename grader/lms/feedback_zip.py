"""Reports zipped under the names by which Canvas and Moodle return them to students."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from grader import atomic
from grader.errors import GraderError
from grader.lms.platform import Reports
from grader.lms.platforms import PLATFORMS
from grader.lms.upload import UNDER_REVIEW
from grader.result import Result, Student


def write_feedback_zip(
    out: Path, results: Sequence[Result], reports: Callable[[Student], Reports]
) -> list[str]:
    """Returns a line for each student left out, with the reason."""
    graded = [(result.student, result) for result in results if result.student]
    if not any(PLATFORMS[student.platform].takes_feedback for student, _ in graded):
        raise GraderError(
            "Only Canvas and Moodle take feedback back as a zip, and these results are from a "
            "download of neither. Give each student their file from the feedback folder."
        )
    left_out, buffer = [], BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for student, result in graded:
            lms = PLATFORMS[student.platform]
            if not student.return_as:
                left_out.append(f"{student.id}: has no upload to attach feedback to")
            elif result.provisional:
                left_out.append(f"{student.id}: {UNDER_REVIEW}")
            elif content := lms.feedback(student.return_as, reports(student)):
                archive.writestr(student.return_as, content)
            else:
                left_out.append(
                    f"{student.id}: no report would open as {student.return_as}. "
                    "Send them their file from the feedback folder"
                )
    try:
        atomic.write(out, buffer.getvalue())
    except OSError as error:
        raise GraderError(f"Cannot write {out}: {error}. Check the folder and its space.") from None
    return left_out
