"""Whatever happens in a term, nothing is lost, and the grades are those of its facts alone."""

import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import datetime, timedelta
from unittest import mock

import pytest
from downloads import DOWNLOADS, Member
from support import gradebook
from term import answer, canvas

from grader import atomic
from grader.gradebook import folder
from grader.gradebook.database import Gradebook
from grader.gradebook.records import Score

pytestmark = pytest.mark.slow

ASSIGNMENTS = {"hw1": ("one", "two"), "hw2": ("three",)}
DUE = {"hw1": datetime(2027, 1, 15, 17), "hw2": datetime(2027, 1, 29, 17)}
STUDENTS = (1, 2, 3)


class Killed(BaseException):
    pass


class RandomTerm:
    """Plays a term, and keeps its facts in plain form beside the grader's."""

    def __init__(self, term, seed):
        self.term, self.chance = term, random.Random(seed)
        self.platform = ("canvas", "gradescope", "blackboard")[seed % 3]
        self.uploads = []  # (student, assignment, time, {exercise: score}), in order of time
        self.seen = set()  # those that were in a download, by index
        self.downloads = []
        self.rows = {}  # (student, exercise) -> (score, the upload that staff saw)
        self.extensions = {}  # (student, assignment) -> days
        self.scores_given = set()
        self.points = dict.fromkeys(("one", "two", "three"), 4)
        self.graded_points = dict(self.points)  # as the folder knows them
        self.points_seen = {}  # (student, exercise) -> those in force when its row was read

    def id(self, student):
        return {"canvas": f"s_4000{student}", "gradescope": f"user_{student}@example.edu"}.get(
            self.platform, f"user_{student}"
        )

    def upload(self):
        assignment = self.chance.choice(list(ASSIGNMENTS))
        names = self.chance.sample(
            ASSIGNMENTS[assignment], self.chance.randint(1, len(ASSIGNMENTS[assignment]))
        )
        time = DUE[assignment] + timedelta(hours=7 * len(self.uploads) - 30)
        scores = {name: self.chance.choice([0, 6, 10]) for name in names}
        self.uploads.append((self.chance.choice(STUDENTS), assignment, time, scores))
        latest = {one[0]: index for index, one in enumerate(self.uploads) if one[1] == assignment}
        self.downloads.append((assignment, list(latest.values())))
        if self.chance.random() < 0.7:  # or it arrives later, out of order, or never
            self.grade(*self.downloads[-1])

    def old_download(self):
        self.grade(*self.chance.choice(self.downloads))

    def override(self):
        student, assignment, _, scores = self.uploads[self.chance.choice(sorted(self.seen))]
        name = self.chance.choice(sorted(scores))
        if self.chance.random() < 0.3:
            self.extensions[student, assignment] = self.chance.randint(1, 3)
        elif (student, name) in self.rows and self.chance.random() < 0.5:
            del self.rows[student, name]
        else:
            score = len(self.scores_given) / 8
            self.rows[student, name] = (score, self.latest(student, name))
            self.points_seen.pop((student, name), None)
            self.scores_given.add((self.id(student), Score(score, name)))
        lines = [
            f"{self.id(who)},,{name},{score}," for (who, name), (score, _) in self.rows.items()
        ]
        lines += [
            f"{self.id(who)},{name},,,{days} days" for (who, name), days in self.extensions.items()
        ]
        self.term.overrides("\n".join(["student,assignment,exercise,score,extension", *lines]))
        self.old_download()

    def edit_check(self):
        name = self.chance.choice(sorted(self.points))
        self.points[name] = self.chance.randint(4, 9)
        self.term.edit_checks(name, self.points[name])

    def grade(self, assignment, indices):
        download = self.term.download(self.files(indices))
        if self.chance.random() < 0.4:
            self.killed_run(download, assignment)
        self.term.grade(download, assignment=assignment)
        self.seen.update(indices)
        self.graded_points |= {name: self.points[name] for name in ASSIGNMENTS[assignment]}
        for row in self.rows:
            self.points_seen.setdefault(row, self.graded_points[row[1]])

    def killed_run(self, download, assignment):
        """It dies at a random write. What it had not committed is gone, as after a real kill."""
        left = self.chance.randint(1, 12)

        def dying(real):
            def write(*args):
                nonlocal left
                left -= 1
                if left == 0:
                    raise Killed
                return real(*args)

            return write

        with (
            mock.patch.object(Gradebook, "commit", dying(Gradebook.commit)),
            mock.patch.object(atomic, "update", dying(atomic.update)),
            suppress(Killed),
        ):
            self.term.grade(download, assignment=assignment)

    def files(self, indices):
        members, files = [], {}
        for index in indices:
            student, assignment, time, scores = self.uploads[index]
            work = {f"{name}.py": answer(name, score, index) for name, score in scores.items()}
            members.append(Member(student, "Ada", "Example", work, time))
            flag = "_LATE" if time > DUE[assignment] else ""
            files |= canvas(9000 + 10 * index, work, f"s{flag}_4000{student}")
        return files if self.platform == "canvas" else dict(DOWNLOADS[self.platform](members))

    def latest(self, student, name):
        own = [
            index
            for index in self.seen
            if self.uploads[index][0] == student and name in self.uploads[index][3]
        ]
        return max(own, default=None)

    def expected(self, student):
        total = 0
        for assignment, names in ASSIGNMENTS.items():
            for name in names:
                if (index := self.latest(student, name)) is None:
                    continue
                _, _, time, scores = self.uploads[index]
                earned = 6 + self.points[name] if scores[name] == 10 else scores[name]
                earned, about = self.rows.get((student, name), (earned, index))
                is_rescaled = (student, name) in self.rows and (
                    self.points_seen[student, name] != self.points[name]
                )
                if about != index or is_rescaled:
                    return "review"
                extension = self.extensions.get((student, assignment), 0)
                days = max(0, -((DUE[assignment] - time) // timedelta(days=1)) - extension)
                if self.platform == "canvas":
                    days = time > DUE[assignment] and not extension
                total += earned * (1 - min(days, 10) / 10)
        return pytest.approx(total, abs=0.006)

    def grade_everything(self):
        for assignment in ASSIGNMENTS:
            for download in [one for one in self.downloads if one[0] == assignment][:1]:
                self.term.grade(self.files(download[1]), assignment=assignment)
                self.seen.update(download[1])


@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMS", 6))))
def test_a_random_term(term, seed):
    played = RandomTerm(term, seed)
    while not played.seen:
        played.upload()
    events = [played.upload, played.old_download, played.override, played.edit_check]
    for event in played.chance.choices(events, [5, 2, 4, 1], k=18):
        event()
    played.grade_everything()
    students = {played.uploads[index][0] for index in played.seen}
    assert term.totals == {played.id(student): played.expected(student) for student in students}

    with folder.claimed(term.out) as book:
        people = book.people()
        uploads = [book.upload(attempt.upload) for one in people for attempt in book.attempts(one)]
        rulings = {(one.student.id, made.ruling) for one in people for made in book.decisions(one)}
    assert sorted(int(upload.files[0].content.split(b"#")[1]) for upload in uploads) == sorted(
        played.seen
    )
    assert rulings >= played.scores_given

    # One clean run over the same attempts and decisions, with nothing worked out before it.
    views = {path.relative_to(term.out): path.read_text("utf-8") for path in term.out.glob("*/*")}
    before = gradebook(term.out)
    for name in folder.VIEW_FOLDERS:
        shutil.rmtree(term.out / name)
    with closing(sqlite3.connect(term.out / folder.DATABASE)) as connection, connection:
        connection.execute("DELETE FROM verdicts")
    played.grade_everything()
    assert gradebook(term.out) == before
    for path, text in views.items():
        assert (term.out / path).read_text("utf-8") == text
