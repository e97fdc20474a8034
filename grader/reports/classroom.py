"""A whole class: the gradebook, and the page that says what to teach again."""

import csv
import io
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from grader.reports import plain
from grader.reports.rendering import render
from grader.result import ExerciseResult, Figure, Result, Series
from grader.submissions.submission import definition
from grader.text import counted

BINS = 10
MAX_GROUPS = 12
MAX_EXAMPLE_LINES = 25


class Row(NamedTuple):
    id: str
    name: str
    scores: dict[str, float]
    total: float
    maximum: float
    standing: str
    remarks: list[str]


class Summary:
    """Takes results one at a time and keeps little of each, so that any class fits in memory."""

    def __init__(self) -> None:
        self.course = ""
        self.rows: list[Row] = []
        self.maxima: dict[str, float] = {}
        self.questions: dict[str, float] = {}  # their maxima, by "exercise/question"
        self.started: Counter[str] = Counter()
        self.passes: dict[str, dict[str, Counter[str]]] = defaultdict(dict)
        self.titles: dict[tuple[str, str], str] = {}
        self.reviewed: dict[str, tuple[str, str]] = {}  # of a review there: its exercise and reason
        self.names: dict[str, str] = {}  # of students, by their ids
        self.exercise_titles: dict[str, str] = {}
        self.unmarked: Counter[tuple[str, str]] = Counter()  # answers, by exercise and check
        self.attention: dict[str, list[str]] = defaultdict(list)
        self.mistakes: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        self.clues: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        self.groups: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        self.examples: dict[tuple[str, str, str], str] = {}
        self.anchors: dict[object, str] = {}  # where on a staff page a row's subject is
        self.guesses: dict[str, list[str]] = {}

    def add(self, result: Result) -> None:
        assert result.student
        who, self.course = result.student.id, result.course
        self.names[who] = result.student.name or who
        comments = [result.comment, *(one.comment for one in result.exercises)]
        comments += [
            check.comment for one in result.exercises for check in one.checks if not check.manual
        ]
        remarks = []
        if any(comment is not None for comment in comments):
            remarks.append("set by staff")
        if result.lateness and result.lateness.penalty:
            remarks.append("late")
        scores = {exercise.name: exercise.score for exercise in result.exercises}
        for exercise in result.exercises:
            for question in exercise.questions:
                scores[f"{exercise.name}/{question.name}"] = question.score
                self.questions[f"{exercise.name}/{question.name}"] = question.max_score
        self.rows.append(
            Row(
                who,
                result.student.name,
                scores,
                result.score,
                result.max_score,
                result.standing,
                remarks,
            )
        )
        if result.standing == "unreadable":
            self.attention[f"Unreadable: {result.problem}"].append(who)
        if guesses := [note.text for note in result.notes] + [
            note.text
            for one in result.exercises
            if one.started
            for note in one.notes
            if not note.place
        ]:
            self.guesses[who] = list(dict.fromkeys(guesses))
        for exercise in result.exercises:
            self.maxima[exercise.name] = exercise.max_score
            self.exercise_titles[exercise.name] = exercise.title
            if exercise.in_review and result.provisional:
                for reason in reasons_for_review(exercise):
                    self.attention[text := f"Review {exercise.name}: {reason}"].append(who)
                    self.anchors[text, who] = exercise.name
                    self.reviewed[text] = exercise.name, reason
                for check in (one for one in exercise.checks if one.is_open and one.exhibit):
                    self.unmarked[exercise.name, check.name] += 1
            if exercise.started:
                self._add_exercise(who, exercise)

    def _add_exercise(self, who: str, exercise: ExerciseResult) -> None:
        self.started[exercise.name] += 1
        for check in exercise.checks:
            if (exercise.name, check.name) not in self.titles:
                self.titles[exercise.name, check.name] = exercise.full_title(check)
            self.passes[exercise.name].setdefault(check.name, Counter())[check.status] += 1
        for mistake in exercise.mistakes:
            self.mistakes[kind := (exercise.name, mistake.id, mistake.message)].append(who)
            self.anchors[kind, who] = f"{exercise.name}-{mistake.check}"
        for clue in exercise.clues:
            said = (
                clue.message
                if clue.kind == "relation"
                else f"`{clue.function}` is one small edit from right."
            )
            self.clues[kind := (exercise.name, clue.function, said)].append(who)
            self.anchors[kind, who] = f"{exercise.name}-{clue.check}"
        source = exercise.code.split("\n")
        for function, digest in exercise.unrecognised.items():
            lines = definition(exercise.code, function)[:MAX_EXAMPLE_LINES]
            code = "\n".join(source[line - 1][:200] for line in lines)
            self.groups[key := (exercise.name, function, digest)].append(who)
            self.anchors[key, who] = exercise.name
            if len(self.groups[key]) == 2:
                self.examples[key] = code

    @property
    def totals(self) -> list[float]:
        """Of those who handed in something to mark."""
        return [row.total for row in self.rows if row.standing in ("graded", "review")]

    @property
    def maximum(self) -> float:
        return sum(self.maxima.values())

    def mean_share(self, exercise: str) -> float:
        """Of its points, among those who started it."""
        earned = sum(row.scores.get(exercise, 0) for row in self.rows)
        return earned / (self.started[exercise] * self.maxima[exercise] or 1)

    def pass_rates(self, exercise: str) -> dict[str, tuple[int, int, int]]:
        """For each check: how many passed, how many are decided, and how many are in review."""
        return {
            check: (counts["passed"], counts.total() - counts["review"], counts["review"])
            for check, counts in self.passes[exercise].items()
        }

    def gradebook(self) -> str:
        table = io.StringIO()
        writer = csv.writer(table, lineterminator="\n")
        header = ["student", *self.maxima, "total", "max", "status", *self.questions]
        writer.writerow(map(plain.cell, header))
        for row in self.rows:
            marks = (*(row.scores.get(name, 0) for name in self.maxima), row.total, row.maximum)
            parts = [plain.points(row.scores.get(name, 0)) for name in self.questions]
            writer.writerow([plain.cell(row.id), *map(plain.points, marks), row.standing, *parts])
        return table.getvalue()

    def page(self, notes: Sequence[str]) -> str:
        maximum = self.maximum
        counts = Counter(min(int(BINS * total / (maximum or 1)), BINS - 1) for total in self.totals)
        histogram = Figure(
            "Marks",
            (Series("bars", "Students", tuple((counts[index], 0) for index in range(BINS))),),
            x_label="Per cent of the maximum, from",
            y_label="Students",
            categories=tuple(str(100 * index // BINS) for index in range(BINS)),
        )
        groups = sorted(self.examples, key=lambda key: (-len(self.groups[key]), key))
        page = render(
            "class.html",
            summary=self,
            notes=notes,
            maximum=maximum,
            median=statistics.median(self.totals or [0]),
            mean=round(statistics.fmean(self.totals or [0]), 1),
            histogram=histogram,
            mistakes=sorted(self.mistakes.items(), key=lambda pair: (-len(pair[1]), pair[0])),
            clues=sorted(self.clues.items(), key=lambda pair: (-len(pair[1]), pair[0])),
            groups=groups[:MAX_GROUPS],
            more_groups=len(groups[MAX_GROUPS:]),
        )
        return plain.printable(page)


def reasons_for_review(exercise: ExerciseResult) -> dict[str, list[str]]:
    """One for each cause, with the checks that it touches. A wait for a marker is none."""
    reasons: dict[str, list[str]] = {exercise.review: []} if exercise.review else {}
    by_cause: dict[str, list[str]] = defaultdict(list)
    for check in (one for one in exercise.checks if one.is_open and not one.exhibit):
        if seen := check.secret or check.evidence:
            by_cause[check.cause or seen.message].append(check.name)
        elif exercise.notes:
            reasons.setdefault(exercise.notes[0].text, []).append(check.name)
    for cause, names in by_cause.items():
        about = names[0] if len(names) == 1 else counted(len(names), "check")
        reasons[f"{about}. {cause}"] = names
    return reasons
