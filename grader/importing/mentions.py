"""The files beside a master that a piece of its code or prose refers to."""

import fnmatch
import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt

from grader.course.exercise import read_source
from grader.importing.history import import_folders, python_of
from grader.importing.master import Master
from grader.submissions import program, steps
from grader.submissions.quoting import STRING_OR_COMMENT
from grader.submissions.submission import File

_QUOTED = re.compile(r"""(?=["'`]([^"'`\n]{1,200})["'`])""")
_IN_HTML = re.compile(r"""\b(?:src|href)=["']?([^"'\s>]{1,200})""")
_JOINED = re.compile(r"\b(?:join|Path)\([^()]*\)")
_USES_A_FOLDER = re.compile(r"(?i:join\(|path|dir|folder|glob|walk)|^[A-Z_]+ *=")
_GLOB_OF_A_PATH = re.compile(r"""(?<=[\w/])["']\)\.glob\(["']""")
_PATTERN_IN_A_FOLDER = re.compile(r"(?:\./)?\w[\w -]*/(?!.*\.\.)[\w./ -]*[*?][\w.*?/ -]*")
_PATTERN_AT_THE_TOP = re.compile(
    r"""(?:glob\.i?|Path\(["'.]*\)\.|(?<![\w.]))glob\(["'](?:\./)?([\w-]*\*[\w*-]*\.\w+)["']"""
)
_RUN = re.compile(r"%run +(?:-\w+ +)*(\S+)")


def mentioned(master: Master, code: Iterable[str]) -> list[Path]:
    """The files beside the master that this code names or imports, and those that they import."""
    sources = list(code)
    return [*named(master, sources), *imported(master, sources)]


def imported(master: Master, code: list[str]) -> list[Path]:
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


def modules_in(source: str) -> list[str]:
    statements = steps.parse(File(python_of(source).encode(), ""))
    imported = [name for node in statements for name in program.imported_by(node)]
    return [name.partition(".")[0] for name in imported if not name.startswith(".")]


def named(master: Master, texts: Iterable[str]) -> Iterator[Path]:
    """A folder that is only put on the import path is not handed out whole."""
    folder = master.path.parent
    for text in texts:
        text = _with_paths_joined(re.sub(r"sys\.path\..*", "", text))
        folders = _QUOTED.findall("\n".join(filter(_USES_A_FOLDER.search, text.split("\n"))))
        for path in (*_QUOTED.findall(text), *_RUN.findall(text), *links(text)):
            is_usable = path.strip("./ ") and "\0" not in path and len(path.encode()) < 250
            if is_usable and not path.endswith(".ipynb"):
                is_inside = folder.resolve() in (folder / path).resolve().parents
                is_meant = (folder / path).is_file() or "/" in path or path in folders
                if is_inside and is_meant and (folder / path).exists():
                    yield folder / path


def _with_paths_joined(text: str) -> str:
    text = _JOINED.sub(lambda call: re.sub(r"""["'] *, *["']""", "/", call[0]), text)
    return re.sub(r"""["']\)? */ *["']""", "/", text)


def matched(master: Master, code: Iterable[str]) -> list[Path]:
    """The files under the master's folder that this code finds by a pattern, with `glob`."""
    found = []
    for source in (source for source in code if "glob" in source):
        text = _with_paths_joined(_GLOB_OF_A_PATH.sub("/", source))
        patterns = [one for one in _QUOTED.findall(text) if _PATTERN_IN_A_FOLDER.fullmatch(one)]
        for pattern in {*patterns, *_PATTERN_AT_THE_TOP.findall(text)}:
            names = glob.glob(pattern, root_dir=master.path.parent, recursive=True)  # noqa: PTH207
            found += [master.path.parent / name for name in names if not name.endswith(".ipynb")]
    return sorted(filter(Path.is_file, found))


def linked(master: Master, prose: list[str]) -> list[Path]:
    """The files under the master's folder that this Markdown links to, or shows."""
    targets = {master.path.parent / link for text in prose for link in links(text)}
    return [path for path in named(master, prose) if path in targets and path.is_file()]


def links(markdown: str) -> list[str]:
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


def without_words(code: str) -> str:
    """Its comments, and its strings with a sentence in them, only speak of a file."""

    def kept(found: re.Match[str]) -> str:
        is_sentence = len(found[0].split()) > 2 and bool(re.search("[\"'`]", found[0].strip("\"'")))
        return "" if found[0].startswith("#") or is_sentence else found[0]

    return STRING_OR_COMMENT.sub(kept, code)


def ends_of_paths(code: list[str]) -> set[str]:
    """As patterns, so `f"data/part_{n}.csv"` gives `part_*.csv`."""
    ends = {glob.escape(text.rpartition("/")[2]) for text in _QUOTED.findall("\n".join(code))}
    patterns = {re.sub(r"\{[^{}]*\}|%[sd]|\[\*\]", "*", end) for end in ends}
    return {one for one in patterns if re.match(r"\**\w", one) or "*" not in one}


def fits(file: Path, patterns: set[str]) -> bool:
    return any(fnmatch.fnmatchcase(file.name, pattern) for pattern in patterns)


def has_name(name: str, texts: list[str]) -> bool:
    """Whole, so that `train_labels.csv` does not name `labels.csv`."""
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", text) for text in texts)


def may_import(code: str, module: str) -> bool:
    """It has the name in an import, after a dot or in quotes, and not merely as a variable."""
    name = re.escape(module)
    imports = " ".join(re.findall(r".*\bimport\b(?:\s*\([^)]*|.*)", code))
    return bool(re.search(rf"\b{name}\b", imports) or re.search(rf"""[."'/]{name}\b""", code))
