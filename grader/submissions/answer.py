"""Telling whether two submissions hold the same work for an exercise."""

import re
from pathlib import PurePosixPath

from grader.digest import digest
from grader.submissions.collect import Upload
from grader.submissions.matching import is_unstarted
from grader.submissions.notebook import is_notebook
from grader.submissions.submission import File, Submission

WorkDigest = tuple[str, ...]  # digests; empty where there is no work

# Blank lines, and the magics and check cells that do nothing here.
_IDLE = re.compile(rb"|pass|.*check_notebook.*|get_ipython\(\)\.(?!.*'(?:time|run)').*")


def answer_to(exercise: str, stub: str, submission: Submission, upload: Upload) -> WorkDigest:
    """Covers the exercise's file and the files that it uses, but not their names or blank lines."""
    if reason := submission.undecided.get(exercise):
        # Format 1 kept only the names of the candidates.
        return (digest(reason),) if upload.matched else (digest(reason), upload.digest())
    file = submission.files.get(f"{exercise}.py")
    if file is None or is_unstarted(file, stub):
        return ()
    used = _files_used(f"{exercise}.py", submission)
    return (
        digest(
            sorted({digest(_lines(submission.files[name].content)) for name in used}),
            _prose(file, stub),
        ),
    )


def same_answer(one: WorkDigest, other: WorkDigest) -> bool:
    """As far as both are known."""
    if not (one and other):
        return one == other
    return all(a == b for a, b in zip(one, other, strict=False))


def _files_used(start: str, submission: Submission) -> list[str]:
    """It errs towards more: a module named on an import line, or data named anywhere."""
    used = [start]
    for name in used:
        if not name.endswith(".py"):
            continue
        source = submission.files[name].source
        imports = " ".join(line for line in source.split("\n") if "import" in line)
        imported, mentioned = set(re.findall(r"\w+", imports)), set(re.findall(r"\w+", source))
        for other in submission.files.keys() - used:
            words = set(re.findall(r"\w+", str(PurePosixPath(other).with_suffix(""))))
            if words & (imported if other.endswith(".py") else mentioned):
                used.append(other)
    return used


def _prose(file: File, stub: str) -> list[str]:
    """It matters only where the exercise is a notebook, which can ask for some."""
    cells = file.sheet if is_notebook(stub) else ()
    return [cell.prose + "".join(map(digest, cell.pictures)) for cell in cells if cell.prose]


def _lines(content: bytes) -> list[bytes]:
    return [line.rstrip() for line in content.splitlines() if not _IDLE.fullmatch(line.strip())]
