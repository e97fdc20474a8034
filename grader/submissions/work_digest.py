"""Telling whether two submissions hold the same work for an exercise."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.digest import digest, extended
from grader.submissions import names, scans
from grader.submissions.claims import Stubs, is_unstarted
from grader.submissions.notebook import EMPTY_CELL, is_notebook
from grader.submissions.quoting import STRING_OR_COMMENT, without_comments, without_docstrings
from grader.submissions.submission import File, Submission
from grader.wire.source import statements

WorkDigest = tuple[str, ...]  # empty where there is no work

# Whole lines that do nothing when the work is graded.
_IDLE = re.compile(
    rb"|pass|from grader import (?:check|submit)_notebook"
    rb"|(?:check|submit)_notebook\([^()]*\)"
    rb"|get_ipython\(\)\.(?:system\(|run_line_magic\('(?:matplotlib|pip|config|load_ext)', )"
    rb"'[^']*'\)"
)
_LISTS_A_FOLDER = re.compile(r"glob|listdir|iterdir|scandir|walk")


def work_digest(exercise: str, stubs: Stubs, submission: Submission) -> WorkDigest:
    """Where scans are asked for it has two parts, and "" stands for the one that is lacking."""
    replaced = _replaced_files(exercise, stubs, submission)
    theirs = {
        name: one
        for name, one in submission.files.items()
        if not (name in replaced or stubs.is_given(name, one.content))
    }
    typed = _of_typed_work(exercise, stubs.sources[exercise], replace(submission, files=theirs))
    if exercise not in stubs.scanned or exercise in submission.undecided:
        return typed
    own = scans_for(exercise, stubs, submission)
    parts = "".join(typed), digest(sorted(scan.content for scan in own)) if own else ""
    return parts if any(parts) else ()


def _replaced_files(exercise: str, stubs: Stubs, submission: Submission) -> set[str]:
    """Where the course's own files are put when the work is run, whatever the student had there."""
    answer, fixed = submission.files.get(f"{exercise}.py"), stubs.fixed.get(exercise, ())
    return {str(PurePosixPath(answer.folder, name)) for name in fixed} if answer else set()


def scans_for(exercise: str, stubs: Stubs, submission: Submission) -> list[File]:
    """All but those that are named for another exercise's question."""
    own = set(stubs.scanned.get(exercise, ()))
    return scans.possible_for(own, set(stubs.scanned_questions) - own, submission.scans)


def has_typed_work(work: WorkDigest) -> bool:
    return any(work[:1])


def _of_typed_work(exercise: str, stub: str, submission: Submission) -> WorkDigest:
    """Covers the exercise's file and the files that it uses, but not their names or blank lines."""
    if reason := submission.undecided.get(exercise):
        candidates = submission.candidates.get(exercise, ())
        return digest(reason), *(_of_file(file, stub, submission) for file in candidates)
    file = submission.files.get(f"{exercise}.py")
    if file is None or is_unstarted(file, stub):
        return ()
    files = (file, *submission.rivals.get(exercise, ()))
    return (digest([_of_file(one, stub, submission) for one in files]),)


def parts_of_blank(stub: File) -> set[str]:
    """Digests by which a handout is known again, once the course has edited its stub."""
    return {cell.labels[0] for cell in stub.sheet} or {digest(_lines(stub.content))}


def is_old_handout(exercise: str, submission: Submission, blanks: Collection[str]) -> bool:
    file = submission.files.get(f"{exercise}.py")
    has_more = submission.rivals.get(exercise) or exercise in submission.undecided
    if file is None or file.beside or has_more:
        return False
    own = replace(file, sheet=tuple(cell for cell in file.sheet if not cell.checks))
    return parts_of_blank(own) <= {*blanks, EMPTY_CELL}


def is_same_work(one: WorkDigest, other: WorkDigest) -> bool:
    """As far as both are known."""
    if not (one and other):
        return one == other
    return all(a == b for a, b in zip(one, other, strict=False))


def _of_file(file: File, stub: str, submission: Submission) -> str:
    contents = {digest(_lines(used.content)) for used in _files_used(file, submission)}
    # Prose matters only where the exercise is a notebook, which can ask for some.
    cells = file.sheet if is_notebook(stub) else ()
    prose = [cell.prose + "".join(map(digest, cell.pictures)) for cell in cells if cell.prose]
    named = scans.named_in("\n".join(prose), submission.scans)
    contents |= {digest(_lines(code.encode())) for code in _unreadable_cells(file)}
    return extended(digest(sorted(contents), prose), [scan.content for scan in named])


def _unreadable_cells(file: File) -> list[str]:
    """None of such a cell is run, so splitting it changes the work."""
    found = statements(file.source, file.cell_starts) if file.cells else ()
    lines = [one.lineno or 1 for one in found if isinstance(one, SyntaxError)]
    return [file.code_of(file.place(line).cell - 1) for line in lines]


def _files_used(start: File, submission: Submission) -> list[File]:
    """It errs towards more: a module named on a line that loads one, or data named in a string."""
    code, data, others = [start], [], dict(submission.files)
    code += [others.pop(name) for name in start.beside if name in others]
    for file in code:
        imported, mentioned = _words_for_files(file.source)
        for name in list(others):
            words = set(re.findall(r"\w+", str(PurePosixPath(name).with_suffix(""))))
            if name.endswith(".py") and words & imported:
                code.append(others.pop(name))
            elif not name.endswith(".py") and words & mentioned:
                data.append(others.pop(name))
    # Data that no code names may be reached by a pattern, as in `glob("*.csv")`.
    source = "\n".join(file.source for file in code)
    scripts = [file.source for name, file in submission.files.items() if name.endswith(".py")]
    for name, file in others.items():
        path = PurePosixPath(name)
        is_unnamed = path.suffix != ".py" and not any(path.name in text for text in scripts)
        is_built = names.may_build(source, path.suffix)
        if is_unnamed and (is_built or _LISTS_A_FOLDER.search(source)):
            data.append(file)
    return code + data


def _words_for_files(source: str) -> tuple[set[str], set[str]]:
    """Those on the lines that load code, and those in strings. Comments name no file."""
    code = without_comments(without_docstrings(source))
    # What is taken from a named package is no module of the student's.
    code = re.sub(r"(from\s+\w[\w.]*\s+import)\b[^;\n]*", r"\1", code)
    loading = [line for line in code.split("\n") if re.search("import|run|exec", line)]
    strings = STRING_OR_COMMENT.findall(code)
    return set(re.findall(r"\w+", " ".join(loading))), set(re.findall(r"\w+", " ".join(strings)))


def _lines(content: bytes) -> list[bytes]:
    # A space after a backslash is a syntax error, so taking it away is a change.
    lines = (line if b"\\ " in line else line.rstrip() for line in content.splitlines())
    return [line for line in lines if not _IDLE.fullmatch(line)]
