"""The pages of a student's PDFs and photographs, drawn by a worker that runs no code of theirs."""

from msgspec.structs import replace

from grader.judge.calls.workers import Workers
from grader.judge.marks.exhibits import ask, is_fit
from grader.judge.work import Work
from grader.result import Piece
from grader.sandbox.source import WorkerSource
from grader.submissions import scans
from grader.submissions.collect import MAX_ALL_SCANS, MAX_SCAN, MB, TOO_LARGE
from grader.submissions.notebook import from_source
from grader.submissions.submission import File
from grader.wire.protocol import TOOLS

MAX_PAGES = 40  # of all the files together
MEMORY_MB = 1024


def of_scans(work: Work, source: WorkerSource) -> dict[str, tuple[Piece, ...]]:
    """For each file its pages, or else a remark that says why it has none."""
    every = work.submission.scans
    unasked = scans.unclaimed(every, work.exercise.scanned)
    # The smaller ones first, so that a long export leaves out no photograph.
    ordered = sorted(every, key=lambda s: (scans.is_borrowed(s), s in unasked, len(s.content)))
    exercise = replace(work.exercise, memory_mb=MEMORY_MB)
    blank, room, drawn = from_source(exercise.name, ""), MAX_PAGES, {}
    with source.staged(blank) as stage, Workers(source, Work(exercise, blank, stage)) as workers:
        for scan in ordered:
            pages = _pages(scan, room, workers)
            if isinstance(pages, str):
                pages = (Piece("remark", f"This file cannot be shown: {pages}."),)
            drawn[scan.origin] = pages
            room -= len(pages)
    return drawn


def _pages(scan: File, room: int, workers: Workers) -> tuple[Piece, ...] | str:
    too_long = f"it goes past the limit of {MAX_PAGES} pages in all"
    if scan.content.startswith(TOO_LARGE):
        return (
            f"it goes past the limit of {MAX_SCAN // MB} MB, or of {MAX_ALL_SCANS // MB} MB in all"
        )
    if room <= 0:
        return too_long
    found = ask(workers, TOOLS, "pages_of", ((scan.content, room), {}))
    if isinstance(found, int):
        return too_long
    pictures = [one for one in found if isinstance(one, bytes)] if isinstance(found, list) else []
    pages = tuple(Piece("picture", picture=one) for one in pictures[:room])
    if pages and all(map(is_fit, pages)):
        return pages
    return "it is damaged or locked, or is not a PDF, a JPEG or a PNG"
