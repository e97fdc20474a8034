"""Answering the judge's calls on the student's module."""

import builtins
import contextlib
import copy
import inspect
import os
import random
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from traceback import walk_tb
from typing import Any, NoReturn, TypeVar

import numpy as np
from msgspec.structs import replace

from grader.wire import protocol
from grader.wire.in_place import copy_into, with_parts
from grader.wire.protocol import (
    MAX_OUTPUT,
    Call,
    Loaded,
    Loan,
    Raised,
    Returned,
    lineage,
)
from grader.wire.values import Codec, Handle, is_changeable, is_plain_class
from grader.worker import environment, outputs, refusals, tools
from grader.worker.bans import ForbiddenUse
from grader.worker.console import Console
from grader.worker.held import Held
from grader.worker.refusals import chain_of
from grader.worker.shadows import Shadows
from grader.worker.swaps import Swaps

MAX_FRAMES = 4
_OF_A_WRONG_NAME = (TypeError, AttributeError, NameError)
Value = TypeVar("Value")


class CallServer:
    """Answers calls on one module. `ask_judge` sends a call of its own, and returns the answer."""

    def __init__(
        self,
        shadows: Shadows,
        stage: Path,
        scratch: str,
        ask_judge: Callable[[Call], Returned | Raised],
        former_names: Mapping[str, str],
    ) -> None:
        self.shadows, self.scratch, self.ask_judge = shadows, scratch, ask_judge
        self.stages = [stage]  # the folders of the files that count as the student's
        self._former_names = former_names
        self.console = Console()
        self.codec = Codec(
            lambda number, kind, *_: Callback(self, number, kind), trusting=True, folder=scratch
        )
        self.codec.unpickles = True
        self._held = Held(self.codec)
        self.swaps = Swaps(shadows.names)
        self.codec.lent += [_Names(shadows.names), tools, self.swaps]
        self.asking = threading.RLock()  # several threads may call a check's function at once

    def contents(self) -> Loaded:
        now, hidden = self._as_asked(self.shadows.names), self._as_asked(self.shadows.own_functions)
        names = now | hidden
        return Loaded(
            functions=tuple(name for name in names if _is_function(names[name])),
            values=tuple(name for name in now if not _is_function(now[name])),
            exceptions={
                name: lineage(value) for name, value in names.items() if _is_exception(value)
            },
        )

    def _as_asked(self, names: dict[str, Any]) -> dict[str, Any]:
        """Also under the names that the course has given them since."""
        return names | {new: names[old] for new, old in self._former_names.items() if old in names}

    def call(self, request: Call) -> Returned | Raised:
        if request.reseed is not None:  # a new check begins
            del self.codec.lent[protocol.SWAPS + 1 :]
            self._held.clear()
            self.swaps.undo()
            environment.reseed(request.reseed)
        answer: Returned | Raised
        try:
            with self.set_up(request):
                answer = self._with_hidden_names(self.answer, request)
        except BaseException as error:
            refusals.note(error)
            answer = self.describe(error)
            with contextlib.suppress(Exception):
                answer = replace(answer, details=_small(self.codec.pack((error.args, vars(error)))))
        output, effects = self.console.take()
        return replace(
            answer,
            output=self.tidy(output),
            effects=effects if request.scene.watched else None,
            was_refused=refusals.take(),
        )

    def _with_hidden_names(self, run: Callable[[Call], Value], request: Call) -> Value:
        """As Python would, unless that stumbles on a name that a later line has taken."""
        try:
            return run(request)
        except Exception as error:
            stumbled = any(isinstance(one, _OF_A_WRONG_NAME) for one in chain_of(error))
            if not (stumbled and self.shadows.needed):
                raise
        with self.shadows.put_back():
            return run(request)

    def answer(self, request: Call) -> Returned:
        value = self._target(request)
        if request.arguments is None:
            if isinstance(value, np.random.Generator):  # packing it would move it on
                value = copy.deepcopy(value)
            return Returned(self.codec.pack(value))
        args, kwargs = self.codec.unpack(request.arguments)
        every = (*args, *kwargs.values())
        watched = with_parts(every) if request.scene.copies_back else []
        before = self._changeable(watched, request)
        value = value(*args, **kwargs)
        outputs.returned(value)
        after = self._changeable(watched, request)
        packed = self.codec.pack((value, every) if request.arguments_back else value)
        places = (n for n, one in enumerate(every) if one is value and is_changeable(one))
        same_as = next(places, None) if request.scene.copies_back else None
        changed, earlier = None if after == before else after, self._held.changes()
        if request.scene.number:
            self._held.add(request.scene.number, (*every, value))
        return Returned(packed, changed=changed, same_as=same_as, earlier=earlier)

    def _changeable(self, arguments: list[Any], request: Call) -> protocol.Packed | None:
        if not request.scene.copies_back:
            return None
        return self.codec.pack([one if is_changeable(one) else None for one in arguments])

    def value_of(self, request: Call) -> Any:
        return self._with_hidden_names(self._value_of, request)

    def _value_of(self, request: Call) -> Any:
        target = self._target(request)
        if request.arguments is None:
            return target
        args, kwargs = self.codec.unpack(request.arguments)
        return target(*args, **kwargs)

    def _target(self, request: Call) -> Any:
        holder, name = self.codec.lent[request.handle], request.attribute
        if request.handle == protocol.MODULE:
            name = self._former_names.get(name, name)
            is_hidden = name in self.shadows.own_functions and name not in self.swaps
            if is_hidden and (request.arguments or name not in self.shadows.names):
                return self.shadows.hidden[name]
        return getattr(holder, name) if name else holder

    def borrowed(self, number: int, loan: Loan, own: Any) -> Any:
        """The reference's variable, or a function that has the judge ask the reference's."""
        if not loan.is_function:
            return self.ask(protocol.LOANS, number)

        def function(*args: Any, **kwargs: Any) -> Any:
            with contextlib.suppress(TypeError, ValueError):  # they may have renamed parameters
                bound = inspect.signature(own).bind(*args, **kwargs)
                args, kwargs = bound.args, bound.kwargs
            value, after = self.ask(protocol.LOANS, number, args, kwargs)
            with contextlib.suppress(ValueError):  # an array may be read-only
                for original, now in zip((*args, *kwargs.values()), after, strict=True):
                    copy_into(original, now)
            return value

        function.__name__ = loan.name
        return function

    @contextlib.contextmanager
    def set_up(self, request: Call) -> Iterator[None]:
        scene = request.scene
        with contextlib.ExitStack() as stack:
            if scene.folder:
                stack.callback(os.chdir, Path.cwd())
                os.chdir(scene.folder)
            if scene.chance:
                (version, state, gaussian), of_numpy = self.codec.unpack(scene.chance)
                random.setstate((version, tuple(state.tolist()), gaussian))
                np.random.set_state(of_numpy)
            if scene.watched or scene.input:
                stack.enter_context(self.console.set_up(scene, self.read_input))
            yield

    def ask(self, handle: int, *args: Any, **kwargs: Any) -> Any:
        """Call a function of the judge's."""
        with self.asking:
            answer = self.ask_judge(Call(handle, "", self.codec.pack((args, kwargs))))
            if isinstance(answer, Raised):
                if not hasattr(builtins, answer.builtin):  # no `except` can name its class
                    refusals.note_stand_in()
                raise protocol.exception_class(answer.builtin)(answer.text)
            return self.codec.unpack(answer.value)

    def read_input(self, handle: int, *prompt: str) -> Any:
        """The prompt is printed here, so that it keeps its place among what is printed."""
        printed, line = self.ask(handle, *prompt)
        self.console.print(printed)
        return line

    def tidy(self, text: str) -> str:
        """Without the names of this run's folders."""
        if not text:
            return text
        for folder in (*self.stages, Path(self.scratch, protocol.WORK), self.scratch):
            text = text.replace(f"{folder}{os.sep}", "")
        return text.encode(errors="replace").decode()

    def describe(self, error: BaseException) -> Raised:
        """An exception as data, with the student's own lines only."""
        frames = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        text = str(error)
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 1))
            text = error.msg
        prefixes = [f"{stage}{os.sep}" for stage in self.stages]
        own = [
            (file.removeprefix(prefix).replace(os.sep, "/"), line or 1)
            for file, line in frames
            for prefix in prefixes
            if file.startswith(prefix)
        ]
        own = list(dict.fromkeys(reversed(own)))[:MAX_FRAMES][::-1]
        family = [kind for kind in type(error).__mro__ if vars(builtins).get(kind.__name__) is kind]
        if family[0] is NotImplementedError and not self._is_from_own_code(error):
            del family[0]  # a library has given up; this is no stub
        text = self.tidy(text[:MAX_OUTPUT])
        bans = [cause.ban for cause in chain_of(error) if isinstance(cause, ForbiddenUse)]
        return Raised(
            type(error).__name__,
            family[0].__name__,
            text,
            tuple(own),
            lineage=lineage(type(error)),
            ban=bans[0] if bans else "",
        )

    def _is_from_own_code(self, error: BaseException) -> bool:
        *_, (frame, _line) = walk_tb(error.__traceback__)
        is_staged = any(map(Path(frame.f_code.co_filename).is_relative_to, self.stages))
        return is_staged or frame.f_globals is self.shadows.names


class _Names:
    """The student's names, as attributes."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


def _is_function(value: Any) -> bool:
    """Anything else that can be called is fetched first, as a model or a polynomial is."""
    return inspect.isroutine(value) or (isinstance(value, type) and not is_plain_class(value))


def _is_exception(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def _small(packed: protocol.Packed) -> protocol.Packed | None:
    return packed if len(packed.tree) + len(packed.bulk) < protocol.MAX_CAPTURED else None


class Callback(Handle):
    """A function that a check handed in. It runs in the judge."""

    def __init__(self, worker: CallServer, number: int, kind: str) -> None:
        super().__init__(number, kind)
        self._worker = worker
        self.__name__ = kind.removeprefix("function ")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._worker.ask(self._number, *args, **kwargs)

    def __getattr__(self, name: str) -> NoReturn:
        if name == "__signature__" or not name.startswith("_"):
            refusals.note_stand_in()
        raise AttributeError(name)

    def __getitem__(self, key: object) -> NoReturn:
        refusals.note_stand_in()
        raise TypeError("a check's function cannot be indexed")

    def __deepcopy__(self, memo: object) -> "Callback":
        return self
