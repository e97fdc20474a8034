"""The form that the last line of a working must have."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from grader.compare.conditions.algebra import SYMPY_ERRORS
from grader.compare.failure import Undecided
from grader.compare.formula.names import CALCULUS, is_a_system, is_statement, names
from grader.compare.setting import Setting
from grader.compare.worlds import forms


class Goal(NamedTuple):
    setting: Setting
    solved_for: Any
    in_terms_of: Collection[Any] | None
    form: tuple[str, Callable[[Any], object]] | None
    bound: Any

    def lack(self, line: Any) -> str:
        """What is still to be done to the line, or nothing."""
        rest = line
        if self.solved_for is not None:
            rest = _other_side(line, str(self.solved_for))
            if rest is None:
                return f"have `{self.solved_for}` alone on one side, and not on the other"
        if self.in_terms_of is not None and not self._is_written_in(rest, self.in_terms_of):
            terms = ", ".join(map(str, self.in_terms_of))
            return f"be written out in terms of {terms} alone" if terms else "be a number"
        if self.bound is not None and not self._is_the_bound(line):
            return "be the bound that is asked for"
        if self.form is None:
            return ""
        description, has_form = self.form
        # A test that was written with the result in mind may not apply to some other line.
        with suppress(*SYMPY_ERRORS):
            if has_form(line) or has_form(tidied(line)):
                return ""
        return f"be {description}"

    def is_a_number(self, start: Any) -> bool:
        """Whether the result may be one, so that the value of a sound line would give it away."""
        setting = self.setting
        if is_a_system(start) or (self.bound is not None and self.bound.is_number):
            return True
        if setting.has_figures or (self.in_terms_of is not None and not self.in_terms_of):
            return True
        unknown = str(self.solved_for).partition("**")[0]
        if any(fact.is_Equality and unknown in names(fact) for fact in setting.facts):
            return True  # the facts may leave no other symbol
        if is_statement(start) and (setting.needs_worlds(start) or start.has(sympy.Indexed)):
            return str(self.solved_for) not in setting.shapes  # the other symbols may all cancel
        return not setting.varies(start)

    def _is_the_bound(self, line: Any) -> bool:
        bound = self.setting.plain(self.bound)
        parts = [*bound.free_symbols, *bound.atoms(AppliedUndef, *CALCULUS)]
        if not self._is_written_in(line, parts):
            return False
        verdict = self.setting.compare(line, bound)
        if verdict.equal is None and not verdict.gap:
            raise Undecided("The grader could not decide whether this ends at the bound.")
        return bool(verdict.equal)

    def _is_written_in(self, formula: Any, terms: Collection[Any]) -> bool:
        """A term may be a symbol, its name, or a whole such as `Var(U)`."""
        wholes = [self.setting.plain(one) for one in terms if isinstance(one, sympy.Basic)]
        allowed = {*map(str, terms), *map(_spelt, wholes), forms.ANY_SIZE.name}

        def is_allowed(part: Any) -> bool:
            if isinstance(part, (sympy.Symbol, AppliedUndef, *CALCULUS)):
                return _spelt(part) in allowed or _mirrored(part) in allowed
            if isinstance(part, sympy.Indexed):
                own = (one.base for one in wholes if isinstance(one, sympy.Indexed))
                return str(part.base) in {*allowed, *map(str, own)}
            is_size = isinstance(part, forms.Identity | forms.OneMatrix)
            return is_size or all(map(is_allowed, part.args))

        return is_allowed(formula)


def _spelt(part: Any) -> str:
    """The same, whatever the index of a sum is called."""
    if isinstance(part, sympy.Sum | sympy.Product):
        part = forms.replaced(part, {part.args[1][0]: sympy.Symbol("_")})
    return str(tidied(part))


def _mirrored(part: Any) -> str:
    is_covariance = forms.is_moment(part) and part.name == "Cov" and part.is_commutative
    return str(part.func(*part.args[1::-1], *part.args[2:])) if is_covariance else ""


def tidied(formula: Any) -> Any:
    """As sympy would have it, had it not been typed."""
    if not formula.args or isinstance(formula, (sympy.Indexed, *CALCULUS)):
        return formula
    parts = list(map(tidied, formula.args))
    return (
        formula.func(*parts) if isinstance(formula, sympy.Expr) else forms.rebuilt(formula, parts)
    )


def _other_side(line: Any, name: str) -> Any:
    """Of `name = ...`. Where the line has cases, each must be solved, or be free of it."""

    def has_it(part: Any) -> bool:
        named = (sympy.Symbol, sympy.Indexed, AppliedUndef, *CALCULUS)
        return any(str(node) == name.partition("**")[0] for node in part.atoms(*named))

    if isinstance(line, sympy.And | sympy.Or):
        parts = [_other_side(part, name) if has_it(part) else part for part in line.args]
        return sympy.Tuple(*parts) if has_it(line) and None not in parts else None
    sides = [line.args, line.args[::-1]] if isinstance(line, sympy.Rel) else []
    return next((other for own, other in sides if str(own) == name and not has_it(other)), None)
