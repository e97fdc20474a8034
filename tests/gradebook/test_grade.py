"""A grade follows from the records and the policy."""

from datetime import datetime
from itertools import permutations

import pytest
from records import history, policy

from grader.gradebook.grade import grade
from grader.gradebook.records import Extension, Score

WINTER, AUTUMN, SPRING = "2027-01-15T17:00:00", "2026-10-24T17:00:00", "2027-03-27T17:00:00"
BOTH = ("threshold", "prevalence")


@pytest.mark.parametrize(
    ("due", "handed_in", "extension", "score"),
    [
        (WINTER, "2027-01-15T17:05:00", None, 20),
        (WINTER, "2027-01-15T17:06:00", None, 18),
        (WINTER, "2027-01-15T18:00:00+01:00", None, 20),
        (WINTER, "2027-01-16T17:00:01", None, 16),
        (WINTER, "2027-03-01T00:00:00", None, 14),
        (WINTER, "2027-01-17T12:00:00", Extension(days=1), 18),
        (WINTER, "2027-01-17T12:00:00", Extension(hours=48), 20),
        (WINTER, "2027-01-17T23:00:00", Extension(until=datetime(2027, 1, 17, 23, 59)), 20),
        (WINTER, "2027-01-15T12:00:00", Extension(until=datetime(2027, 1, 10)), 20),
        (WINTER, "flag", None, 18),
        (WINTER, "flag", Extension(days=2), 20),
        (AUTUMN, "2026-10-25T16:30:00", None, 18),
        (AUTUMN, "2026-10-25T16:30:00+00:00", None, 18),
        (AUTUMN + "+01:00", "2026-10-25T16:30:00", Extension(days=1), 20),
        (AUTUMN, "2026-10-25T16:30:00", Extension(hours=24), 18),
        (SPRING, "2027-03-28T16:59:00", None, 18),
        (SPRING, "2027-03-28T17:30:00", None, 16),
    ],
)
def test_the_late_policy(due, handed_in, extension, score):
    records = history((handed_in, {"threshold": 20}), rulings=[extension] if extension else [])
    assert grade(records, policy(due)).score == score


@pytest.mark.parametrize(
    "attempts",
    list(
        permutations(
            [
                ("2027-01-10T09:00", {"threshold": 4, "prevalence": 20}),
                ("2027-01-16T09:00", {"threshold": 20}),
                ("2027-01-20T09:00", {}),
            ]
        )
    ),
)
def test_each_exercise_is_as_good_and_as_late_as_its_latest_work(attempts):
    result = grade(history(*attempts, names=BOTH), policy(names=BOTH))
    assert ([one.score for one in result.exercises], result.score) == ([20, 20], 38)
    assert result.lateness.reason == "The work on threshold was handed in 1 day late."


@pytest.mark.parametrize(
    ("ruling", "score"),
    [(Score(3, "threshold", "test_b"), 27), (Score(12, "threshold"), 32), (Score(33), 33)],
)
def test_a_score_holds_for_the_work_that_it_was_given_for(ruling, score):
    first = ("2027-01-10T09:00", {"threshold": 4, "prevalence": 20})

    def after(scores):
        records = history(first, ("2027-01-11T09:00", scores), rulings=[ruling], names=BOTH)
        return grade(records, policy(names=BOTH))

    for same in ({}, {"threshold": 4}, {"prevalence": 20}):
        assert (after(same).score, after(same).standing) == (score, "graded")
    changed = after({"threshold": 20})
    assert (changed.score, changed.standing) == (40, "review")
    assert (
        f"{ruling.points} for other work; the work that is now in earns"
        in changed.exercises[0].review
    )
