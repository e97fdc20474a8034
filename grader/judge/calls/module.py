"""The stand-in for the student's module."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.judge.calls.conversation import Conversation
from grader.judge.calls.exchange import Exchange
from grader.judge.calls.proxy import StudentFunction, as_file
from grader.wire.protocol import TOOLS
from grader.worker import tools


class Student(ModuleType):
    """Looks like the student's module."""

    __conversation: Conversation

    def __init__(self, conversation: Conversation) -> None:
        super().__init__("student")
        vars(self)["_Student__conversation"] = conversation

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name == "__file__":  # for inspect.getsource
            work = self.__conversation.work
            self.__conversation.looked_at(work.exercise.name)
            return as_file(work.file.source)
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__conversation.attribute(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, StudentFunction):
            self.__conversation.swap("put_own", name, value._name)
        else:
            self.__conversation.swap("put", name, value)

    def __delattr__(self, name: str) -> None:
        self.__conversation.swap("remove", name)

    def __dir__(self) -> list[str]:
        return self.__conversation.names()

    def __repr__(self) -> str:
        return "student"


class _Names(Mapping[str, Any]):
    def __init__(self, student: Any) -> None:
        self._student = student

    def __contains__(self, name: object) -> bool:
        return name in dir(self._student)

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return getattr(self._student, name)

    def __iter__(self) -> Iterator[str]:
        return iter(dir(self._student))

    def __len__(self) -> int:
        return len(dir(self._student))


def names_of(student: Any) -> Mapping[str, Any]:
    """What `globals()` is inside the student's file."""
    return _Names(student)


def module_of(student: Any, name: str) -> Any:
    """Another module that the student has handed in."""
    return _tool(student, "imported", name)


def library_of(student: Any, name: str) -> Any:
    """A module or a class as their code has it, for a test to patch. Their worker then ends."""
    return _tool(student, "library", name)


def file_of(student: Any, name: str, folder: Path) -> str:
    """The path of a copy, in `folder`, of a data file that the student has handed in."""
    copy = folder / Path(name).name
    copy.unlink(missing_ok=True)  # their code may have left a link there
    with copy.open("xb") as file:
        file.write(_tool(student, "contents", name))
    return str(copy)


def set_globals(student: Any, /, **values: Any) -> None:
    """As a cell of their notebook would, for those of the names that their functions read."""
    conversation = _conversation_of(student)
    if conversation:
        for name in sorted(conversation.work.globals_read & values.keys()):
            setattr(student, name, values[name])


def _tool(student: Any, tool: str, name: str) -> Any:
    conversation = _conversation_of(student)
    if conversation is None:
        return getattr(tools, tool)(name)
    return conversation.call(Exchange(name, name, None), TOOLS, tool, ((name,), {}))


def _conversation_of(student: Any) -> Conversation | None:
    """There is none under plain `pytest`."""
    return vars(student)["_Student__conversation"] if isinstance(student, Student) else None
