"""The last guard on what goes to students: a search for whatever the course keeps secret."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.authoring.passages import (
    Passage,
    is_written_in,
    passages_of,
    squeezed,
    without_comments,
)
from grader.authoring.unpacking import texts_in
from grader.course import masters
from grader.course.course import Course
from grader.course.exercise import Exercise, read_source
from grader.errors import GraderError
from grader.submissions.notebook import read_notebook
from grader.text import printable

MAX_SHOWN = 10
SHORTEST_SEED = 8  # a shorter one is a word that any text may have

# Only a master has these, or a file that otter has made for its autograder.
_MARKER = re.compile(
    r"BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME|TEST CONFIG)\b|otter_assign_solution_cell"
    r"|[^#\s] *# ?SOLUTION *(?:NO PROMPT)?$|@test_case\(.{0,80}hidden=True"
    r"|^\W*(?i:(?:begin|start)[ _]+(?:hidden(?:[ _]+tests?)?|mark(?:ing)?[ _]*scheme))\W*$"
    r"|^\W*(?i:begin[ _]+solution)\W*$"
    r"|^#+ *HIDDEN(?: TESTS?)?[ #]*$"
    r"""|hidden['"]?: True,?\s*['"]?locked""",
    re.MULTILINE,
)
_NAME = re.compile(r"[a-z_]{3,}")
# What may stand before each line of a copy: a comment sign, a prompt, a diff's plus, a number.
_MARGIN = re.compile(r"(?m)^[ \t]*(?:#+|>+|\.\.\.[: ]|In \[\d+\]:|\+|\d+[.:|]?(?=\s))")


class Leak(NamedTuple):
    file: str
    place: str
    what: str
    quoted: str


class _Secret(NamedTuple):
    exercise: Exercise
    passage: Passage
    text: str  # squeezed
    names: set[str]


def require_none(course: Course, sources: Mapping[str, bytes], made: Mapping[str, bytes]) -> None:
    """`sources` are the course's own files in a release, and `made` are its pages and the like."""
    search = _Search(course)
    found = [leak for name in sources for leak in search.in_source(name, sources[name])]
    found = found or [leak for name in made for leak in search.in_made(name, made[name])]
    found = list({(leak.file, leak.place): leak for leak in found}.values())
    if not found:
        return
    lines = [
        printable(f"  {_where(leak, course)} has {leak.what}{leak.quoted}")
        for leak in found[:MAX_SHOWN]
    ]
    lines += [f"  And {len(found) - MAX_SHOWN} more."] if len(found) > MAX_SHOWN else []
    raise GraderError(
        "\n".join(["Nothing was released, since students would see what is secret.", *lines])
        + "\nTake it out. If students are meant to see it, write "
        f'shown_in = ["{found[0].file}"] under that exercise in course.toml.'
    )


class _Search:
    """For the secrets of the whole course, and not only of the exercises that are released."""

    def __init__(self, course: Course) -> None:
        self._seed = course.seed
        self._secrets = []
        for exercise in course.exercises:
            for passage in dict.fromkeys(passages_of(exercise)):
                text = without_comments(passage.text)
                names = set(_NAME.findall(text.casefold()))
                self._secrets.append(_Secret(exercise, passage, squeezed(text), names))
        self._owners = {
            path.relative_to(course.root).as_posix(): exercise
            for exercise in course.exercises
            for path in (exercise.stub, exercise.public_checks)
        }
        self._excused = {name for exercise in course.exercises for name in exercise.shown_in}
        self._allowed: set[str] = set()  # the passages that some source may hold, and does

    def in_source(self, name: str, content: bytes) -> Iterator[Leak]:
        for place, text in texts_in(content):
            held = _held_in(text, self._secrets)
            sought = [one for one in held if _is_sought(one, name, self._owners.get(name))]
            self._allowed.update(secret.text for secret in held)
            marker = None if name in self._excused else _MARKER.search(text)
            yield from self._leak(name, place, text, sought)
            if marker and not sought:
                yield Leak(name, place, "a marker of a master's", _quoted(marker[0]))

    def in_made(self, name: str, content: bytes) -> Iterator[Leak]:
        """It repeats the sources, so it may hold whatever they may."""
        secrets = [secret for secret in self._secrets if secret.text not in self._allowed]
        for place, text in texts_in(content):
            yield from self._leak(name, place, text, _held_in(text, secrets))

    def _leak(self, name: str, place: str, text: str, held: list[_Secret]) -> Iterator[Leak]:
        if self._seed in text and (len(self._seed) >= SHORTEST_SEED or text.strip() == self._seed):
            yield Leak(name, place, "the course's seed.", "")
        elif held:
            what = f"{held[0].passage.kind} of {held[0].exercise.name}"
            yield Leak(name, place, what, _quoted(without_comments(held[0].passage.text)))


def _is_sought(secret: _Secret, file: str, owner: Exercise | None) -> bool:
    """`owner` is the exercise whose stub or public checks this file is."""
    is_own = owner is not None and owner.name == secret.exercise.name
    is_checks = PurePosixPath(file).parent.name == "checks"
    reaches = {
        "anywhere": True,
        "but in other exercises": owner is None or is_own,
        "but in checks": not is_checks,
        "in its stub": is_own and not is_checks,
    }
    return reaches[secret.passage.reach] and file not in secret.exercise.shown_in


def _held_in(text: str, secrets: list[_Secret]) -> list[_Secret]:
    """One may stand there with other comments than its own, or be commented out."""
    text = text.replace("\\_", "_")  # as LaTeX and Markdown write it
    names = set(_NAME.findall(text.casefold()))  # this spares a large table of data the search
    likely = [secret for secret in secrets if secret.names <= names]
    if not likely:
        return []
    forms = {text, without_comments(text), without_comments(_MARGIN.sub("", text))}
    squeezed_forms = {form: squeezed(form) for form in forms}
    return [
        secret
        for secret in likely
        if any(secret.text in squeezed_forms[form] and _is_exact(secret, form) for form in forms)
    ]


def _is_exact(secret: _Secret, text: str) -> bool:
    passage = secret.passage
    return not passage.is_code or is_written_in(without_comments(passage.text), text)


def _where(leak: Leak, course: Course) -> str:
    """A cell that is made from a master is to be mended there."""
    place = leak.file + leak.place
    for link in masters.links(course.root):
        stub = course.root / "exercises" / link.chapter / f"{link.name}.ipynb"
        if stub == course.root / leak.file and leak.place:
            cell = read_notebook(read_source(stub))["cells"][int(leak.place.split()[-1]) - 1]
            cells = read_notebook(read_source(link.master))["cells"]
            ids = [one.get("id", f"cell-{number}") for number, one in enumerate(cells, 1)]
            if cell.get("id") in ids:
                return f"{place} (cell {ids.index(cell['id']) + 1} of {link.master})"
    return place


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f": {line[:60]}…" if len(line) > 60 else f": {line}"
