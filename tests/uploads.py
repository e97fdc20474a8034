"""Small stubs and answers, for the tests of what is handed in."""

import msgspec

from grader.lms.download import read_entry
from grader.result import NOTHING_HANDED_IN
from grader.submissions import names
from grader.submissions.claims import Stubs
from grader.submissions.collect import Upload
from grader.submissions.matching import match

SOURCES = {
    "threshold": '"""Find it."""\n\n\ndef threshold(a, b):\n    raise NotImplementedError\n',
    "bayes_rule": '"""Apply it."""\n\n\ndef posterior(p):\n    raise NotImplementedError\n',
}
STUBS = Stubs(SOURCES)
RIGHT = "def threshold(a, b):\n    return a / (a + b)\n"
WRONG = "def threshold(a, b):\n    return b / (a + b)\n"
BAYES = "def posterior(p):\n    return p\n"
UUID = "123e4567-e89b-42d3-a456-426614174000"


def said(submission, exercise=""):
    return " ".join(note.text for note in submission.notes.get(exercise, ()))


def code(submission, name="threshold.py"):
    return submission.files[name].content.decode()


def ids(download):
    return [entry.student.id for entry in download.entries]


def assert_sound(submission):
    assert not (submission.problem and submission.files)
    assert all(names.is_writable(tuple(key.split("/"))) for key in submission.files)
    assert (
        msgspec.msgpack.decode(msgspec.msgpack.encode(submission), type=type(submission))
        == submission
    )


def latest(entry, sources=SOURCES):
    """The submission of an entry's latest attempt."""
    attempts = read_entry(entry)
    return match(attempts[-1][1] if attempts else Upload(problem=NOTHING_HANDED_IN), Stubs(sources))
