"""Free days, extensions, teams and a change of the clocks, with the downloads in any order."""

import itertools
import math
import os
import random
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from support import write
from term import answer

pytestmark = pytest.mark.slow

LONDON = ZoneInfo("Europe/London")
ASSIGNMENTS = {"hw1": ("one", "two"), "hw2": ("three",)}
STUDENTS = ("ada", "bo", "cy")


def real(time):
    return time.replace(tzinfo=LONDON).timestamp()


class RandomPolicy:
    """A term, and its marks worked out the long way. The clocks change on one of its weekends."""

    def __init__(self, seed):
        chance = self.chance = random.Random(seed)
        sunday = chance.choice([datetime(2026, 3, 29, 17), datetime(2026, 10, 25, 17)])
        days = chance.sample([-1, -2], 2)  # so hw2 may be due first
        self.due = {
            name: sunday + timedelta(days=n) for name, n in zip(ASSIGNMENTS, days, strict=True)
        }
        self.free = chance.randint(1, 3)
        self.closes = {name: chance.choice([None, 2, 3]) for name in ASSIGNMENTS}
        self.best = {name: chance.random() < 0.5 for name in ASSIGNMENTS}
        self.hourly = {name: chance.random() < 0.4 for name in ASSIGNMENTS}
        self.teams = {name: chance.choice([[], ["ada", "bo"]]) for name in ASSIGNMENTS}
        self.extensions = {
            (who, name): chance.randint(1, 2)
            for who in ("ada", "cy", "*")
            for name in ASSIGNMENTS
            if chance.random() < 0.3
        }
        self.uploads = []
        for name, exercises in ASSIGNMENTS.items():
            for group in [
                self.teams[name],
                *([who] for who in STUDENTS if who not in self.teams[name]),
            ]:
                for hours in (
                    chance.sample([-5, 3, 23, 24, 30, 47, 48, 71, 72, 90], 2) if group else ()
                ):
                    time = self.due[name] + timedelta(hours=hours, minutes=chance.choice([0, 30]))
                    self.uploads.append(
                        (name, group, time, {one: chance.choice([0, 6, 10]) for one in exercises})
                    )

    def settings(self):
        text = (
            f'timezone = "Europe/London"\n[late]\npercent_per_day = 10\nfree_days = {self.free}\n'
        )
        for name, exercises in ASSIGNMENTS.items():
            text += f"[assignments.{name}]\nexercises = {list(exercises)}\ndue = {self.due[name].isoformat()}\n"
            if self.closes[name]:
                text += f"closes = {(self.due[name] + timedelta(self.closes[name])).isoformat()}\n"
            text += (
                'counts = "best"\n' * self.best[name]
                + "late.percent_per_hour = 1\n" * self.hourly[name]
            )
        return text

    def download(self, index):
        _, group, time, scores = self.uploads[index]
        utc = datetime.fromtimestamp(real(time), timezone.utc)
        people = "".join(f"  - :name: {who}\n    :email: {who}\n" for who in group)
        files = {
            f"submission_{index}/{name}.py": answer(name, score, index)
            for name, score in scores.items()
        }
        about = f"submission_{index}:\n  :submitters:\n{people}  :created_at: {utc:%Y-%m-%d %H:%M:%S} Z\n"
        return files | {"submission_metadata.yml": about}

    def expected(self, who):
        """The total, and the free days that are left."""
        total, left = 0, self.free
        for name in sorted(ASSIGNMENTS, key=self.due.get):
            owner = "ada" if who in self.teams[name] else who
            extension = max(self.extensions.get((one, name), 0) for one in (owner, "*"))
            due = self.due[name] + timedelta(extension)
            closes = due + timedelta(self.closes[name] or 99)
            own = sorted(
                (time, scores)
                for one, group, time, scores in self.uploads
                if one == name and who in group and time <= closes
            )
            own = own if self.best[name] else own[-1:]
            if not own:
                continue
            days_late = max(
                next(n for n in itertools.count() if time <= due + timedelta(n)) for time, _ in own
            )
            marks = [
                self.mark(name, own, due + timedelta(n)) for n in range(min(left, days_late) + 1)
            ]
            spent = marks.index(max(marks)) if self.best[name] else len(marks) - 1
            total, left = total + marks[spent], left - spent
        return total, left

    def mark(self, name, own, due):
        def kept(time):
            if self.hourly[name]:
                return 1 - max(0, math.ceil((real(time) - real(due)) / 3600)) / 100
            return 1 - next(n for n in itertools.count() if time <= due + timedelta(n)) / 10

        return round(
            sum(max(scores[one] * kept(time) for time, scores in own) for one in ASSIGNMENTS[name]),
            6,
        )


@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 6))))
def test_a_random_policy(term, seed):
    played = RandomPolicy(seed)
    write(term.course, {"exercises/course.toml": played.settings()})
    for index in played.chance.sample(range(len(played.uploads)), len(played.uploads)):
        term.grade(played.download(index), assignment=played.uploads[index][0])
    rows = [f"{who},{name},{days} days" for (who, name), days in played.extensions.items()]
    term.overrides("\n".join(["student,assignment,extension", *rows]))
    term.grade(assignment=played.uploads[index][0])
    for who in STUDENTS:
        total, left = played.expected(who)
        assert term.totals[who] == pytest.approx(total, abs=0.006)
        assert f"You have {left} free day" in term.read(f"feedback/{who}.txt")
