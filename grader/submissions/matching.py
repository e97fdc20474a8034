"""Which of a student's files answers which exercise."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from grader.errors import GraderError
from grader.result import Note
from grader.submissions import locked, names, notebook
from grader.submissions.claims import Code, Stubs, is_unstarted
from grader.submissions.collect import MAX_ALL_CODE, MB, Found, Refused, Upload, collect
from grader.submissions.program import Program
from grader.submissions.scans import named_for, named_in, possible_for, unclaimed
from grader.submissions.submission import File, Submission
from grader.submissions.supporting import supporting_files, usable
from grader.submissions.tree import on_disk
from grader.text import decode, listed


def read_submission(path: Path, stubs: Stubs) -> Submission:
    """One student's folder, zip, .py or .ipynb."""
    try:
        node = on_disk(str(path.resolve()))
    except OSError as error:
        raise GraderError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return match(collect([(node, "")]), stubs)


def match(upload: Upload, stubs: Stubs) -> Submission:
    """Whatever is wrong with the upload becomes the submission's `problem`."""
    if upload.problem:
        return Submission({}, problem=upload.problem)
    own_names = {names.proper_name(found.name) for found in upload.files}
    nearby = [found for found in upload.nearby if names.proper_name(found.name) not in own_names]
    try:
        codes, unreadable = _read_code(upload.files, stubs)
        nearby_codes, _ = _read_code(nearby, stubs)
    except Refused as refusal:
        return Submission({}, problem=f"The submission was refused. {refusal}")
    faults = [*upload.faults, *unreadable.values()]
    scans = _own_scans(upload, codes, stubs)
    is_for_scans = bool(stubs.scanned and possible_for(stubs.scanned_questions, (), scans))
    if not (codes or upload.undecided or is_for_scans):
        origins = [*upload.unread, *upload.documents, *(found.origin for found in upload.files)]
        problem = " ".join(faults[:5]) or _no_code(origins)
        misread = (*unreadable, *_misread(upload, stubs))
        return Submission({}, problem=problem, unreadable=misread, scans=scans)
    if unread := [origin for origin in upload.unread if not names.is_scan(origin)]:
        faults.insert(0, f"Not read, as only Python is marked: {listed(unread)}.")

    claims = {exercise: stubs.claims(exercise, codes) for exercise in stubs.sources}
    claimed = [code for best, others in claims.values() for code in best + others]
    spare = [code for code in codes if code not in claimed]
    for exercise, (best, others) in claims.items():
        others += [code for code in spare if best and stubs.is_akin(exercise, code)]
    marked = {code.found.origin for best, others in claims.values() for code in best + others}
    documents = dict.fromkeys([*scans, *_with_prose(spare)])
    scans = tuple(one for one in documents if one.origin not in marked)
    chosen = {exercise: best[0] for exercise, (best, _) in claims.items() if len(best) == 1}
    data = [found for found in (*upload.files, *nearby) if found.role == "data"]
    rest = [(found, File(found.content, found.origin)) for found in data]
    rest += [(code.found, code.file) for code in codes + nearby_codes if code.found.role == "code"]
    answers = [code.found for code in chosen.values()]
    files, remarks = supporting_files(rest, answers, stubs.sources)
    submission = Submission(files, undecided=dict(upload.undecided), scans=scans)
    for exercise, (best, others) in claims.items():
        if len(best) > 1:
            submission.candidates[exercise] = tuple(
                _as_answer(code, exercise, stubs)[0] for code in best + others
            )
            submission.undecided[exercise] = several_files(submission.candidates[exercise])
        elif not best or is_unstarted(best[0].file, stubs.sources[exercise]):
            parts = [code.file.origin for code in codes if stubs.has_part(exercise, code)]
            submission.elsewhere[exercise] = tuple(parts)
        if len(best) == 1:
            served = [name for name in chosen if chosen[name] is best[0]]
            _add_answer(submission, exercise, best[0], others, served, stubs)
    if codes and not chosen and not submission.undecided:
        origins = [code.file.origin for code in codes]
        remarks.append(f"No work on an exercise was found in {listed(origins)}.")
    if notes := [*upload.notes, *faults, *remarks][:30]:
        submission.notes[""] = tuple(map(Note, notes))
    unplaced = _unplaced(spare, submission, stubs)
    if not codes:  # a scan that no question asks for may be a picture of their code
        unplaced += [scan.origin for scan in unclaimed(scans, stubs.scanned_questions)]
    for exercise in stubs.scanned if is_for_scans else ():
        stub = notebook.own_file(stubs.sources[exercise], f"{exercise}.py")
        submission.files.setdefault(f"{exercise}.py", stub)
    return replace(submission, unplaced=(*unplaced, *unreadable, *_misread(upload, stubs)))


def _own_scans(upload: Upload, codes: list[Code], stubs: Stubs) -> tuple[File, ...]:
    """Their own pictures and documents, and any file named for a question or in their words."""
    every = (*upload.scans, *upload.files)
    files = {File(found.content, found.origin): found.name for found in every}
    named = {one for question in stubs.scanned_questions for one in named_for(question, files)}
    unnamed = files.keys() - named
    given = {file for file in unnamed if stubs.is_given(files[file], file.content)}
    given |= {file for file in unnamed if _is_our_readme(files[file], file.content)}
    statements = {file for file, name in files.items() if stubs.named_for(name)}
    others = {one for one in unnamed if not names.may_be_an_answer(one.origin)}
    others |= {one for one in unnamed if names.role(files[one]) == "notebook"}
    others -= set(named_in(_words_of(codes), others) if others else ())
    no_answers = given | {one for one in others | statements if not names.is_scan(files[one])}
    return tuple(file for file in files if file not in no_answers)


def _is_our_readme(name: str, content: bytes) -> bool:
    """Every handout's has this sentence. Any other may be the student's write-up."""
    return name == "README.md" and b"These are the public checks." in content


def _with_prose(codes: list[Code]) -> list[File]:
    """Such a notebook may hold the written answers."""
    written = (code for code in codes if any(cell.prose for cell in code.file.sheet))
    return [File(code.found.content, code.found.origin) for code in written]


def _words_of(codes: list[Code]) -> str:
    prose = [cell.prose or "" for code in codes for cell in code.file.sheet]
    return "\n".join([*prose, *(code.file.source for code in codes)])


def _misread(upload: Upload, stubs: Stubs) -> list[str]:
    """The files with an exercise's name, which may hold code and are not saved as code."""
    unread = [*upload.unread, *(found.origin for found in upload.files if found.role == "data")]
    named = [origin for origin in unread if stubs.named_for(origin.rpartition("/")[2])]
    bare = [origin for origin in upload.documents if "." not in origin.rpartition("/")[2]]
    spelt = {origin: f"_{names.spelling(origin.rpartition('/')[2])}_" for origin in bare}
    return [
        *(origin for origin in named if origin.endswith(names.MAY_HOLD_CODE)),
        *(
            one
            for one in bare
            if any(f"_{name.casefold()}_" in spelt[one] for name in stubs.sources)
        ),
    ]


def several_files(files: Iterable[File]) -> str:
    origins = [file.origin for file in files]
    return f"Several files could be the answer, and they differ: {listed(origins)}."


def _add_answer(
    submission: Submission,
    exercise: str,
    code: Code,
    rivals: list[Code],
    served: list[str],
    stubs: Stubs,
) -> None:
    """`served` has all the exercises that this file answers."""
    others = [name for other in served if other != exercise for name in stubs.asked(other)]
    file, changed = _as_answer(code, exercise, stubs)
    beside = _written_beside(file, stubs.student_files.get(exercise, {}), submission)
    submission.files[f"{exercise}.py"] = replace(file, others=tuple(others), beside=beside)
    if rivals:
        submission.rivals[exercise] = tuple(_as_answer(one, exercise, stubs)[0] for one in rivals)
    notes = list(map(Note, _how_matched(exercise, code, stubs)))
    notes += [Note(f"Cell {n} is locked, so it was run without your changes.") for n in changed]
    if not stubs.is_notebook(exercise):  # there each question has the definitions above it
        notes += [note for note in code.notes if note.function in stubs.asked(exercise)]
    if notes:
        submission.notes[exercise] = tuple(notes)


def _unplaced(unclaimed: list[Code], submission: Submission, stubs: Stubs) -> list[str]:
    """Those with code of the student's own, which no answer imports."""
    starting = {name: one for some in stubs.student_files.values() for name, one in some.items()}

    def is_the_courses(found: Found) -> bool:
        if found.name in starting:
            return found.content.split() == starting[found.name].split()
        return found.name in stubs.given

    own = [
        code.file
        for code in unclaimed
        if not (is_the_courses(code.found) or names.is_test(code.found.name))
        and not any(is_unstarted(code.file, stub) for stub in stubs.sources.values())
    ]
    imported = set()
    for exercise in stubs.sources if own else ():
        if f"{exercise}.py" in submission.files:
            program = Program(submission, f"{exercise}.py")
            imported |= {program.files[name].content for name in program.used_files}
    return [file.origin for file in own if file.content not in imported]


def _as_answer(code: Code, exercise: str, stubs: Stubs) -> tuple[File, list[int]]:
    """Also the numbers of the locked cells that the student had changed."""
    file, changed = locked.restored(notebook.own_file(stubs.sources[exercise]), code.file)
    return replace(file, folder="/".join(usable(code.found.folder))), changed


def _written_beside(
    answer: File, starting: Mapping[str, bytes], submission: Submission
) -> tuple[str, ...]:
    """Of the other files that the exercise asks for, those that are not as they were handed out."""
    paths = {name: f"{answer.folder}/{name}".lstrip("/") for name in starting}
    return tuple(
        path
        for name, path in paths.items()
        if path in submission.files
        and submission.files[path].content.split() != starting[name].split()
    )


def _read_code(files: Iterable[Found], stubs: Stubs) -> tuple[list[Code], dict[str, str]]:
    """Also why any could not be read, by its path."""
    codes, faults, size = [], {}, 0
    for found in files:
        if found.role == "data":
            continue
        try:
            text = decode(found.content).text
            is_export = found.name.endswith(".py") and not notebook.is_notebook(text)
            if found.role == "notebook" and not is_export:
                file, notes = notebook.from_json(text, found.origin)
            else:
                file, notes = notebook.from_script(text, found.origin), []
        except ValueError as error:
            faults[found.origin] = f"{found.origin} could not be read: {error}."
            continue
        codes.append(Code(found, file, notes))
        size += len(file.content)
        if size > MAX_ALL_CODE:
            raise Refused(f"It has more than {MAX_ALL_CODE // MB} MB of code. Hand in only yours.")
    return sorted(codes, key=lambda code: len(code.file.origin)), faults


def _how_matched(exercise: str, code: Code, stubs: Stubs) -> list[str]:
    if not stubs.sources[exercise]:  # a self-learner writes in the stub itself
        return []
    name = exercise + (".ipynb" if stubs.is_notebook(exercise) else ".py")
    origin, folder = code.file.origin, code.found.folder
    if stubs.named_for(code.found.name) != exercise:
        return [f"{origin} was marked as {name}, because it has what the exercise asks."]
    # One folder deep is a chapter, or the folder that a zip was made from.
    expected_place = len(folder) < 2 or folder[-2] == "exercises"
    is_usual = expected_place and code.found.name in (name, stubs.master_name(exercise))
    return [] if is_usual else [f"{origin} was marked as {name}."]


def _no_code(others: list[str]) -> str:
    if not others:
        return "The submission is empty: it holds no Python file or notebook."
    return f"No Python file or notebook was handed in, only {listed(others)}."
