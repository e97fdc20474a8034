"""What a site needs in order to run Python and to edit it: fetched with npm and pip, and cached."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from grader.digest import digest
from grader.errors import GraderError
from grader.resources import TEMPLATES

WEB = TEMPLATES / "web"
_PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
_IMPORTED = re.compile(r"""(?m)^((?:import|export) .* from )['"]([@\w][\w/-]*)['"];$""")


class Pins(msgspec.Struct):
    pyodide: str
    python: str
    platform: str
    mathlive: str
    wheels: list[str]
    zipped: list[str]
    editor: dict[str, tuple[str, str]]  # by npm's name: the version, and the file of its module


PINS = msgspec.toml.decode((WEB / "runtime.toml").read_bytes(), type=Pins)


class Unavailable(GraderError):
    """A package has no build for a browser."""


def editor() -> Path:
    """A folder of modules that import each other by file name, so that they need no build."""

    def make(folder: Path) -> None:
        for name, (version, module) in PINS.editor.items():
            [source] = from_npm(name, version, [module])
            text = _IMPORTED.sub(
                lambda found: f"{found[1]}'./{_file_of(found[2])}';", source.decode()
            )
            (folder / _file_of(name)).write_text(text, "utf-8")

    return _cached("editor", PINS.editor, make)


def maths() -> Path:
    """MathLive, the editor for typed maths, with its fonts."""

    def make(folder: Path) -> None:
        [style] = from_npm("mathlive", PINS.mathlive, ["mathlive-fonts.css"])
        names = ["mathlive.min.mjs", *re.findall(r"fonts/[\w-]+\.woff2", style.decode())]
        for name, content in zip(names, from_npm("mathlive", PINS.mathlive, names), strict=True):
            (folder / Path(name).name).write_bytes(content)

    return _cached("maths", PINS.mathlive, make)


def python() -> Path:
    """Pyodide, and the grader's libraries as libraries.zip and libraries-zipped.zip."""

    def make(folder: Path) -> None:
        contents = from_npm("pyodide", PINS.pyodide, _PYODIDE_FILES)
        for name, content in zip(_PYODIDE_FILES, contents, strict=True):
            (folder / name).write_bytes(content)
        # MarkupSafe has no wheel for a browser, and works without the compiled part of any other.
        wheels = _from_pip(
            PINS.wheels, folder / "wheels", "--no-deps", "--platform=manylinux2014_x86_64"
        )
        zipped = [one for one in wheels if one.name.partition("-")[0].lower() in PINS.zipped]
        compile_for(folder, zipped, folder / "libraries-zipped.zip")
        compile_for(folder, [one for one in wheels if one not in zipped], folder / "libraries.zip")
        compile_for(folder, [folder / "python_stdlib.zip"], folder / "python_stdlib.zip")
        shutil.rmtree(folder / "wheels")

    return _cached("python", (PINS.pyodide, PINS.wheels, PINS.zipped), make)


def package(requirement: str) -> Path:
    """A course's package, with what it needs, as one zip. Raises Unavailable."""

    def make(folder: Path) -> None:
        own = {pin.partition("==")[0].replace("-", "_") for pin in PINS.wheels}
        wheels = _from_pip([requirement], folder / "wheels")
        new = [one for one in wheels if one.name.partition("-")[0].lower() not in own]
        compile_for(python(), new, folder / "package.zip")
        shutil.rmtree(folder / "wheels")

    return _cached("package", (PINS.pyodide, requirement), make) / "package.zip"


def compiled(sources: bytes) -> Path:
    """A zip of Python files, for a browser."""

    def make(folder: Path) -> None:
        (folder / "own.zip").write_bytes(sources)
        compile_for(python(), [folder / "own.zip"], folder / "own.zip")

    return _cached("compiled", (PINS.pyodide, sources), make) / "own.zip"


def compile_for(pyodide: Path, archives: Sequence[Path], out: Path) -> None:
    """Merge zips, with bytecode in place of source. Compiling would be most of a browser's wait."""
    _run("node", WEB / "compile.mjs", pyodide.resolve(), out, *archives)


def _cached(kind: str, key: object, make: Callable[[Path], None]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "statgrade")
    folder = cache / f"{kind}-{digest(key, (WEB / 'compile.mjs').read_bytes())[:16]}"
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as partial:
            (made := Path(partial, "made")).mkdir()
            make(made)
            if not folder.exists():  # another release may have made it meanwhile
                made.rename(folder)
    return folder


def from_npm(name: str, version: str, files: Sequence[str]) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        _run("npm", "pack", "--ignore-scripts", "--pack-destination", folder, f"{name}@{version}")
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            members = [archive.extractfile(f"package/{file}") for file in files]
            return [member.read() for member in members if member]


def _from_pip(requirements: Sequence[str], folder: Path, *options: str) -> list[Path]:
    target = (
        f"--platform={PINS.platform}",
        f"--python-version={PINS.python}",
        "--only-binary=:all:",
    )
    try:
        _run(
            sys.executable,
            "-m",
            "pip",
            "download",
            "--dest",
            folder,
            *target,
            *options,
            *requirements,
        )
    except GraderError as error:
        is_offline = "Retrying" in str(error)
        if not (options or is_offline) and re.search(
            "No matching|ResolutionImpossible", str(error)
        ):
            raise Unavailable(str(error)) from None
        raise
    return sorted(folder.glob("*.whl"))


def _run(program: str, *arguments: str | Path) -> None:
    if not (found := shutil.which(program)):
        raise GraderError(f"A site is built with {program}, which is not here. Install Node.js.")
    done = subprocess.run([found, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-8:])[-2000:]
        raise GraderError(
            f"The site's runtime could not be made. {Path(program).name} says:\n{said}"
        )


def _file_of(name: str) -> str:
    return f"{name.removeprefix('@').replace('/', '-')}.js"
