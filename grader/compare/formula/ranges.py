"""Over which values each symbol and unknown function of a comparison ranges."""

from collections.abc import Mapping
from typing import Any

import sympy

from grader.compare.formula.domain import Domain, from_assumptions, from_set, whole_numbers
from grader.compare.formula.names import (
    UNKNOWN,
    coordinates,
    counters,
    is_phase,
    names,
    nodes,
    owner,
)


def domains_of(answer: Any, reference: Any, allowed: Mapping[str, Any]) -> dict[str, Domain]:
    """By coordinate. A stated set comes first, then the assumptions, and else the reals hold."""
    counting = counters(answer) | counters(reference)
    domains = {}
    for name, node in _nodes(answer, reference).items():
        if is_phase(name):
            domain = from_set(sympy.Reals)  # the phase says nothing of the function's values
        elif owner(name) in allowed:
            domain = from_set(allowed[owner(name)])
        else:
            domain = from_assumptions(_assumptions(node))
        domains[name] = whole_numbers(domain) if name in counting else domain
    return domains


def declared(answer: Any, reference: Any, allowed: Mapping[str, Any]) -> set[str]:
    """The names whose range the check has stated."""
    found = _nodes(answer, reference).items()
    return {owner(name) for name, node in found if _assumptions(node).get("complex")} | {*allowed}


def merely_real(reference: Any, domains: Mapping[str, Domain]) -> set[str]:
    """The names that range over all the reals, with no sign that negative values are meant."""
    signed = {name for node in nodes(reference, (sympy.Abs, sympy.sign)) for name in names(node)}
    bounded = {owner(name) for name, one in domains.items() if one.condition is not sympy.true}
    return set(map(owner, domains)) - bounded - signed


def _nodes(answer: Any, reference: Any) -> dict[str, Any]:
    """The reference's symbol speaks for a name. The answer's does only where it has none.

    A symbol that comes from a worker has assumptions only if it is one that the check sent.
    """
    found = dict(coordinates(reference))
    for name, node in coordinates(answer).items():
        found.setdefault(name, node)
    return found


def _assumptions(node: Any) -> Mapping[str, bool]:
    if isinstance(node, sympy.Idx):
        return {"integer": True, "real": True, "complex": True}
    if isinstance(node, sympy.Indexed):
        return dict(node.base.assumptions0)
    if isinstance(node, UNKNOWN):
        return dict(node.func.default_assumptions)
    return dict(node.assumptions0)
