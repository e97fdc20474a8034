"""How much two answers have in common, weighed by how rare that is in their class."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest, nsmallest
from typing import NamedTuple

from grader.similarity.traits import Passage, Trait

# Each shared word or sign weighs log2(class / (COMMON * those who have it)), so nothing counts
# that a quarter of a large class has. A small class tells little, and is taken to be larger.
COMMON, SMALLEST_CLASS = 4, 60
SHORTEST = 14  # words and signs of a student's own, below which a passage is never evidence
SHORTEST_PROSE = 20
LEAST_NEW = 3  # of those, that none of the course's solutions has
# The weight that may be shared by chance. One function among several that differ needs the most.
BY_CHANCE = {"one function": 40, "whole": 68, "part": 110, "typing": 120, "prose": 25}
ENOUGH = 30  # the weight at which a pair is worth a look
# Rare names of variables add to like code, which must still have half of the weight.
FOR_A_NAME, FOR_ALL_NAMES = 3, ENOUGH / 2
LEAST_SHARE = 0.5  # of a passage of code
NEARLY_ALL = 0.9  # whoever has so much of what a pair shares is taken to have it too
# Each passage is compared with the few that share most of its rarest traits, and not with all.
MAX_HOLDERS, RAREST, NEAREST = 100, 16, 5


class Shared(NamedTuple):
    """What one answer of a pair has of the other."""

    weight: float
    passages: list[tuple[Passage, float]]  # each with the share of it that the other has
    lines: set[int]


class _Weighed(NamedTuple):
    passage: Passage
    kind: str  # as BY_CHANCE has them
    weights: dict[int, float]
    whole: float


class Overlaps:
    def __init__(self, answers: Sequence[Sequence[Passage]], course: Mapping[int, float]) -> None:
        """`course` has the traits of the course's own code and text, each with what it counts."""
        self._traits = [{key for one in answer for key in one.traits} for answer in answers]
        self._holders: dict[int, list[int]] = defaultdict(list)
        for index, traits in enumerate(self._traits):
            for key in traits:
                self._holders[key].append(index)
        self._course = course
        self._size = max(len(answers), SMALLEST_CLASS)
        self._rarities = {
            key: 0 if key in course else self._rarity(len(some))
            for key, some in self._holders.items()
        }
        self._names = [
            {key for one in answer if one.kind == "names" for key in one.traits}
            for answer in answers
        ]
        self._weighed = [list(self._weigh(answer)) for answer in answers]

    def _rarity(self, holders: int) -> float:
        return max(0, math.log2(self._size / (COMMON * max(2, holders))))

    def _weigh(self, answer: Sequence[Passage]) -> Iterator[_Weighed]:
        """A common trait weighs a little, since a copy has those too."""
        code = [passage for passage in answer if passage.kind == "code"]
        kinds: list[tuple[Passage, str]] = [
            (one, one.kind) for one in answer if one.kind in BY_CHANCE
        ]
        if code[1:]:
            kinds += [(_joined(code), "whole"), *((passage, "part") for passage in code)]
        else:
            kinds += [(passage, "one function") for passage in code]
        for passage, kind in kinds:
            traits = passage.traits
            new = sum(traits[key].amount for key in traits if key not in self._course)
            least = SHORTEST_PROSE if kind == "prose" else SHORTEST
            if self._own_amount(passage, traits) >= least and new >= LEAST_NEW:
                weights = {key: traits[key].amount * (1 + self._rarities[key]) for key in traits}
                yield _Weighed(passage, kind, weights, sum(weights.values()))

    def _own_amount(self, passage: Passage, keys: Iterable[int]) -> float:
        return sum(passage.traits[key].amount * self._course.get(key, 1) for key in keys)

    def candidates(self) -> set[tuple[int, int]]:
        pairs = set()
        for index, passages in enumerate(self._weighed):
            for weighed in passages:
                near: dict[int, float] = defaultdict(float)
                for holders in self._rarest(weighed.weights, RAREST):
                    for other in holders:
                        near[other] += 1 / len(holders)
                near.pop(index, None)
                nearest = nlargest(NEAREST, near, key=near.__getitem__)
                pairs |= {(min(index, other), max(index, other)) for other in nearest}
        return pairs

    def _rarest(self, keys: Collection[int], count: int) -> list[list[int]]:
        """The holders of each of the rarest, among the traits that anyone else has."""
        every = (self._holders[key] for key in keys)
        return nsmallest(count, (some for some in every if 1 < len(some) <= MAX_HOLDERS), key=len)

    def weight(self, first: int, second: int) -> float:
        ours = self.shared(first, second).weight
        return ours and min(ours, self.shared(second, first).weight)

    def weight_of_names(self, first: int, second: int) -> float:
        """One name alone is a coincidence."""
        rarities = [self._rarities[key] for key in self._names[first] & self._names[second]]
        rare = list(filter(None, rarities))
        return min(FOR_A_NAME * sum(rare), FOR_ALL_NAMES) if len(rare) > 1 else 0

    def shared(self, own: int, other: int) -> Shared:
        """Its prose, and its code in whichever view of it weighs most."""
        found: dict[str, list[Shared]] = {kind: [] for kind in BY_CHANCE}
        for passage, kind, weights, whole in self._weighed[own]:
            common = {key: weights[key] for key in weights.keys() & self._traits[other]}
            share = sum(common.values()) / whole
            if kind == "prose":  # a lifted sentence counts, whatever is written around it
                weight = sum(self._rarities[key] for key in common) * math.sqrt(share)
            elif share >= LEAST_SHARE:
                amount = self._own_amount(passage, common)
                weight = amount * share**1.5 * self._rarity(self._having(common))
            else:
                continue
            if weight > BY_CHANCE[kind]:
                traits = (passage.traits[key] for key in common if self._course.get(key, 1))
                lines = {line for trait in traits for line in trait.lines}
                found[kind].append(Shared(weight - BY_CHANCE[kind], [(passage, share)], lines))
        prose = found.pop("prose")
        parts = max(found.values(), key=lambda some: sum(one.weight for one in some)) + prose
        return Shared(
            sum(part.weight for part in parts),
            [passage for part in parts for passage in part.passages],
            {line for part in parts for line in part.lines},
        )

    def _having(self, common: dict[int, float]) -> int:
        """How many have nearly all of this. Usual parts may make a whole that few have."""
        rarest = self._rarest(common, 3)
        if not rarest:
            return self._size
        needed = NEARLY_ALL * sum(common.values())
        likely = (self._traits[index] for index in set[int]().union(*rarest))
        return sum(sum(map(common.__getitem__, common.keys() & one)) >= needed for one in likely)


def _joined(passages: Sequence[Passage]) -> Passage:
    traits: dict[int, Trait] = {}
    for key, trait in (pair for passage in passages for pair in passage.traits.items()):
        earlier = traits.get(key, Trait(0, ()))
        traits[key] = Trait(max(earlier.amount, trait.amount), earlier.lines + trait.lines)
    return Passage("the whole answer", traits)
