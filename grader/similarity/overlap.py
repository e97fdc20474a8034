"""How much two answers have in common, weighed by how rare that is in their class."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from grader.similarity.traits import Passage

# A trait weighs log2((class + OUTSIDERS) / (COMMON * its holders)) for each word or sign. So
# nothing counts that a quarter of a large class has, and little is rare in a class of five.
OUTSIDERS, COMMON = 20, 4
SHORTEST = 20  # words and signs of a student's own, below which a passage is never evidence
BY_CHANCE = 25  # the weight that any passage may share before it counts
ENOUGH = 30  # the weight at which a pair is worth a look
# Each answer is compared with the few that share most of its rarest traits, and not with all.
MAX_HOLDERS, RAREST, NEAREST = 40, 40, 8

Answer = Sequence[Passage]


class Shared(NamedTuple):
    """What one answer of a pair has of the other."""

    weight: float
    passages: list[tuple[Passage, float]]  # each with the share of it that the other has
    lines: set[int]


class Overlaps:
    def __init__(self, answers: Sequence[Answer], course: Collection[int]) -> None:
        """`course` has the traits of the course's own code and text, which count for nothing."""
        self._traits = [{key for one in answer for key in one.traits} for answer in answers]
        self._holders: dict[int, list[int]] = defaultdict(list)
        for index, traits in enumerate(self._traits):
            for key in traits.difference(course):
                self._holders[key].append(index)
        size = len(answers) + OUTSIDERS
        self._rarity = {
            key: max(0, math.log2(size / (COMMON * max(2, len(holders)))))
            for key, holders in self._holders.items()
        }
        self._weighed = [list(self._weigh(answer)) for answer in answers]

    def _weigh(self, answer: Answer) -> Iterator[tuple[Passage, dict[int, float], float]]:
        for passage in answer:
            own = {key: one.amount for key, one in passage.traits.items() if key in self._rarity}
            weights = {key: amount * self._rarity[key] for key, amount in own.items()}
            if sum(own.values()) >= SHORTEST and (whole := sum(weights.values())) > BY_CHANCE:
                yield passage, weights, whole

    def candidates(self) -> set[tuple[int, int]]:
        pairs = set()
        for index, weighed in enumerate(self._weighed):
            near: Counter[int] = Counter()
            for _, weights, _ in weighed:
                shared = [key for key in weights if 1 < len(self._holders[key]) <= MAX_HOLDERS]
                for key in sorted(shared, key=weights.__getitem__)[-RAREST:]:
                    for other in self._holders[key]:
                        near[other] += weights[key]  # type: ignore[assignment]
            del near[index]
            likely = (
                other for other, weight in near.most_common(NEAREST) if weight > BY_CHANCE / 2
            )
            pairs |= {(min(index, other), max(index, other)) for other in likely}
        return pairs

    def weight(self, first: int, second: int) -> float:
        return min(self.shared(first, second).weight, self.shared(second, first).weight)

    def shared(self, own: int, other: int) -> Shared:
        """A passage counts for much less if only a part of it is shared."""
        total, passages, lines = 0.0, [], set()
        for passage, weights, whole in self._weighed[own]:
            keys = weights.keys() & self._traits[other]
            common = sum(weights[key] for key in keys)
            share = common / whole
            counted = common * (math.sqrt(share) if passage.is_prose else share**2) - BY_CHANCE
            if counted > 0:
                total += counted
                passages.append((passage, share))
                lines |= {n for key in keys if weights[key] for n in passage.traits[key].lines}
        return Shared(total, passages, lines)
