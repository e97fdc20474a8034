"""Work is the same for as long as it, and the files that it uses, are."""

import pytest
from support import submission

from grader.submissions.claims import Stubs
from grader.submissions.work_digest import work_digest


@pytest.mark.parametrize(
    ("line", "other", "is_used"),
    [
        ("import variance", "variance.py", True),
        ("from variance import pooled", "variance.py", True),
        ("from . import variance", "variance.py", True),
        ("exec(open('variance.py').read())  # it has the sums", "variance.py", True),
        ("x = open('#1/result.csv')", "result.csv", True),
        ("from statistics import variance", "variance.py", False),
        ("# important: the variance needs n - 1", "variance.py", False),
        ("x = 1  # see the 'notes'", "notes.txt", False),
        ("result = 1", "result.csv", False),
        ("x = open('plants.csv')", "result.csv", False),
        ("x = open(f'{name}.csv')", "result.csv", True),
    ],
)
def test_another_file_matters_only_if_it_is_used(line, other, is_used):
    stubs = Stubs({"spread": "def f(): ..."})
    before, after = (
        work_digest("spread", stubs, submission({"spread.py": f"{line}\ny = 2", other: text}))
        for text in ("a = 1", "a = 2")
    )
    assert (before != after) == is_used
