"""Whether two formulas are equivalent."""

from collections.abc import Mapping
from typing import Any

import msgspec
import sympy


class Verdict(msgspec.Struct, frozen=True):
    equal: bool | None
    point: tuple[tuple[str, str], ...] = ()
    got: str = ""
    expected: str = ""


def equivalent(
    answer: Any, reference: Any, domain: Mapping[str, Any] | None = None, *, ties: bool = True
) -> bool | None:
    return compare(answer, reference, domain, ties=ties).equal


def compare(
    answer: Any, reference: Any, domain: Mapping[str, Any] | None = None, *, ties: bool = True
) -> Verdict:
    sides = [sympy.sympify(side, strict=True) for side in (answer, reference)]
    symbols = {s.name: s for side in sides for s in side.free_symbols}
    pool = [sympy.Rational(v) for v in ("1", "4", "2", "1/5", "1/2", "-3", "4/5", "7", "3/7", "5")]
    agreed = 0
    for turn in range(len(pool)):
        point = {}
        for place, name in enumerate(sorted(symbols)):
            allowed = (domain or {}).get(name, sympy.Reals)
            facts = symbols[name].assumptions0.items()
            values = [v for v in pool if v in allowed]
            values = [v for v in values if all(getattr(v, f"is_{k}") == t for k, t in facts)]
            point[name] = values[(turn + place) % len(values)] if values else sympy.nan
        got, right = (s.subs({x: point[x.name] for x in s.free_symbols}).doit() for s in sides)
        if got.is_Boolean or right.is_Boolean:
            same, shown = got == right, (str(got).lower(), str(right).lower())
        elif got.is_real and right.is_real:
            same = abs(got - right).n(30) <= 1e-14 * abs(right).n()
            shown = (f"{float(got):.6g}", f"{float(right):.6g}")
        else:
            continue
        if not same:
            return Verdict(False, tuple((n, f"{float(v):g}") for n, v in point.items()), *shown)
        agreed += 1
    return Verdict(True if agreed else None)
