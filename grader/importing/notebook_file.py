"""Reading one of an instructor's notebooks from its file."""

from pathlib import Path
from typing import Any, TypedDict

import msgspec

from grader.errors import GraderError
from grader.submissions.notebook import from_json, read_notebook

MAX_MASTER = 100 * 2**20


# What an import reads of a notebook. Real masters break nbformat's full schema in harmless ways.
_Shown = TypedDict("_Shown", {"text/plain": str}, total=False)


class _Output(TypedDict, total=False):
    text: str
    data: _Shown


class _CellMetadata(TypedDict, total=False):
    tags: list[str]
    nbgrader: dict[str, Any]


class _Cell(TypedDict, total=False):
    metadata: _CellMetadata
    outputs: list[_Output]
    attachments: dict[str, Any]


class _Metadata(TypedDict, total=False):
    kernelspec: dict[str, Any]


class _Notebook(TypedDict):
    metadata: _Metadata
    cells: list[_Cell]


def read_file(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_MASTER:
        raise GraderError(f"{path} is larger than {MAX_MASTER // 2**20} MB. Clear its outputs.")
    text = path.read_text("utf-8-sig", errors="replace")
    try:
        from_json(text, path.name)  # for its limits
        notebook = read_notebook(text)
        msgspec.convert(notebook, _Notebook)
    except (ValueError, msgspec.ValidationError) as error:
        raise GraderError(f"{path} could not be read: {error}.") from None
    language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
    if "python" not in str(language).lower():
        raise GraderError(f"{path} is written in {language}. Only Python can be graded.")
    return notebook
