"""Which of a student's files answers which exercise."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError
from grader.result import Note
from grader.submissions import names, notebook
from grader.submissions.collect import MAX_ALL_CODE, MB, Found, Refused, Upload, collect
from grader.submissions.outline import Definition
from grader.submissions.sections import Ambiguous, lines_of_others
from grader.submissions.submission import File, Submission
from grader.submissions.supporting import supporting_files, usable
from grader.submissions.tree import on_disk
from grader.text import decode, listed

MAX_DEFINITIONS = 1000  # that are sorted into sections


class Code(Struct, frozen=True):
    found: Found
    file: File
    notes: list[Note]


def read_submission(path: Path, stubs: Mapping[str, str]) -> Submission:
    """One student's folder, zip, .py or .ipynb. `stubs` has every exercise's stub, by name."""
    try:
        node = on_disk(str(path.resolve()))
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return match(collect([(node, "")]), stubs)


def match(upload: Upload, stubs: Mapping[str, str]) -> Submission:
    """Whatever is wrong with the upload becomes the submission's `problem`."""
    if upload.matched:
        return upload.matched
    if upload.problem:
        return Submission({}, problem=upload.problem)
    own_names = {names.proper_name(found.name) for found in upload.files}
    nearby = [found for found in upload.nearby if names.proper_name(found.name) not in own_names]
    try:
        codes, faults = _read_code(upload.files, stubs)
        nearby_codes, _ = _read_code(nearby, stubs)
    except Refused as refusal:
        return Submission({}, problem=f"The submission was refused. {refusal}")
    faults = [*upload.faults, *faults]
    if not codes:
        others = [*upload.unread, *upload.documents, *(found.origin for found in upload.files)]
        return Submission({}, problem=" ".join(faults[:5]) or _no_code(others))
    if upload.unread:
        faults.insert(0, f"Not read, as only Python is marked: {listed(upload.unread)}.")

    chosen, notes, rivals = _assign(codes, stubs)
    candidates = {exercise: tuple(map(_in_its_folder, some)) for exercise, some in rivals.items()}
    undecided = {
        exercise: "Several files could be the answer, and they differ: "
        f"{listed([file.origin for file in some])}."
        for exercise, some in candidates.items()
    }
    data = [found for found in (*upload.files, *nearby) if found.role == "data"]
    rest = [(found, File(found.content, found.origin)) for found in data]
    rest += [(code.found, code.file) for code in codes + nearby_codes if code.found.role == "code"]
    files, remarks = supporting_files(rest, [code.found for code in chosen.values()], stubs)
    for exercise, code in chosen.items():
        served = {name: list(_asked(stubs[name])) for name in chosen if chosen[name] is code}
        file = _in_its_folder(code)
        try:
            if len(served) > 1:
                section = lines_of_others(
                    exercise, list(notebook.outline(file))[:MAX_DEFINITIONS], served
                )
                file = replace(file, others=section)
            files[f"{exercise}.py"] = file
        except Ambiguous as name:
            candidates[exercise] = (file,)
            undecided[exercise] = (
                f"{file.origin} defines `{name}` more than once, and which is this exercise's is "
                "unclear."
            )
    if not chosen and not undecided:
        remarks.append(
            f"No work on an exercise was found in {listed([c.file.origin for c in codes])}."
        )
    notes[""] = tuple(map(Note, [*upload.notes, *faults, *remarks][:30]))
    notes = {key: value for key, value in notes.items() if value}
    return Submission(files, notes, undecided, candidates=candidates)


def _in_its_folder(code: Code) -> File:
    return replace(code.file, folder="/".join(usable(code.found.folder)))


def _read_code(files: Iterable[Found], stubs: Mapping[str, str]) -> tuple[list[Code], list[str]]:
    codes, faults, size = [], [], 0
    for found in files:
        is_test = names.is_test(found.name) and not _named_for(found.name, stubs)
        if found.role == "data" or is_test:
            continue
        try:
            text = decode(found.content).text
            if found.role == "notebook":
                file, notes = notebook.from_json(text, found.origin)
            else:
                file, notes = notebook.from_script(text, found.origin), []
        except ValueError as error:
            faults.append(f"{found.origin} could not be read: {error}.")
            continue
        codes.append(Code(found, file, notes))
        size += len(file.content)
        if size > MAX_ALL_CODE:
            raise Refused(f"It has more than {MAX_ALL_CODE // MB} MB of code. Hand in only yours.")
    return codes, faults


def _named_for(name: str, stubs: Mapping[str, str]) -> str | None:
    spellings = _spellings(tuple(stubs))
    # The name as it stands comes first: the 2 in `part-2.py` may be the exercise's own.
    stems = (name.partition(".")[0], names.proper_name(name).rpartition(".")[0])
    return next(filter(None, (spellings.get(names.spelling(stem)) for stem in stems)), None)


@lru_cache(maxsize=4)
def _spellings(exercises: tuple[str, ...]) -> dict[str, str]:
    return {names.spelling(exercise): exercise for exercise in exercises}


def _assign(
    codes: list[Code], stubs: Mapping[str, str]
) -> tuple[dict[str, Code], dict[str, tuple[Note, ...]], dict[str, list[Code]]]:
    named: dict[str | None, list[Code]] = {}
    for code in sorted(codes, key=lambda code: len(code.file.origin)):
        named.setdefault(_named_for(code.found.name, stubs), []).append(code)
    unnamed = [(code, _outline(code)) for code in named.get(None, [])]

    chosen, notes, rivals = {}, {}, {}
    for exercise, stub in stubs.items():
        by_name = named.get(exercise, [])
        by_content = _defining(unnamed, stub, stubs)
        worked = _worked_on(by_name, stub, has_rivals=bool(by_content))
        candidates = _distinct(_shallowest(worked or by_content or by_name[:1]))
        if len(candidates) > 1:
            rivals[exercise] = candidates
        elif candidates:
            code = chosen[exercise] = candidates[0]
            name = exercise + (".ipynb" if notebook.is_notebook(stub) else ".py")
            said = _explain(name, code, by_name, by_content)
            notes[exercise] = (*map(Note, said), *_notes_about(code, stub))
    return chosen, notes, rivals


def is_unstarted(file: File, stub: str) -> bool:
    """Whether it is empty, or has everything that the stub asks for just as the stub has it."""
    if file.sheet and (given := notebook.own_file(stub).sheet):
        return {cell.labels[0] for cell in file.sheet} <= {cell.labels[0] for cell in given}
    has = {definition.name: definition for definition in notebook.outline(file)}
    asked = _asked(stub)
    untouched = bool(asked) and asked.keys() <= has.keys() and not _changed(has, stub)
    return untouched or not file.content.strip()


def _worked_on(codes: list[Code], stub: str, has_rivals: bool) -> list[Code]:
    """Without untouched stubs, and without mere namesakes where a real answer stands by."""
    codes = [code for code in codes if not _is_copy(code.file, notebook.own_file(stub))]
    if len(codes) < 2 and not has_rivals:
        return codes
    outlines = [(code, _outline(code)) for code in codes]
    answers = [code for code, has in outlines if _changed(has, stub)]
    if answers or not has_rivals:
        return answers or codes
    # A file that lacks the stub's functions may import them; one that has them all is unstarted.
    return [code for code, has in outlines if _asked(stub).keys() - has.keys()]


def _is_copy(file: File, stub: File) -> bool:
    prose = [[cell.prose for cell in one.sheet if cell.prose] for one in (file, stub)]
    return file.content.split() == stub.content.split() and (prose[0] == prose[1] or not stub.sheet)


def _defining(
    unnamed: list[tuple[Code, dict[str, Definition]]], stub: str, stubs: Mapping[str, str]
) -> list[Code]:
    """The files with work on all of the stub's functions, or else on one that is only its own."""
    if not unnamed:
        return []
    wanted, shared = _asked(stub).keys(), _shared(tuple(stubs.values()))
    worked = [(code, has) for code, has in unnamed if _changed(has, stub)]
    complete = [code for code, has in worked if wanted <= has.keys()]
    return complete or [code for code, has in worked if (wanted - shared) & has.keys()]


def _outline(code: Code) -> dict[str, Definition]:
    return {definition.name: definition for definition in notebook.outline(code.file)}


@lru_cache(maxsize=1024)
def _asked(stub: str) -> dict[str, Definition]:
    """What a stub asks for: its functions, and its variables that await a value."""
    every = list(notebook.outline(notebook.own_file(stub)))
    asked = [one for one in every if one.is_function or one.awaits_value]
    last = {one.name: one for one in every}
    return {one.name: last[one.name] for one in asked or every}


@lru_cache(maxsize=4)
def _shared(stubs: tuple[str, ...]) -> frozenset[str]:
    uses = Counter(name for stub in stubs for name in _asked(stub))
    return frozenset(name for name in uses if uses[name] > 1)


def _changed(has: dict[str, Definition], stub: str) -> bool:
    return any(name in has and has[name].text != was.text for name, was in _asked(stub).items())


def _shallowest(codes: list[Code]) -> list[Code]:
    """Older versions are put away in a folder."""
    depth = min((len(code.found.folder) for code in codes), default=0)
    return [code for code in codes if len(code.found.folder) == depth]


def _distinct(codes: list[Code]) -> list[Code]:
    first: dict[object, Code] = {}
    for code in codes:
        prose = tuple(cell.prose for cell in code.file.sheet if cell.prose)
        first.setdefault((code.file.content.rstrip(), prose), code)
    return list(first.values())


def _explain(name: str, code: Code, by_name: list[Code], by_content: list[Code]) -> list[str]:
    origin, folder = code.file.origin, code.found.folder
    said = []
    # One folder deep is a chapter, or the folder that a zip was made from.
    expected_place = len(folder) < 2 or folder[-2] == "exercises"
    if code not in by_name:
        said.append(f"{origin} was marked as {name}, because it defines what the exercise asks.")
    elif code.found.name != name or not expected_place:
        said.append(f"{origin} was marked as {name}.")
    if others := [other.file.origin for other in by_name + by_content if other is not code]:
        said.append(f"{origin} was marked rather than {listed(others)}.")
    return said


def _notes_about(code: Code, stub: str) -> list[Note]:
    """A notebook can serve several exercises; each hears only of its own functions."""
    if notebook.is_notebook(stub):  # there each question has the definitions above it
        return []
    return [note for note in code.notes if note.function in _asked(stub)]


def _no_code(others: list[str]) -> str:
    if not others:
        return "The submission is empty: it holds no Python file or notebook."
    return f"No Python file or notebook was handed in, only {listed(others)}."
