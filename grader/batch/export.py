"""From a results folder to the files that an LMS takes."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader import atomic
from grader.batch.store import Store
from grader.errors import GraderError
from grader.lms.feedback_zip import write_feedback_zip
from grader.lms.upload import Filled, fill_gradebook
from grader.result import Result


@contextlib.contextmanager
def finished(folder: Path) -> Iterator[tuple[Store, list[Result]]]:
    """The folder's totals, provided that they are the last word."""
    store = Store(folder)
    if not store.marker.exists():
        raise GraderError(f"{folder} holds no results. Give the --out folder of `grader grade`.")
    with store.claimed():
        run = store.run()
        if not run.complete:
            raise GraderError(f"The last run into {folder} did not finish everyone. Grade again.")
        if store.overrides_digest(run) != run.overrides_digest:
            raise GraderError(
                f"{store.overrides(run)} changed after the last run. Grade again first."
            )
        yield store, [_total_only(result) for result in store.results()]


def write_gradebook(
    store: Store, results: Sequence[Result], sheet: Path, column: str | None, out: Path
) -> Filled:
    _protect(store, out, sheet)
    filled = fill_gradebook(sheet, results, column)
    atomic.write(out, filled.content)
    return filled


def write_feedback(store: Store, results: Sequence[Result], out: Path) -> list[str]:
    _protect(store, out)
    return write_feedback_zip(
        out,
        results,
        lambda student, suffix: store.path("feedback", student.id, suffix).read_bytes(),
    )


def _total_only(result: Result) -> Result:
    """A large class's whole results would not fit in memory."""
    vouched = any(exercise.started for exercise in result.exercises)
    return replace(result, exercises=(), problem="" if vouched else result.problem)


def _protect(store: Store, out: Path, *inputs: Path) -> None:
    run = store.run()
    kept = [*inputs, store.overrides(run), store.root / "gradebook.csv", store.marker]
    kept += map(Path, filter(None, (run.roster, run.submissions)))
    if out.resolve() in {path.resolve() for path in kept}:
        raise GraderError(f"{out} is needed as it is, and would be overwritten. Name another file.")
