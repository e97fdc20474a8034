"""The matplotlib figures that student code draws, kept for a person to mark."""

import contextlib
import copy
import io
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from grader.worker import outputs

MAX_KEPT = 60
MAX_PICTURES = 12  # for one question
MAX_PIXELS = 1100  # along the longer side
IN_A_CALL = 0  # in place of a line, for a figure that a check's call has drawn

_kept: list[tuple[int, Any]] = []  # each with the line after which it was shown or closed
_line = IN_A_CALL
_originals: dict[str, Callable[..., Any]] = {}


def watch(line: int) -> None:
    """From here on, showing a figure finishes it, as in Jupyter. Closing one does not lose it."""
    global _line
    _line = line
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    if pyplot and not _originals:
        _originals.update(close=pyplot.close, clf=pyplot.clf)
        pyplot.close, pyplot.show, pyplot.clf = _close, _show, _clear


def begin_calls(may_plot: bool) -> None:
    """Whatever is drawn next is drawn by the check that asks."""
    if may_plot:  # a function may import it only when it is called
        with contextlib.suppress(ImportError):
            import_module("matplotlib.pyplot")
    watch(_line)
    _show()
    _kept[:] = [one for one in _kept if one[0] != IN_A_CALL]
    watch(IN_A_CALL)
    outputs.forget(IN_A_CALL)
    outputs.listen(IN_A_CALL)


def pictures(first: int, end: int) -> list[bytes | None]:
    """Of the figures drawn from the line `first` to just above `end`. None stands for more."""
    watch(_line)
    _keep_open_figures()
    figures = [figure for line, figure in _kept if first <= line < end and figure.get_axes()]
    more = [None] if figures[MAX_PICTURES:] else []
    return [*map(_as_png, figures[:MAX_PICTURES]), *more]


def _show(*args: Any, **kwargs: Any) -> None:
    if _originals:
        _close("all")


def _close(*args: Any, **kwargs: Any) -> None:
    _keep_open_figures()
    _originals["close"](*args, **kwargs)


def _clear() -> None:
    """A figure that is saved and then cleared is kept as a copy."""
    pyplot = sys.modules["matplotlib.pyplot"]
    figure = pyplot.gcf()
    if figure.get_axes() and sum(line == _line for line, _ in _kept) <= MAX_PICTURES:
        with contextlib.suppress(Exception):  # not every figure can be copied
            _kept.append((_line, copy.deepcopy(figure)))
            _originals["close"](_kept[-1][1])
            pyplot.figure(figure.number)
    _originals["clf"]()


def _keep_open_figures() -> None:
    for figure in _open_figures():
        if all(figure is not known for _, known in _kept):
            _kept.append((_line, figure))
    del _kept[:-MAX_KEPT]


def _open_figures() -> Iterator[Any]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums():
        current = pyplot.gcf()
        yield from map(pyplot.figure, pyplot.get_fignums())
        pyplot.figure(current.number)


def _as_png(figure: Any) -> bytes:
    file = io.BytesIO()
    dots = min(100, MAX_PIXELS / max(figure.get_size_inches()))
    figure.savefig(file, format="png", dpi=dots, bbox_inches="tight", metadata={"Software": None})
    return file.getvalue()
