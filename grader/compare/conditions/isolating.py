"""A quick proof that two relations say the same: each is solved for the unknown, by safe moves.

A move is safe where the sign that it needs is plain from the facts. If one is not, this gives up,
and the two are tried at many points instead.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from grader.compare.conditions.algebra import expanded
from grader.compare.formula.ball import GaveUp

MAX_SIZE = 120
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Signs(NamedTuple):
    positives: tuple[Any, ...]  # by the facts and the domain

    def of(self, part: Any) -> int:
        """1 if it is always positive, -1 if always negative, and else 0."""
        if part.is_positive or part.is_negative:
            return 1 if part.is_positive else -1
        if part.is_Mul:
            return int(sympy.prod(map(self.of, part.args)))
        if part.is_Pow:
            base = self.of(part.base)
            return 1 if base == 1 else base**part.exp.p if base and part.exp.is_Integer else 0
        if isinstance(part, sympy.log):
            return self.of(sympy.factor(part.args[0] - 1))
        if part.is_Add and len(signs := set(map(self.of, part.args))) == 1 and 0 not in signs:
            return signs.pop()
        bare = part.as_content_primitive()[1]
        rests = ((sign, sign * bare - one) for one in self.positives for sign in (1, -1))
        return next((sign for sign, rest in rests if rest.is_nonnegative), 0)

    def needed(self, part: Any) -> int:
        if sign := int(self.of(part) or self.of(sympy.factor(part))):
            return sign
        raise GaveUp

    def require_value(self, part: Any) -> None:
        """It is made of what is understood here, and has a real value everywhere."""
        is_known = part.is_Add or part.is_Mul or part.is_Pow or part.func in (sympy.exp, sympy.log)
        is_leaf = part.is_Rational or part in (sympy.pi, sympy.E) or part.is_Symbol
        if not (is_known or (is_leaf and part.is_real)):
            raise GaveUp
        for inner in part.args if is_known else ():
            self.require_value(inner)
        if part.func == sympy.log or (part.is_Pow and not part.exp.is_Integer):
            if self.needed(part.args[0].doit()) < 0:
                raise GaveUp
        elif part.is_Pow and part.exp < 0:
            self.needed(part.base.doit())


def signs_from(conditions: Any, symbols: Mapping[str, Any], domain: Mapping[str, Any]) -> Signs:
    strict = (one for one in conditions if isinstance(one, sympy.Lt | sympy.Gt))
    positives = [one.gts - one.lts for one in strict]
    for name, allowed in domain.items():
        if name in symbols and isinstance(allowed, sympy.Interval):
            positives += [symbols[name] - allowed.start] if allowed.left_open else []
            positives += [allowed.end - symbols[name]] if allowed.right_open else []
    finite = (one for one in positives if not one.has(sympy.oo, -sympy.oo))
    return Signs(tuple(one.as_content_primitive()[1] for one in finite))


def say_the_same(line: Any, before: Any, unknown: Any, signs: Signs) -> bool:
    """False if that was not shown."""
    if not (line.is_Relational and before.is_Relational):
        return False
    ours, theirs = _solved(line, unknown, signs), _solved(before, unknown, signs)
    if not (ours and theirs and ours[0] == theirs[0]):
        return False
    with suppress(GaveUp):
        gap = (ours[1] - theirs[1]).replace(sympy.log, lambda one: _split_log(one, signs))
        return bool(expanded(gap.as_numer_denom()[0]) == 0)
    return False


def _split_log(inside: Any, signs: Signs) -> Any:
    """The same for log(1/p - 1) and log(1 - p) - log(p)."""
    powers = (one.as_base_exp() for one in sympy.Mul.make_args(sympy.factor(inside)))
    logs = (power * sympy.log(sympy.expand(signs.needed(base) * base)) for base, power in powers)
    return sympy.Add(*logs)


@lru_cache(maxsize=256)
def _solved(relation: Any, unknown: Any, signs: Signs) -> tuple[str, Any] | None:
    """How the unknown stands to a value that is free of it."""
    with suppress(GaveUp):
        if sympy.count_ops(relation) <= MAX_SIZE:
            signs.require_value(relation.lhs)
            signs.require_value(relation.rhs)
            return _peeled(
                relation.lhs.doit(), relation.rel_op, relation.rhs.doit(), unknown, signs
            )
    return None


def _peeled(left: Any, sign: str, right: Any, unknown: Any, signs: Signs) -> tuple[str, Any]:
    for _ in range(8):
        if left == unknown and not right.has(unknown):
            return sign, right
        if left.func == right.func and left.func in (sympy.exp, sympy.log):
            left, right = left.args[0], right.args[0]
        elif right.has(unknown) or left.is_Add or left.is_Mul or not left.has(unknown):
            left, sign, right = _gathered(left - right, sign, unknown, signs)
        elif left.func == sympy.log:
            left, right = left.args[0], sympy.exp(right)
        elif left.func == sympy.exp and signs.needed(right) > 0:
            left, right = left.args[0], sympy.log(right)
        elif left.is_Pow and left.exp.is_Rational and left.exp > 0:
            if signs.needed(left.base) < 0 or signs.needed(right) < 0:
                raise GaveUp
            left, right = left.base, right ** (1 / left.exp)
        else:
            raise GaveUp
    raise GaveUp


def _gathered(gap: Any, sign: str, unknown: Any, signs: Signs) -> tuple[Any, str, Any]:
    """`gap` stands so to 0. With fractions cleared, it must be a·h(unknown) + b."""
    top, bottom = gap.as_numer_denom()
    sign = sign if signs.needed(bottom) > 0 else _TURNED[sign]
    held = {one: sympy.Dummy(real=True) for one in top.atoms(sympy.log)}
    back = {blank: one for one, blank in held.items()}
    by_part: dict[Any, Any] = {}
    for term in sympy.Add.make_args(expanded(top.xreplace(held))):
        factor, part = term.xreplace(back).as_independent(unknown, as_Add=False)
        by_part[part] = by_part.get(part, 0) + factor
    if len(by_part) == 2 and 1 not in by_part:  # as in a·x² + b·x, where x is positive
        low, high = sorted(by_part, key=sympy.count_ops)
        sign = sign if signs.needed(low) > 0 else _TURNED[sign]
        by_part = {sympy.S.One: by_part[low], high / low: by_part[high]}
    constant = by_part.pop(sympy.S.One, 0)
    if len(by_part) != 1:
        raise GaveUp
    [(part, factor)] = by_part.items()
    if part.is_Mul:
        raise GaveUp
    return part, sign if signs.needed(factor) > 0 else _TURNED[sign], -constant / factor
