"""The signs that a file answers an exercise: its name, its stamp, and what it holds."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec import Struct

from grader.result import Note
from grader.submissions import names, notebook
from grader.submissions.alignment import aligned, is_copy_of
from grader.submissions.collect import Found
from grader.submissions.outline import Definition, indents_of
from grader.submissions.quoting import without_docstrings
from grader.submissions.submission import File


class Code(Struct, frozen=True, eq=False, dict=True):
    """A script or a notebook that was handed in."""

    found: Found
    file: File
    notes: list[Note]

    @cached_property
    def defines(self) -> dict[str, Definition]:
        return _definitions(self.file)


class Stubs(Struct, frozen=True, dict=True):
    """What a course's exercises ask for."""

    sources: Mapping[str, str]  # by exercise
    former_names: Mapping[str, str] = {}  # of exercises, each with its present one
    renamed: Mapping[str, Mapping[str, str]] = {}  # by exercise: what it asked for, and now does
    given: Mapping[str, Path] = {}  # the course's own modules and data, by their names
    # By exercise: the other files that students write for it, each as it was handed out.
    student_files: Mapping[str, Mapping[str, bytes]] = {}
    scanned: Mapping[str, tuple[str, ...]] = {}  # by exercise: the questions that ask for a file
    fixed: Mapping[str, tuple[str, ...]] = {}  # by exercise: the course's copy of these is used

    def is_given(self, name: str, content: bytes) -> bool:
        """Whether it is an untouched copy of one of the course's own files."""
        path = self.given.get(name.rpartition("/")[2])
        if not (path and path.is_file()):  # a course may be edited while it is served
            return False
        # Git or an editor may have changed its line ends.
        may_be_it = abs(path.stat().st_size - len(content)) <= content.count(b"\n")
        return may_be_it and path.read_bytes().splitlines() == content.splitlines()

    @property
    def scanned_questions(self) -> list[str]:
        return [question for some in self.scanned.values() for question in some]

    def named_for(self, file_name: str) -> str | None:
        # The name as it stands comes first: the 2 in `part-2.py` may be the exercise's own.
        stems = (file_name.partition(".")[0], names.proper_name(file_name).rpartition(".")[0])
        spellings = map(names.spelling, stems)
        return next((self._spellings[one] for one in spellings if one in self._spellings), None)

    def asked(self, exercise: str) -> dict[str, Definition]:
        return _asked(self.sources[exercise])

    def is_notebook(self, exercise: str) -> bool:
        return notebook.is_notebook(self.sources[exercise])

    def master_name(self, exercise: str) -> str:
        return notebook.own_file(self.sources[exercise]).former_name

    def claims(self, exercise: str, codes: list[Code]) -> tuple[list[Code], list[Code]]:
        """The files with the best claim to be the answer, and any others with work for it."""
        named = [code for code in codes if self.named_for(code.found.name) == exercise]
        others = [code for code in codes if code not in named and self._holds(exercise, code)]
        stub = self.sources[exercise]
        started = [code for code in named + others if not is_unstarted(code.file, stub)]
        worked = _distinct(started, [code for code in codes if code not in named + others])
        if len(worked) < 2:
            return worked or named[:1], []

        def strength(code: Code) -> tuple[bool, bool, bool, int]:
            has_work = self._holds(exercise, code)
            # A file of the right name may import its answers. Older versions lie in a folder.
            is_meant = code in named and (has_work or b"import" in code.file.content)
            is_whole = self.asked(exercise).keys() <= code.defines.keys()
            return is_meant, has_work, is_whole, -len(code.found.folder)

        strongest = max(map(strength, worked))
        best = [code for code in worked if strength(code) == strongest]
        return best, [code for code in worked if code not in best]

    def is_akin(self, exercise: str, code: Code) -> bool:
        """Whether it has some of the stub's cells. That makes it worth marking, and no more."""
        stub = self.sources[exercise]
        shared = aligned(notebook.own_file(stub).sheet, code.file.sheet)
        return len(shared) > 1 and not is_unstarted(code.file, stub)

    def has_part(self, exercise: str, code: Code) -> bool:
        """Whether it has written a function that only this exercise asks for."""
        own = {name: one for name, one in self.asked(exercise).items() if name not in self._shared}
        functions = {name: one for name, one in code.defines.items() if one.is_function}
        return _has_changed(functions, own)

    def _holds(self, exercise: str, code: Code) -> bool:
        """Whether what is in the file shows it to be work on the exercise."""
        stub = notebook.own_file(self.sources[exercise])
        stamp = self.former_names.get(code.file.stamp, code.file.stamp)
        # A student may begin one exercise in a copy of another's file, so its name comes first.
        told = self.named_for(code.found.name) or (stamp if stamp in self.sources else None)
        if told in (None, exercise) and (stamp == exercise or is_copy_of(stub, code.file)):
            return True
        asked, renamed = self.asked(exercise), self.renamed.get(exercise, {})
        defines = {renamed.get(name, name): one for name, one in code.defines.items()}
        if not _has_changed(defines, asked):
            return False
        is_whole = asked.keys() <= defines.keys()
        has_own_name = bool((asked.keys() - self._shared) & defines.keys())
        if told == exercise:
            return is_whole or has_own_name
        if told is None:  # a helper or a scratch file may share a name or two by chance
            return is_whole or (
                has_own_name and 2 * len(asked.keys() & defines.keys()) >= len(asked)
            )
        return is_whole and has_own_name

    @cached_property
    def _spellings(self) -> dict[str, str]:
        masters = [(self.master_name(one).removesuffix(".ipynb"), one) for one in self.sources]
        counts = Counter(stem for stem, _ in masters)  # each nbgrader folder has a problem1.ipynb
        known = [(stem, exercise) for stem, exercise in masters if stem and counts[stem] == 1]
        known += [*self.former_names.items(), *((one, one) for one in self.sources)]
        return {names.spelling(stem): exercise for stem, exercise in known}

    @cached_property
    def _shared(self) -> set[str]:
        """The names that several exercises ask for."""
        uses = Counter(name for exercise in self.sources for name in self.asked(exercise))
        return {name for name in uses if uses[name] > 1}


def is_unstarted(file: File, stub: str) -> bool:
    """Whether it is empty, or sets nothing but what the stub sets, and just as that does."""
    if file.beside:
        return False
    given = notebook.own_file(stub)
    if file.sheet and given.sheet:
        texts = {notebook.EMPTY_CELL, *(cell.labels[0] for cell in given.sheet)}
        return all(cell.labels[0] in texts or cell.checks for cell in file.sheet)
    if not file.content.strip() or _is_as_given(file, given):
        return True
    has, asked = _definitions(file), _asked(stub)
    is_blank = any(one.is_blank or one.awaits_value for one in asked.values())
    if given.sheet or not is_blank:  # the work need not be in any definition
        return False
    every = _set_in(stub)  # a check may read any of them
    return asked.keys() <= has.keys() <= every.keys() and not _has_changed(has, every)


def _is_as_given(file: File, given: File) -> bool:
    """Since it was handed out, the course may have reworded docstrings or added comments."""
    texts = [without_docstrings(one.source) for one in (file, given)]
    own, theirs = ({*re.findall(r"#.*\S", text)} for text in texts)
    code = [re.sub(r"#.*", "", text) for text in texts]
    forms = [(text.split(), indents_of(text.split("\n"))) for text in code]
    return own <= theirs and forms[0] == forms[1]


def _definitions(file: File) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    for one in notebook.outline(file):
        before = found.get(one.name)
        if not (one.is_indirect and before and before.is_function and not before.is_blank):
            found[one.name] = one
    return found


@lru_cache(maxsize=1024)
def _set_in(stub: str) -> dict[str, Definition]:
    return _definitions(notebook.own_file(stub))


@lru_cache(maxsize=1024)
def _asked(stub: str) -> dict[str, Definition]:
    """What a stub asks for: its functions, and its variables that await a value."""
    file = notebook.own_file(stub)
    direct = [one for one in notebook.outline(file) if not one.is_indirect]
    asked = [one for one in direct if one.is_function or one.awaits_value]
    last = _set_in(stub)
    return {one.name: last[one.name] for one in asked or direct}


def _has_changed(has: dict[str, Definition], asked: dict[str, Definition]) -> bool:
    pairs = ((has[name], was) for name, was in asked.items() if name in has)
    return any((now.text, now.indents) != (was.text, was.indents) for now, was in pairs)


def _distinct(codes: list[Code], helpers: list[Code]) -> list[Code]:
    """Two copies of a file are still two, if they import different helpers that lie beside them."""
    first: dict[object, Code] = {}
    for code in codes:
        prose = tuple(cell.prose for cell in code.file.sheet if cell.prose)
        beside = (one for one in helpers if one.found.folder == code.found.folder)
        used = [one for one in beside if one.found.name.removesuffix(".py") in code.file.source]
        contents = tuple(one.file.content.rstrip() for one in (code, *used))
        first.setdefault((contents, prose), code)
    return list(first.values())
