"""What a file is, and what it was called before a browser or an LMS renamed it."""

import re
import unicodedata
from pathlib import PurePath
from typing import Literal

Role = Literal["code", "notebook", "zip", "data", "handout", "other"]

_ROLES: dict[str, Role] = {
    "py": "code",
    "ipynb": "notebook",
    "zip": "zip",
    **dict.fromkeys(["csv", "tsv", "txt", "json", "dat", "npy", "npz"], "data"),
    **dict.fromkeys(["pkl", "pickle", "joblib", "parquet", "feather", "h5", "mat"], "data"),
    **dict.fromkeys(["", "md", "html", "css", "js", "svg", "xml", "toml", "cfg"], "handout"),
    **dict.fromkeys(["ini", "yml", "yaml", "lock", "sh", "bat", "cmd", "pyc", "whl"], "handout"),
}
MAY_HOLD_CODE = (".txt", ".json", ".rtf", ".doc", ".docx", ".pyw")
_NOTES = (".txt", ".md", ".svg", ".html", ".ipynb")
_NO_NOTE = re.compile(
    r"(?:^|/)(?:statements/|lesson_figures/|lesson\.md$|(?:requirements|licen[sc]e)[^/]*$)"
)
# A person may have to read these. Those that are added below cannot be shown, but may be an answer.
_SCANS: tuple[str, ...] = (
    ".pdf",
    ".png",
    ".jpg",
    ".jpeg",
    ".jfif",
    ".gif",
    ".webp",
    ".bmp",
    ".tif",
    ".tiff",
)
_SCANS += (".heic", ".heif", ".avif", ".pptx", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex")
_SCANS += (".xlsx", ".xls", ".ods", ".numbers")
_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_BACKUP = re.compile(r"(?i)#.*#|.*~|.+\.(?:bak\d*|sw[po]|\w+\.(?:backup|orig|old|rej|save|tmp))")
_HANDOUT_FOLDERS = {"checks", "hints"}
# Every repetition is bounded, so the time is linear in the name's length.
_COPY_MARK = re.compile(
    r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,4}|[ +_]?\(\d{1,4}\)"
    r"|(?: - | |-)copy ?\d{0,4}){1,4}(?=\.|$)",
    re.IGNORECASE,
)
_SECOND_SUFFIX = re.compile(r"(\.py|\.ipynb)(?:\.txt|\.py|\.json|\1){0,3}$", re.IGNORECASE)
_UNWRITABLE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)',
    re.IGNORECASE,
)


def proper_name(name: str) -> str:
    """`helpers.py` for `helpers-1.py`, `helpers (2).py` or `helpers.py.txt`."""
    name = _COPY_MARK.sub("", unicodedata.normalize("NFC", name))
    return _SECOND_SUFFIX.sub(lambda match: match[1].lower(), name)


def role(name: str) -> Role:
    _, dot, suffix = proper_name(name).rpartition(".")
    return _ROLES.get(suffix.lower() if dot else "", "other")


def is_scan(name: str) -> bool:
    return proper_name(name).lower().endswith(_SCANS)


def may_be_an_answer(path: str) -> bool:
    """To a question that a person marks: a scan, or a write-up that is no part of a handout."""
    is_note = proper_name(path).lower().endswith(_NOTES) and not _NO_NOTE.search(path.lower())
    return is_scan(path) or is_note


def spelling(stem: str) -> str:
    """The same for `Bayes Rule`, `bayes-rule` and `bayes_rule`."""
    return unicodedata.normalize("NFC", stem).casefold().strip().replace("-", "_").replace(" ", "_")


def is_clutter(name: str) -> bool:
    """Left by a system or a tool, not by a person."""
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER or name.endswith(".egg-info")


def is_litter(path: PurePath) -> bool:
    """Clutter, or an editor's backup, which may be of a file that still had its solutions."""
    return path.suffix == ".pyc" or any(
        is_clutter(part) or _BACKUP.fullmatch(part) for part in path.parts
    )


def is_handout_folder(parent: str, name: str) -> bool:
    return name in _HANDOUT_FOLDERS or (parent, name) == ("tools", "statgrade")


def is_test(name: str) -> bool:
    name = proper_name(name).lower()
    return name == "conftest.py" or (name.startswith("test_") and name.endswith(".py"))


def is_writable(parts: tuple[str, ...]) -> bool:
    """Whether every system can create this relative path."""
    return not any(map(_UNWRITABLE.search, parts)) and 0 < len("/".join(parts).encode()) <= 150


def may_build(code: str, suffix: str) -> bool:
    """Whether it may put together the name of such a file, as in f"part{number}.csv"."""
    return bool(re.search(rf"""(?:[}}*?"']|%[sd]){re.escape(suffix)}\b""", code))
