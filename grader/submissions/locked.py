"""As in nbgrader, a locked cell is run as the course wrote it, whatever a student made of it."""

import ast

from msgspec.structs import replace

from grader.submissions import steps
from grader.submissions.alignment import aligned
from grader.submissions.notebook import from_cells
from grader.submissions.reads import Reads, bound_by
from grader.submissions.submission import Cell, File

TAG = "locked"


def restored(stub: File, file: File) -> tuple[File, list[int]]:
    """Also the numbers of the cells that were put back, but for the tests among them."""
    locked = [index for index, cell in enumerate(stub.sheet) if f"tag:{TAG}" in cell.labels]
    positions = aligned(stub.sheet, file.sheet) if locked else {}
    edited = {
        positions[index]: index
        for index in locked
        if index in positions and _is_edited_copy(file.sheet[positions[index]], stub.sheet[index])
    }
    # An old Jupyter saves no ids. The tags then tell the cells apart, if none has come or gone.
    tagged = [position for position, cell in enumerate(file.sheet) if f"tag:{TAG}" in cell.labels]
    for index, position in zip(locked, tagged, strict=True) if len(tagged) == len(locked) else ():
        cell, original = file.sheet[position], stub.sheet[index]
        if cell.labels[0] != original.labels[0] and not (_has_id(cell) and _has_id(original)):
            edited[position] = index
    # nbgrader puts back the kind of any cell too. An answer is easily made Markdown.
    turned = [
        position
        for index, position in positions.items()
        if stub.sheet[index].prose is None
        and file.sheet[position].prose
        and _share_an_id(file.sheet[position], stub.sheet[index])
    ]
    if not (edited or turned):
        return file, []
    code, sheet = list(map(file.code_of, range(len(file.sheet)))), list(file.sheet)
    for position in turned:
        code[position] = sheet[position].prose or ""
        sheet[position] = replace(sheet[position], prose=None)
    for position, index in edited.items():
        given, labels = stub.code_of(index), {*sheet[position].labels, *stub.sheet[index].labels}
        was_free = f"tag:{TAG}" not in sheet[position].labels and "tag:check" not in labels
        own = _additions(code[position], given) if was_free else []
        code[position], sheet[position] = "\n".join([given, *own]), stub.sheet[index]
    rebuilt, _ = from_cells(code, file.origin)
    changed = [
        position + 1
        for position, index in sorted(edited.items())
        if "tag:check" not in stub.sheet[index].labels and "nose" not in code[position]
    ]
    return replace(file, content=rebuilt.content, cells=rebuilt.cells, sheet=tuple(sheet)), changed


def _additions(theirs: str, given: str) -> list[str]:
    """The cell was locked after it was handed out. They may have set names of their own in it."""
    taken = Reads(steps.parse(File(given.encode(), "")))
    own = steps.parse(File(theirs.encode(), ""))
    new = (
        node for node in own if bound_by(node) and not bound_by(node) & (taken.bound | taken.needed)
    )
    return list(map(ast.unparse, new))


def _is_edited_copy(cell: Cell, original: Cell) -> bool:
    return cell.labels[0] != original.labels[0] and _share_an_id(cell, original)


def _share_an_id(cell: Cell, original: Cell) -> bool:
    return any(label.startswith("id:") for label in set(cell.labels) & set(original.labels))


def _has_id(cell: Cell) -> bool:
    return any(label.startswith("id:") for label in cell.labels)
