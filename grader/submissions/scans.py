"""Which of a student's pictures and PDFs belong to which answer.

A person reads them, so in doubt a file is shown.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from urllib.parse import unquote

from grader.submissions import names
from grader.submissions.submission import File


def named_in(text: str, scans: Iterable[File]) -> list[File]:
    """As in `![](working.png)`, or in "see working.pdf"."""
    text = unquote(text).casefold()

    def is_named(name: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(name.casefold())}", text))

    return [one for one in scans if is_named(_name(one)) or is_named(names.proper_name(_name(one)))]


def named_for(question: str, scans: Iterable[File]) -> list[File]:
    """`proof.pdf` and `Ada proof 2.jpg` are named for `proof`, and `q10.pdf` is not for `q1`."""
    return [one for one in scans if f" {_words(question)} " in f" {_words(_name(one))} "]


def unclaimed(scans: Sequence[File], questions: Collection[str]) -> list[File]:
    claimed = [one for question in questions for one in named_for(question, scans)]
    return [one for one in scans if one not in claimed]


def _name(scan: File) -> str:
    return scan.origin.rpartition("/")[2]


def _words(name: str) -> str:
    return " ".join(re.findall(r"\d+|[^\W\d_]+", name.casefold()))
