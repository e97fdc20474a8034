"""The stand-in for the student's module."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from grader.judge.calls.conversation import Conversation
from grader.judge.calls.proxy import StudentFunction, as_file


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
