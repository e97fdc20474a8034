"""The names that a question has, and the ways in which each may be written."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from grader.compare.formula.names import nodes
from grader.compare.typed.tokens import GREEK
from grader.compare.worlds import forms

_ACCENTS = ("hat", "bar", "tilde")
ALIASES = {"lam": "lambda", "lamda": "lambda", "lambd": "lambda", "eps": "epsilon"}


class Spelling(NamedTuple):
    """The same for `beta_hat_1`, `betahat1` and `\\hat\\beta_1`."""

    stem: str
    accents: frozenset[str] = frozenset()
    subscript: str = ""

    @property
    def latex(self) -> str:
        stem = f"\\{self.stem}" if self.stem in GREEK else _upright(self.stem)
        for accent in sorted(self.accents):
            stem = f"\\{accent}{{{stem}}}"
        below = f"\\{self.subscript}" if self.subscript in GREEK else _upright(self.subscript)
        return f"{{{stem}}}_{{{below}}}" if self.subscript else stem

    def __str__(self) -> str:
        return "_".join(filter(None, [self.stem, *sorted(self.accents), self.subscript]))


def _upright(word: str) -> str:
    return f"\\mathrm{{{word}}}" if len(word) > 1 and not word.isdigit() else word


@lru_cache(maxsize=1024)
def spelling_of(name: str) -> Spelling:
    # `t_{n+1}` is not `t_{n-1}`, nor `z_{(1-a)/2}` the same as `z_{1-a/2}`.
    first, *parts = re.findall(r"[A-Za-z]+|[0-9]+|(?<=.)\+|\)(?=_?/)", name) or [name]
    for accent in (accent for accent in _ACCENTS if first.endswith(accent) and first != accent):
        if len(stem := first.removesuffix(accent)) == 1 or ALIASES.get(stem, stem) in GREEK:
            first, parts = stem, [accent, *parts]
    subscript = "".join(part for part in parts if part not in _ACCENTS)
    return Spelling(ALIASES.get(first, first), frozenset(parts) & {*_ACCENTS}, subscript)


class Vocabulary:
    def __init__(self, given: Any, more: Mapping[str, Any], *, has_chance: bool) -> None:
        """`given` holds all that the question has said. `more` has names with their values."""
        every = sympy.Tuple(given, *(one for one in more.values() if isinstance(one, sympy.Basic)))
        self.shapes = forms.shapes_in(every)
        self.has_matrices = forms.has_matrices(every)
        named = [
            *nodes(every, (sympy.Symbol, sympy.MatrixSymbol)),
            *nodes(every, sympy.IndexedBase),
        ]
        found = {one.name: one for one in named if not isinstance(one, sympy.Wild)}
        found |= {
            one.name: one.func
            for one in nodes(every, AppliedUndef)
            if not (has_chance and forms.is_moment(one))
        }
        found = {name: self._plain(value) for name, value in (found | dict(more)).items()}
        self.values = {spelling_of(name): value for name, value in found.items()}
        self.by_name = found  # two may have one spelling, as `x1` and `x_1` do
        self.stems = {spelling.stem for spelling in self.values}
        self.has_chance = has_chance
        ranges = {
            tuple(limit) for one in nodes(given, (sympy.Sum, sympy.Product)) for limit in one.limits
        }
        self.usual_range = next(iter(ranges)) if len({one[1:] for one in ranges}) == 1 else None

    def _plain(self, value: Any) -> Any:
        is_formula = isinstance(value, sympy.Basic) and not isinstance(value, sympy.IndexedBase)
        return forms.plain_form(value, self.shapes) if is_formula else value

    def is_clear(self, spelling: Spelling) -> bool:
        alike = {
            str(value) for name, value in self.by_name.items() if spelling_of(name) == spelling
        }
        return len(alike) < 2

    @property
    def listed(self) -> str:
        return ", ".join(sorted(map(str, self.values)))


def splits(word: str, known: frozenset[str]) -> Iterator[list[str]]:
    """The ways to cut a run of letters, such as `nsigma`, into words that are known."""

    @cache
    def rest(start: int) -> tuple[tuple[str, ...], ...]:
        if start == len(word):
            return ((),)
        firsts = (one for one in known if one and word.startswith(one, start))
        return tuple((one, *tail) for one in sorted(firsts) for tail in rest(start + len(one)))[:3]

    return map(list, rest(0))
