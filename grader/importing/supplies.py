"""The files and packages that an imported notebook needs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from grader.course import packages
from grader.course.exercise import OWN_IN_CHAPTER, read_source
from grader.importing.history import python_of
from grader.importing.master import Master, Remark
from grader.submissions import names, program, steps
from grader.submissions.submission import File

MAX_BYTES = 1000 * 2**20
_PATH = re.compile(r"""["'(]([^"'()\n]{1,200})["')]|%run +(?:-\w+ +)*(\S+)""")
_NOTEBOOK_TOOLS = re.compile(r"otter|nb[a-z]+$|jupyter|notebook$|ipykernel|ipython|nose|statgrade")


def files(master: Master, name: str) -> tuple[dict[str, Path], dict[str, Path]]:
    """Those that students get, and those that only hidden checks do, by their new paths."""
    seen = [cell.solved if cell.is_code else cell.stub for cell in master.cells]
    seen += [test.source for test in master.tests if not test.hidden]
    unseen = [test.source for test in master.tests if test.hidden]
    hidden = _under(master, master.hidden_files)
    mentioned = _under(master, _mentioned(master, filter(None, seen)))
    given = {path: file for path, file in mentioned.items() if path not in hidden}
    given |= _under(master, master.files)
    hidden |= _under(master, _mentioned(master, unseen))
    for path in list(given):
        if path.partition("/")[0] in (*OWN_IN_CHAPTER, f"{name}.py") or path.endswith(".ipynb"):
            master.remarks.append(
                Remark(0, f"{path} was left out: an exercise has its own use for that name.")
            )
            del given[path]
    if sum(file.stat().st_size for file in (given | hidden).values()) > MAX_BYTES:
        raise master.error(1, f"its files take more than {MAX_BYTES // 2**20} MB. Use a sample.")
    return given, {path: file for path, file in hidden.items() if path not in given}


def needed_packages(master: Master, own_files: Iterable[Path]) -> list[str]:
    """Those that it imports or lists, as far as they are installed here."""
    own_files = list(own_files)
    sources = [cell.solved or "" for cell in master.cells if cell.is_code]
    sources += [test.source for test in master.tests]
    sources += [read_source(path) for path in own_files if path.suffix == ".py"]
    own = {part.removesuffix(".py") for path in own_files for part in path.parts}
    modules = {module for source in sources for module in _modules(source)} - own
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
        master.remarks.append(Remark(0, text))
    return sorted(filter(packages.is_installed, wanted))


def _modules(source: str) -> list[str]:
    statements = steps.parse(File(python_of(source).encode(), ""))
    imported = [name for node in statements for name in program.imported_by(node)]
    return [name.partition(".")[0] for name in imported if not name.startswith(".")]


def _mentioned(master: Master, texts: Iterable[str]) -> Iterator[Path]:
    """The files beside the master that these cells name or import."""
    folder = master.path.parent
    for text in texts:
        paths = [quoted or run for quoted, run in _PATH.findall(text)]
        paths += [module + suffix for module in _modules(text) for suffix in ("", ".py")]
        for path in (path for path in paths if "\0" not in path and len(path.encode()) < 250):
            is_inside = folder.resolve() in (folder / path).resolve().parents
            if is_inside and (folder / path).exists() and not path.endswith(".ipynb"):
                yield folder / path


def _under(master: Master, paths: Iterable[Path]) -> dict[str, Path]:
    """Each file by its path from the master's folder. One from elsewhere comes to lie in it."""
    folder, found = master.path.parent.resolve(), {}
    for path in paths:
        top = path.parent.resolve() / path.name
        base = folder if top.is_relative_to(folder) else top.parent
        for file in (one for one in (top, *sorted(top.rglob("*"))) if one.is_file()):
            relative = file.relative_to(base)
            if (
                not any(map(names.is_clutter, relative.parts))
                and file.resolve() != master.path.resolve()
            ):
                found[relative.as_posix()] = file
    return found
