"""The files and packages that an imported notebook needs."""

import fnmatch
import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from grader.course import packages
from grader.course.exercise import OWN_IN_CHAPTER, read_source
from grader.importing.history import import_folders, python_of
from grader.importing.master import Master
from grader.submissions import names, program, steps
from grader.submissions.submission import File

MAX_BYTES = 1000 * 2**20

_QUOTED = re.compile(r"""(?=["'`]([^"'`\n]{1,200})["'`])""")
_STRING_OR_COMMENT = re.compile(r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"[^"\n]*"|'[^'\n]*'|#.*""")
_IN_HTML = re.compile(r"""\b(?:src|href)=["']?([^"'\s>]{1,200})""")
_JOINED = re.compile(r"\b(?:join|Path)\([^()]*\)")
_USES_A_FOLDER = re.compile(r"(?i)join\(|path|dir|folder|glob|walk")
_RUN = re.compile(r"%run +(?:-\w+ +)*(\S+)")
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


def files(master: Master, name: str, kept_by_others: Iterable[Path]) -> Supplies:
    """`kept_by_others` never go out merely because their folder does."""
    _hide_tests_of_hidden_files(master)
    code = [cell.stub for cell in master.cells if cell.is_code and cell.stub]
    code += [test.source for test in master.tests if not test.hidden]
    prose = [cell.stub for cell in master.cells if cell.stub and not cell.is_code]
    unseen = [test.source for test in (*master.tests, *master.helpers) if test.hidden]
    own_modules = set(_imported(master, unseen)) - set(_imported(master, code))
    unseen += [read_source(path) for path in sorted(own_modules) if path.is_file()]
    hidden, own = _under(master, master.hidden_files), _under(master, master.student_files)
    student_files = sorted(own)

    # Students need what their code uses, and what their prose links to or shows.
    uncommented = list(map(_without_words, code))
    mentioned = [*_mentioned(master, uncommented), *_linked(master, prose)]
    # Of a folder that is named, a file that only hidden tests name is theirs.
    folders = [] if master.files else list(filter(Path.is_dir, mentioned))
    # A package goes out whole, unless its author has listed the parts that should.
    listed = [file.resolve() for file in master.files]
    folders += [
        path
        for path in _imported(master, code)
        if path.is_dir() and not any(file.is_relative_to(path.resolve()) for file in listed)
    ]
    for_tests = _under(master, filter(Path.is_file, _mentioned(master, unseen)))
    in_folders = _under(master, folders)
    of_tests, of_students = _ends_of_paths(unseen), _ends_of_paths(code)
    for_tests |= {  # its folder, or a part of its name, may be in a variable
        path: file
        for path, file in in_folders.items()
        if _fits(file, of_tests)
        and not (_fits(file, of_students) or _has_name(file.name, [*code, *prose]))
    }
    stems = of_tests - _ends_of_paths(
        [cell.solved or "" for cell in master.cells if not cell.is_test]
    )
    for_tests |= {  # a helper may add the suffix
        path: file
        for path, file in in_folders.items()
        if file.stem in stems - of_students and not _has_name(file.stem, [*code, *prose])
    }
    inner = _inside(_named(master, unseen), folders)
    for_tests |= _under(master, (one for one in inner if not _has_name(one.name, code)))
    for_tests |= _modules_for_tests(in_folders, code, unseen)
    settled = [*master.files, *master.hidden_files, *_mentioned(master, uncommented)]
    in_prose = _under(master, filter(Path.is_file, _named(master, prose)))
    in_prose = _without(in_prose, _under(master, settled), own)
    for path in sorted(in_prose.keys() & for_tests.keys()):
        text = f"the prose names {path}, and only hidden tests read it. Say whom it is for"
        raise master.error(0, f"{text}: list it under `files` or `autograder_files`.")
    solutions = [cell.solved or "" for cell in master.cells if not cell.is_code]
    pictured = _under(master, _linked(master, solutions))  # as in a model answer
    given = _without(
        in_folders, for_tests, pictured, _under(master, kept_by_others if folders else ())
    )
    mentioned_files = list(filter(Path.is_file, mentioned))
    given |= _under(master, mentioned_files)
    given = _without(given, hidden, own) | _listed_for_students(master, mentioned)
    if not master.assignment:  # nbgrader's are handed out, to be edited
        given = _without(given, own)
    # An answer's `%%writefile` has left the solution beside the master.
    left_over = dict.fromkeys(_written_by_answers(master), master.path)
    given = _without(given, left_over)
    by_folder = _without(in_folders, _under(master, [*master.files, *mentioned_files]))
    for cell in (cell for cell in master.cells if cell.is_code and cell.solved != cell.stub):
        solved = _without_words(cell.solved or "")
        inner_needed = _only_for(solved, by_folder, code, prose)
        given = _without(given, inner_needed)
        needed = _under(master, _mentioned(master, [solved]))
        needed = _without(needed, by_folder) | _without(inner_needed, for_tests, pictured)
        for path, file in _without(needed, given, hidden, own, left_over).items():
            if file.suffix != ".py" and _has_name(file.name, [*code, *prose]):
                given[path] = file
            else:
                own[path] = file
                text = f"Only the solution names {path}, so students do not get it."
                master.fault(cell.number, f"{text} List it under `files` or `student_files`.")
    hidden = _without(hidden | _under(master, _mentioned(master, unseen)), given, own, left_over)
    spoken_of = _under(master, filter(Path.is_file, _named(master, [*code, *prose])))
    for path in sorted(_without(spoken_of, given, hidden, own, left_over)):
        text = f"Only prose or a comment names {path}, so students do not get it."
        master.note(0, f"{text} If they should, list it under `files`.")

    for file in (file for file in master.files if file.name.startswith(".") and file.is_file()):
        if not re.fullmatch(r"\.git\w+|\.DS_Store|.*\.sw.", file.name):
            master.note(0, f"{file.name} is not handed out, since its name hides it.")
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


def kept_from_students(master: Master) -> list[Path]:
    """Its `autograder_files`, and the files that nothing but its hidden tests names."""
    unseen = [test.source for test in (*master.tests, *master.helpers) if test.hidden]
    others = [cell.solved or "" for cell in master.cells if not cell.is_test]
    others += [test.source for test in master.tests if not test.hidden]
    named = filter(Path.is_file, _named(master, unseen))
    for_tests = [file for file in named if not _has_name(file.name, others)]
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


def _without_words(code: str) -> str:
    """Its comments, and its strings with a sentence in them, only speak of a file."""

    def kept(found: re.Match[str]) -> str:
        is_sentence = len(found[0].split()) > 2 and bool(re.search("[\"'`]", found[0].strip("\"'")))
        return "" if found[0].startswith("#") or is_sentence else found[0]

    return _STRING_OR_COMMENT.sub(kept, code)


def _written_by_answers(master: Master) -> list[str]:
    answers = "\n".join(cell.solved or "" for cell in master.cells if cell.is_answer)
    return [name.removeprefix("./") for name in _WRITTEN.findall(answers)]


def _only_for(solution: str, found: Files, code: list[str], prose: list[str]) -> Files:
    """Those that a solution names or imports, and that nothing which students see does."""
    seen, of_solution, of_students = (
        [*code, *prose],
        _ends_of_paths([solution]),
        _ends_of_paths(code),
    )
    named = {
        path: file
        for path, file in found.items()
        if file.name in of_solution and not (_fits(file, of_students) or _has_name(file.name, seen))
    }
    modules = _modules_for_tests(found, code, [solution]).items()
    return named | {path: file for path, file in modules if not _has_name(file.stem, prose)}


def _ends_of_paths(code: list[str]) -> set[str]:
    """As patterns, so `f"data/part_{n}.csv"` gives `part_*.csv`."""
    ends = {glob.escape(text.rpartition("/")[2]) for text in _QUOTED.findall("\n".join(code))}
    patterns = {re.sub(r"\{[^{}]*\}|%[sd]|\[\*\]", "*", end) for end in ends}
    return {one for one in patterns if re.match(r"\**\w", one) or "*" not in one}


def _fits(file: Path, patterns: set[str]) -> bool:
    return any(fnmatch.fnmatchcase(file.name, pattern) for pattern in patterns)


def _has_name(name: str, texts: list[str]) -> bool:
    """Whole, so that `train_labels.csv` does not name `labels.csv`."""
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text) for text in texts)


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
            re.search(rf"\b{re.escape(file.stem)}\b", text)
            for text in (*code, *(read_source(one) for one in modules.values() if one != file))
        )
    }


def _broken_links(master: Master, given: Files) -> list[Path]:
    """Names each link to a file that students do not get. Returns those that do not exist."""
    absent = []
    for cell in (cell for cell in master.cells if cell.stub and not cell.is_code):
        for link in _links(cell.stub or ""):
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


def _linked(master: Master, prose: list[str]) -> list[Path]:
    """The files under the master's folder that this Markdown links to, or shows."""
    links = {master.path.parent / link for text in prose for link in _links(text)}
    return [path for path in _named(master, prose) if path in links and path.is_file()]


def _links(markdown: str) -> list[str]:
    """The paths of files, without a `#page=3`."""
    blocks = MarkdownIt().parse(markdown)
    tokens = [token for block in blocks for token in block.children or ()]
    targets = [str(token.attrs.get("href") or token.attrs.get("src") or "") for token in tokens]
    targets += _IN_HTML.findall(markdown)
    paths = (
        unquote(re.split("[#?]", one)[0]) for one in targets if not re.match(r"[\w+.-]+:|/", one)
    )
    return [
        path
        for path in paths
        if path.strip("./ ") and "\0" not in path and len(path.encode()) < 250
    ]


def named_by_notebook(master: Master) -> list[Path]:
    return _mentioned(master, [cell.solved or "" for cell in master.cells if cell.is_code])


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
        named = _under(master, _mentioned(master, [test.source]))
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
    modules = {module for source in sources for module in modules_in(source)} - own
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


def modules_in(source: str) -> list[str]:
    statements = steps.parse(File(python_of(source).encode(), ""))
    imported = [name for node in statements for name in program.imported_by(node)]
    return [name.partition(".")[0] for name in imported if not name.startswith(".")]


def _mentioned(master: Master, code: Iterable[str]) -> list[Path]:
    """The files beside the master that this code names or imports, and those that they import."""
    sources = list(code)
    return [*_named(master, sources), *_imported(master, sources)]


def _imported(master: Master, code: list[str]) -> list[Path]:
    folders = [master.path.parent / folder for folder in ("", *import_folders(master))]
    sources = list(code)
    found: list[Path] = []
    for source in sources:
        options = [
            folder / (module + suffix)
            for module in modules_in(source)
            for folder in folders
            for suffix in ("", ".py")
        ]
        new = [path for path in options if _is_module(path) and path not in found]
        found += new
        sources += [read_source(path) for path in new if path.is_file()]
    return found


def _is_module(path: Path) -> bool:
    return path.is_file() if path.suffix == ".py" else any(path.glob("*.py"))


def _named(master: Master, texts: Iterable[str]) -> Iterator[Path]:
    """A folder that is only put on the import path is not handed out whole."""
    folder = master.path.parent
    for text in texts:
        text = re.sub(r"sys\.path\..*", "", text)
        text = _JOINED.sub(lambda call: re.sub(r"""["'] *, *["']""", "/", call[0]), text)
        text = re.sub(r"""["']\)? */ *["']""", "/", text)
        folders = _QUOTED.findall("\n".join(filter(_USES_A_FOLDER.search, text.split("\n"))))
        for path in (*_QUOTED.findall(text), *_RUN.findall(text), *_links(text)):
            is_usable = path.strip("./ ") and "\0" not in path and len(path.encode()) < 250
            if is_usable and not path.endswith(".ipynb"):
                is_inside = folder.resolve() in (folder / path).resolve().parents
                is_meant = (folder / path).is_file() or "/" in path or path in folders
                if is_inside and is_meant and (folder / path).exists():
                    yield folder / path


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
