"""A test may use what an earlier test has saved, or an object that a given cell has made."""

import pytest
from masters import answer, code, graded, hidden, question
from support import verdicts

pytestmark = pytest.mark.slow

ACCOUNT = "class Account:\n    def __init__(self, sum):\n        self.sum = sum"


def statuses(course, **answers):
    return verdicts([course.answered(**answers)])[0]


def solution(name, source):
    return answer(name, f"### BEGIN SOLUTION\n{source}\n### END SOLUTION")


@pytest.mark.parametrize("kind", [str, hidden])
def test_a_saved_value_is_not_worked_out_from_later_changes(course, kind):
    cells = [solution("a", "rows = [1, 2, 3]"), graded("q1", 1, kind("n = len(rows)\nassert n"))]
    cells += [solution("b", "few = rows[1:]"), graded("q2", 1, kind("assert len(few) == n - 1"))]
    course.run(cells)
    first = "rows = [1, 2, 3]"
    assert statuses(course, q1=first, q2="few = rows[1:]") == "passed passed"
    assert statuses(course, q1=first, q2="few = rows") == "passed failed"
    assert statuses(course, q1=first, q2="few = rows = rows[1:]") == "passed review"


def test_an_object_made_from_an_answer_is_the_notebooks_own(course):
    cells = [code(ACCOUNT), *question("q1", "n = 2 # SOLUTION", code("assert n == 2"))]
    cells += [code("held = Account(n)")]
    cells += question("q2", "twice = 2 * held.sum # SOLUTION", code("assert twice == 2 * held.sum"))
    course.run(cells)
    assert statuses(course, q1="n = 2", q2="n = 7\ntwice = 4") == "passed passed"


def test_a_given_object_is_seen_as_the_student_left_it_and_cannot_be_faked(course):
    test = code("assert held.sum > 0 and half == held.sum / 2")
    given = code(f"{ACCOUNT}\nheld = Account(8)")
    course.run([given, *question("q1", "half = held.sum / 2 # SOLUTION", test)])
    answers = ("half = 4", "half = 4\nheld.sum = 0", "half = 1\nglobals()['held'] = Account(2)")
    assert [statuses(course, q1=one) for one in answers] == ["passed", "failed", "review"]


def test_a_seed_line_is_not_copied_into_a_public_check(course):
    given = [code(f"{ACCOUNT}\nseed = 1\nseed = 987123 # SEED"), code("held = Account(seed)")]
    course.run([*given, *question("q1", "n = 2 # SOLUTION", code("assert n < held.sum + 2"))])
    assert "987123" not in course.checks.read_text()


def test_a_file_that_only_an_ignored_cell_names_stays_back(course):
    cells = [code("DATA = 'data/'\ntext = open(DATA + 'a.csv').read()")]
    cells += question("q1", "n = len(text) # SOLUTION", code("n", "1"))
    cells += [code("# IGNORE\nopen(DATA + 'key.csv', 'w').write(str(n))")]
    course.run(cells, files={"data/a.csv": "a", "data/key.csv": "1"})
    assert [path for path in course.handout() if ".csv" in path] == ["exercises/hw/data/a.csv"]
