"""The files and packages that an imported notebook needs."""

import fnmatch
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from grader.course import packages
from grader.course.exercise import OWN_IN_CHAPTER, read_source
from grader.importing import mentions
from grader.importing.history import import_folders
from grader.importing.master import Master
from grader.submissions import names

MAX_BYTES = 1000 * 2**20

_WRITTEN = re.compile(r"(?m)^%%writefile +(\S+)")
_NOTEBOOK_TOOLS = re.compile(r"otter|nb[a-z]+$|jupyter|notebook$|ipykernel|ipython|nose|statgrade")

Files = dict[str, Path]  # by their new paths


class Supplies(NamedTuple):
    given: Files  # to students
    hidden: Files  # for hidden checks
    own: Files  # beside the reference, as a student's own files are beside their notebook
    student_files: list[str]  # those of its own that students write too
    folders: list[Path]  # that are handed out whole
    awaited: list[Path]  # linked to or read, and not there yet

    @property
    def paths(self) -> list[Path]:
        return sorted({*self.given.values(), *self.hidden.values(), *self.own.values()})


class _Texts(NamedTuple):
    code: list[str]  # that students get
    prose: list[str]  # likewise
    unseen: list[str]  # the hidden tests, and the modules that only they import

    @property
    def seen(self) -> list[str]:
        return [*self.code, *self.prose]


def files(master: Master, name: str, kept_by_others: Iterable[Path]) -> Supplies:
    """`kept_by_others` never go out merely because their folder does."""
    _hide_tests_of_hidden_files(master)
    texts = _texts_of(master)
    hidden, own = _under(master, master.hidden_files), _under(master, master.student_files)
    student_files = sorted(own)

    # Students need what their code uses, and what their prose links to or shows.
    used = mentions.mentioned(master, map(mentions.without_words, texts.code))
    needed = [*used, *mentions.linked(master, texts.prose)]
    folders = _folders_to_give(master, needed, texts)
    for_tests = _for_tests(master, folders, texts)
    _require_told(master, _without(for_tests, own), used, texts)
    solutions = [cell.solved or "" for cell in master.cells if not cell.is_code]
    pictured = _under(master, mentions.linked(master, solutions))  # as in a model answer
    of_others = _under(master, kept_by_others if folders else ())
    in_folders = _without(_under(master, folders), for_tests, pictured, of_others)
    by_name = _under(master, filter(Path.is_file, needed))
    given = _without(in_folders | by_name, hidden, own) | _listed_for_students(master, needed)
    if not master.assignment:  # nbgrader's are handed out, to be edited
        given = _without(given, own)
    # An answer's `%%writefile` has left the solution beside the master.
    left_over = dict.fromkeys(_written_by_answers(master), master.path)
    by_folder = _without(in_folders, by_name, _under(master, master.files))
    given = _without(given, left_over, _only_for("\n".join(master.dropped_code), by_folder, texts))
    given, of_solution = _apart_from_solution(
        master, given, by_folder, hidden | own | left_over, texts
    )
    own |= of_solution
    hidden |= _under(master, mentions.mentioned(master, texts.unseen))
    hidden |= _under(master, mentions.matched(master, texts.unseen))
    hidden = _without(hidden, given, own, left_over)

    _note_what_stays(master, given | hidden | own | left_over, texts)
    for path in list(given):
        if path.partition("/")[0] in (*OWN_IN_CHAPTER, f"{name}.py", f"{name}.ipynb"):
            master.fault(0, f"{path} was left out: an exercise has its own use for that name.")
            del given[path]
    for path in (path for path in hidden if _is_reserved(path)):
        raise master.error(0, f"an exercise has its own use for the name {path}. Rename that file.")
    supplies = Supplies(given, hidden, own, student_files, folders, _broken_links(master, given))
    if sum(file.stat().st_size for file in supplies.paths) > MAX_BYTES:
        raise master.error(0, f"its files take more than {MAX_BYTES // 2**20} MB. Use a sample.")
    return supplies


def _texts_of(master: Master) -> _Texts:
    code = [cell.stub for cell in master.cells if cell.is_code and cell.stub]
    code += [test.source for test in master.tests if not test.hidden]
    prose = [cell.stub for cell in master.cells if cell.stub and not cell.is_code]
    prose += [text for _, _, text in master.hints]
    unseen = [test.source for test in (*master.tests, *master.helpers) if test.hidden]
    modules = set(mentions.imported(master, unseen)) - set(mentions.imported(master, code))
    unseen += [read_source(path) for path in sorted(modules) if path.is_file()]
    return _Texts(code, prose, unseen)


def _folders_to_give(master: Master, needed: list[Path], texts: _Texts) -> list[Path]:
    """A package goes out whole, unless its author has listed the parts that should."""
    by_pattern = mentions.matched(master, map(mentions.without_words, texts.code))
    folders = [] if master.files else [*filter(Path.is_dir, needed), *by_pattern]
    listed = [file.resolve() for file in master.files]
    return folders + [
        path
        for path in mentions.imported(master, texts.code)
        if path.is_dir() and not any(file.is_relative_to(path.resolve()) for file in listed)
    ]


def _for_tests(master: Master, folders: list[Path], texts: _Texts) -> Files:
    """The files that hidden tests name, and those in these folders that only they do."""
    found = _under(master, filter(Path.is_file, mentions.mentioned(master, texts.unseen)))
    in_folders = _under(master, folders)
    of_tests = mentions.ends_of_paths(texts.unseen)
    of_students = mentions.ends_of_paths(list(map(mentions.without_words, texts.code)))
    solved = [cell.solved or "" for cell in master.cells if not cell.is_test]
    code = (cell.solved or "" for cell in master.cells if cell.is_code and not cell.is_test)
    of_solution = mentions.ends_of_paths(list(map(mentions.without_words, code)))
    stems = of_tests - mentions.ends_of_paths([*solved, *texts.prose]) - of_students
    for path, file in in_folders.items():
        # Its folder or a part of its name may be in a variable, and a helper may add the suffix.
        is_told = mentions.has_name(file.name, texts.seen) and mentions.fits(file, of_solution)
        is_seen = is_told or mentions.fits(file, of_students)
        if file.stem in stems or (mentions.fits(file, of_tests) and not is_seen):
            found[path] = file
    inner = _inside(mentions.named(master, texts.unseen), folders)
    found |= _under(master, (one for one in inner if not mentions.has_name(one.name, texts.code)))
    return found | _modules_for_tests(in_folders, texts.code, texts.unseen)


def _require_told(master: Master, for_tests: Files, used: list[Path], texts: _Texts) -> None:
    settled = _under(master, [*master.files, *master.hidden_files, *used])
    in_prose = _under(master, filter(Path.is_file, mentions.named(master, texts.prose)))
    for path in sorted(_without(in_prose, settled).keys() & for_tests.keys()):
        text = f"the prose names {path}, and only hidden tests read it. Say whom it is for"
        raise master.error(0, f"{text}: list it under `files` or `autograder_files`.")


def _apart_from_solution(
    master: Master, given: Files, by_folder: Files, settled: Files, texts: _Texts
) -> tuple[Files, Files]:
    """What students get, and what only the solution uses. `by_folder` are not named to them."""
    own: Files = {}
    for cell in (cell for cell in master.cells if cell.is_code and cell.solved != cell.stub):
        solved = mentions.without_words(cell.solved or "")
        inner = _only_for(solved, by_folder, texts)
        given = _without(given, inner)
        needed = _under(master, mentions.mentioned(master, [solved])) | inner
        for path, file in _without(needed, given, own, settled).items():
            if file.suffix != ".py" and mentions.has_name(file.name, texts.seen):
                given[path] = file
            else:
                own[path] = file
                text = f"Only the solution names {path}, so students do not get it."
                master.fault(cell.number, f"{text} List it under `files` or `student_files`.")
    return given, own


def _only_for(solution: str, found: Files, texts: _Texts) -> Files:
    """Those that a solution names or imports, and that nothing which students see does."""
    of_solution, of_students = (
        mentions.ends_of_paths([solution]),
        mentions.ends_of_paths(texts.code),
    )
    unseen = {
        path: one for path, one in found.items() if not mentions.has_name(one.name, texts.seen)
    }
    data = {
        path: file
        for path, file in unseen.items()
        if file.name in of_solution and not mentions.fits(file, of_students)
    }
    modules = _modules_for_tests(found, texts.code, [solution]).items()
    return data | {
        path: file for path, file in modules if not mentions.has_name(file.stem, texts.prose)
    }


def _note_what_stays(master: Master, placed: Files, texts: _Texts) -> None:
    spoken_of = _under(master, filter(Path.is_file, mentions.named(master, texts.seen)))
    for path in sorted(_without(spoken_of, placed)):
        text = f"Only prose or a comment names {path}, so students do not get it."
        master.note(0, f"{text} If they should, list it under `files`.")
    for file in (file for file in master.files if file.name.startswith(".") and file.is_file()):
        if not re.fullmatch(r"\.git\w+|\.DS_Store|.*\.sw.", file.name):
            master.note(0, f"{file.name} is not handed out, since its name hides it.")


def kept_from_students(master: Master) -> list[Path]:
    """Its `autograder_files`, and the files that nothing but its hidden tests names."""
    unseen = [test.source for test in (*master.tests, *master.helpers) if test.hidden]
    others = [cell.solved or "" for cell in master.cells if not cell.is_test]
    others += [test.source for test in master.tests if not test.hidden]
    named = filter(Path.is_file, mentions.named(master, unseen))
    for_tests = [file for file in named if not mentions.has_name(file.name, others)]
    return [file for file in (*master.hidden_files, *for_tests) if file not in master.files]


def student_modules(master: Master, supplies: Supplies) -> list[str]:
    """Each name by which a module that students write can be imported."""
    paths = [PurePosixPath(name) for name in (*supplies.own, *_written_by_answers(master))]
    return [
        ".".join(path.relative_to(folder).with_suffix("").parts)
        for path in paths
        for folder in ("", *import_folders(master))
        if path.suffix == ".py" and path.is_relative_to(folder)
    ]


def _written_by_answers(master: Master) -> list[str]:
    answers = "\n".join(cell.solved or "" for cell in master.cells if cell.is_answer)
    return [name.removeprefix("./") for name in _WRITTEN.findall(answers)]


def _inside(paths: Iterable[Path], folders: Iterable[Path]) -> list[Path]:
    outer = {folder.resolve() for folder in folders}
    return [path for path in paths if not outer.isdisjoint(path.resolve().parents)]


def _modules_for_tests(found: Files, code: list[str], unseen: list[str]) -> Files:
    """Those of a package that hidden tests import, and that nothing else names."""
    code = [re.sub("#.*", "", source) for source in code]
    modules = {path: file for path, file in found.items() if file.suffix == ".py"}
    imports = set(re.findall(r"\w+", " ".join(re.findall(r".*\bimport\b.*", "\n".join(unseen)))))
    return {
        path: file
        for path, file in modules.items()
        if file.stem in imports
        and not any(
            mentions.may_import(text, file.stem)
            for text in (*code, *(read_source(one) for one in modules.values() if one != file))
        )
    }


def _broken_links(master: Master, given: Files) -> list[Path]:
    """Names each link to a file that students do not get. Returns those that do not exist."""
    absent = []
    for cell in (cell for cell in master.cells if cell.stub and not cell.is_code):
        for link in mentions.links(cell.stub or ""):
            path = master.path.parent / link
            is_made = link in master.made_files or path in (master.path, *master.siblings)
            if is_made or PurePosixPath(link).as_posix() in given or path.is_dir():
                continue
            why = (
                "is not there" if not path.exists() else "is not among the files that students get"
            )
            master.note(cell.number, f"It links to {link}, which {why}.")
            absent += [] if path.exists() else [path]
    return absent


def named_by_notebook(master: Master) -> list[Path]:
    return mentions.mentioned(master, [cell.solved or "" for cell in master.cells if cell.is_code])


def _listed_for_students(master: Master, mentioned: list[Path]) -> Files:
    """A folder of theirs may hold a file or a folder that is listed for the tests alone."""
    inner = _inside(master.hidden_files, master.files)
    for_tests = _under(master, [*filter(Path.is_file, master.hidden_files), *inner])
    for_students = _under(master, filter(Path.is_file, [*master.files, *mentioned]))
    for_students |= _under(master, _inside(master.files, inner))
    withheld, listed = _without(for_tests, for_students), _under(master, master.files)
    for path in sorted(withheld.keys() & listed.keys()):
        master.note(0, f"Students do not get {path}, since it is among the `autograder_files`.")
    return _without(listed, withheld)


def _hide_tests_of_hidden_files(master: Master) -> None:
    """Students could not run these for themselves, in otter either."""
    hidden = _without(_under(master, master.hidden_files), _under(master, master.files))
    for test in (test for test in master.tests if hidden and not test.hidden):
        named = _under(master, mentions.mentioned(master, [test.source]))
        if named and named.keys() <= hidden.keys():
            test.hidden = True
            master.note(test.number, f"It is hidden here, since students do not get {min(named)}.")


def _without(found: Files, *others: Files) -> Files:
    return {path: file for path, file in found.items() if not any(path in one for one in others)}


def _is_reserved(path: str) -> bool:
    """In an exercise's folder under solutions/."""
    return bool(re.match(r"(?:files|master|mistakes|alternatives)/|reference\.(?:py|ipynb)$", path))


def needed_packages(master: Master, own_files: Iterable[Path]) -> list[str]:
    """Those that it imports or lists, as far as they are installed here."""
    own_files = list(own_files)
    sources = [cell.solved or "" for cell in master.cells if cell.is_code]
    sources += [test.source for test in (*master.tests, *master.helpers)]
    sources += [read_source(path) for path in own_files if path.suffix == ".py"]
    own = {part.removesuffix(".py") for path in own_files for part in path.parts}
    modules = {module for source in sources for module in mentions.modules_in(source)}
    modules -= {*own, "__main__"}
    wanted = {packages.package_of(one) for one in modules if not packages.is_provided(one, ())}
    unpinned = []
    for line in master.requirements:
        try:
            requirement = Requirement(line.partition(" #")[0])
        except InvalidRequirement:
            continue
        package = canonicalize_name(requirement.name)
        if not (_NOTEBOOK_TOOLS.match(package) or package in packages.ALWAYS):
            wanted.add(package)
            if not packages.is_installed(str(requirement)):
                unpinned.append(str(requirement))
    if unpinned:
        text = (
            f"It asks for {', '.join(unpinned)}, and was tried with what is installed here instead."
        )
        master.note(0, text)
    return sorted(filter(packages.is_installed, wanted))


def _under(master: Master, paths: Iterable[Path]) -> Files:
    """Each file by its path from the master's folder. One from elsewhere comes to lie in it."""
    folder, found = master.path.parent.resolve(), {}
    for path in paths:
        top = path.parent.resolve() / path.name
        base = folder if top.is_relative_to(folder) else top.parent
        for file in (one for one in (top, *sorted(top.rglob("*"))) if one.is_file()):
            relative = file.relative_to(base)
            is_ignored = any(fnmatch.filter(relative.parts, pattern) for pattern in master.ignored)
            is_master = file.resolve() == master.path.resolve()
            if not (is_ignored or is_master or names.is_litter(relative)):
                found[relative.as_posix()] = file
    return found
