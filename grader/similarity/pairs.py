"""The pairs and groups that are worth a look, each with its reasons in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.gradebook.database import Gradebook
from grader.similarity.answers import Answer, Reader, uses_own_values
from grader.similarity.overlap import ENOUGH, Overlaps
from grader.text import counted, listed

MAX_SOURCES = 5  # of those who have a variant, and of whom none fits better than the others
FEW, FEW_IN = 3, 50  # a wrong answer is unusual if at most so many give it, or one in so many

Key = tuple[int, int]


class Pair(NamedTuple):
    exercise: str
    answers: tuple[Answer, Answer]
    score: float  # from 0.5, where a pair is first worth a look, towards 1
    reasons: list[str]
    marked: tuple[set[int], set[int]]  # the lines that each has of the other

    @property
    def ids(self) -> tuple[str, str]:
        return self.answers[0].id, self.answers[1].id


def find_pairs(
    course: Course,
    exercises: Sequence[Exercise],
    gradebook: Gradebook,
    earlier: Sequence[Gradebook] = (),
) -> list[Pair]:
    """The most alike first."""
    pairs: list[Pair] = []
    for exercise in exercises:
        reader = Reader(exercise, course.exercises)
        answers = reader.answers(gradebook)
        answers += [one for book in earlier for one in reader.answers(book, is_earlier=True)]
        pairs += among(exercise.name, answers, reader.course)
    return sorted(pairs, key=lambda pair: (-pair.score, pair.exercise, pair.ids))


def among(exercise: str, answers: Sequence[Answer], course: Mapping[int, float]) -> Iterator[Pair]:
    overlaps = Overlaps([answer.passages for answer in answers], course)
    signs: dict[Key, list[tuple[float, str]]] = defaultdict(list)
    for key, weight, reason in (*_same_wrong_answers(answers), *_others_variants(answers)):
        signs[key].append((weight, reason))
    for first, second in overlaps.candidates() | signs.keys():
        pair = answers[first], answers[second]
        weight = overlaps.weight(first, second)
        if weight and (of_names := overlaps.weight_of_names(first, second)):
            signs[first, second].append((of_names, "They share unusual names for their variables."))
        whole = weight + sum(sign[0] for sign in signs[first, second])
        is_one_team = pair[0].team and len({(one.team, one.is_earlier) for one in pair}) == 1
        if whole < ENOUGH or is_one_team or (pair[0].is_earlier and pair[1].is_earlier):
            continue
        ours, theirs = overlaps.shared(first, second), overlaps.shared(second, first)
        reasons = [reason for _, reason in signs[first, second]]
        for is_prose, what in ((False, "code"), (True, "wording")) if weight else ():
            parts = [
                f"{one.title} ({share:.0%})"
                for one, share in ours.passages
                if (one.kind == "prose") == is_prose
            ]
            if parts:
                reasons.append(f"They share {what} that is rare in this class: {listed(parts)}.")
        if ours.lines and theirs.lines and _text(pair[0]) == _text(pair[1]):
            reasons.append("The two are the same line for line.")
        for team in (one.students for one in pair if one.students[1:]):
            reasons.append(f"{team[0].id} handed in with {listed([one.id for one in team[1:]])}.")
        score = round(whole / (whole + ENOUGH), 3)
        yield Pair(exercise, pair, score, reasons, (ours.lines, theirs.lines))


def _text(answer: Answer) -> set[str]:
    return {line.strip() for line in answer.lines}


def _same_wrong_answers(answers: Sequence[Answer]) -> Iterator[tuple[Key, float, str]]:
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, answer in enumerate(answers):
        for signature, function in answer.result.wrong_answers.items():
            holders[function, signature].append(index)
    found: dict[tuple[Key, str], int] = {}
    unusual = max(FEW, len(answers) / FEW_IN)
    wrong = Counter(name for one in answers for name in set(one.result.wrong_answers.values()))
    for (function, _), some in holders.items():
        # A common slip gives another value on each variant, and so looks rare on all of them.
        sharers = wrong[function] if answers[some[0]].result.variant else len(some)
        if sharers <= unusual:
            found |= {(key, function): len(some) for key in combinations(some, 2)}
    for (key, function), count in found.items():
        # Two people may each make a slip that is one small edit from right.
        clues = answers[key[0]].result.clues
        is_natural = any((clue.function, clue.kind) == (function, "line") for clue in clues)
        others = f"only {counted(count - 2, 'other')}" if count > 2 else "nobody else"
        reason = f"`{function}` gives the same wrong value in both, as it does for {others}."
        yield key, ENOUGH / 2 if is_natural else ENOUGH, reason


def _others_variants(answers: Sequence[Answer]) -> Iterator[tuple[Key, float, str]]:
    holders: dict[int, list[int]] = defaultdict(list)
    variants: dict[str, set[int]] = defaultdict(set)  # those for which an answer is right
    for index, answer in enumerate(answers):
        if answer.result.variant and not answer.is_earlier:
            holders[answer.result.variant.number].append(index)
            for signature in answer.result.right_answers:
                variants[signature].add(answer.result.variant.number)
    for index in (index for some in holders.values() for index in some):
        answer = answers[index]
        signs: dict[int, set[str]] = defaultdict(set)
        for signature, function in answer.result.wrong_answers.items():
            if signature not in answer.result.right_answers and len(variants[signature]) == 1:
                signs[min(variants[signature])].add(f"the right `{function}`")
        if answer.result.stated_variant:
            signs[answer.result.stated_variant].add("the numbers")
        for number, what in signs.items():
            having = holders.get(number, [])
            # In a large pool, one number among several is right for some variant by chance.
            wrong, right = answer.result.wrong_answers, answer.result.right_answers
            has_others = len(set(wrong.values())) > 1 or len(right) > len(wrong)
            is_alone = len(what) == 1 and (has_others or uses_own_values(answer))
            # So may two, as when a table is read in the wrong row, beside some of their own.
            is_alone |= len(right) > len(wrong) and uses_own_values(answer)
            if is_alone and number != answer.result.stated_variant:
                continue
            for source in _most_like(answer, having, answers):
                others = f" and of {counted(len(having) - 1, 'other')}" if having[1:] else ""
                reason = (
                    f"{answer.id} has {listed(sorted(what))} of variant {number}, which is that "
                    f"of {answers[source].id}{others}."
                )
                yield (min(index, source), max(index, source)), 2 * ENOUGH * len(what), reason


def _most_like(answer: Answer, some: list[int], answers: Sequence[Answer]) -> list[int]:
    def parts(one: Answer) -> set[object]:
        return {*_text(one), *(key for passage in one.passages for key in passage.traits)}

    own = parts(answer)
    distance = {index: len(own ^ parts(answers[index])) for index in some}
    return [index for index in some if distance[index] == min(distance.values())][:MAX_SOURCES]


def groups_of(pairs: Sequence[Pair]) -> list[list[str]]:
    """Those of three or more whom pairs join, the largest first."""
    group_of: dict[str, set[str]] = {}
    for first, second in (pair.ids for pair in pairs):
        joined = group_of.get(first, {first}) | group_of.get(second, {second})
        group_of |= dict.fromkeys(joined, joined)
    distinct = {min(group): sorted(group) for group in group_of.values() if len(group) > 2}
    return sorted(distinct.values(), key=lambda group: (-len(group), group))
