"""Working is marked by its gaps, and a proof by its moves."""

import random

import pytest
import sympy
from sympy import Derivative, Eq, Or, Sum, cos, exp, log, sin, sqrt

from grader import assert_derivation
from grader.compare.conditions import isolating
from grader.compare.failure import Failure, Undecided

E, Var, P = sympy.symbols("E Var P", cls=sympy.Function)
x, a, b, m, U, V = sympy.symbols("x a b m U V", real=True)
s, t, v, p = sympy.symbols("s t v p", positive=True)
i, j, n = sympy.symbols("i j n", integer=True, positive=True)
Z, c = sympy.symbols("Z c", cls=sympy.Wild)
L = sympy.IndexedBase("L")
FOR_X, FOR_T = {"solved_for": x}, {"solved_for": t}
START, RESULT = s * (1 - x) < x, x > s / (s + 1)
SCORE = Eq(Derivative(n * log(t) - s * t, t), 0)
MEAN = {"random": [L], "facts": [Eq(E(L[i]), m)], "in_terms_of": [m]}
SCALE = {"random": [U], "facts": [Eq(Var(U), v)], "in_terms_of": [a, v]}
TAIL = {"random": [U], "facts": [Eq(E(U), m), Eq(Var(U), v), P(c <= Z) <= E(Z) / c]}
TAIL |= {"at_most": v / t**2}
CROSS = {"random": [U, V], "facts": [Eq(E(V), m)], "independent": [[U, V]], "in_terms_of": []}
TRUE = {"form": ("a square that is at least 0", lambda line: line.lhs.is_Pow and line.rhs == 0)}


def mark(working, start, options):
    try:
        assert_derivation(working, start, **options)
    except Failure as failure:
        return failure.credit
    except Undecided:
        return "review"
    return 1


@pytest.mark.parametrize(
    ("working", "start", "options", "share"),
    [
        ([Eq(n / t, s), Eq(t, n / s)], Eq(n / t - s, 0), FOR_T, 1),
        ("s/t = n\n\\hat t = s/n", Eq(s / t - n, 0), FOR_T, 1),
        ("s - nt = 0 \\implies s = nt \\implies t = s/n", Eq(s / t - n, 0), FOR_T, 1),
        ("e^(-s) e^(-t)/e^(-s)\n= e^(-t)", exp(-s - t) / exp(-s), {"in_terms_of": [t]}, "review"),
        ("d/dt (n log t - st)\n= n/t - s = 0\nt = n/s", SCORE, FOR_T, 1),
        ("= E[(aU - a E[U])^2]\n= a^2 E[U^2]\n  + (-a^2) E[U]^2\n= a^2 v", Var(a * U), SCALE, 1),
        ("= a^2 E[U^2]\n  - a^2 E[U]^2\n= a^2 v", Var(a * U), SCALE, "review"),
        ("- a^2 Var(U)\n- a^2 v", Var(a * U), SCALE, "review"),
        ("= a^2 Var(U)  (1)\n= a^2 v  (2)", Var(a * U), SCALE, "review"),
        ("= P((U - m)^2 >= t^2) < E[(U - m)^2]/t^2 = v/t^2", P(abs(U - m) >= t), TAIL, "review"),
        ("d/dt (n log t - st) = s - n/t = 0\nn = st\nt = n/s", SCORE, FOR_T, 0),
        ("a^2 v = a^2 Var(U) = Var(aU)", Var(a * U), SCALE, "review"),
        ("E[(aU)^2] = a^2 E[U^2]\nVar(aU) = a^2 v", Var(a * U), SCALE, "review"),
        ("Var(U) = v\nVar(aU) = a^2 v", Var(a * U), SCALE, 0),
        ([Eq(x + 1, 12), Eq(x, 11)], Eq((x + 1) / 3, 4), FOR_X, 1),
        ([Eq(x + 5, 16), Eq(x, 11)], Eq((x + 1) / 3, 4), FOR_X, 0),
        ([Eq(2 * x, 22), Eq(x, 11)], Eq((x + 1) / 3, 4), FOR_X, 0),
        ("2x = 14\nx = 14/2 = 7", Eq((2 * x + 1) / 3, 5), FOR_X, 1),
        ("2x = ln s\nx = ln(s)/2", Eq(exp(2 * x), s), FOR_X, 1),
        ([2**x > 2**RESULT.rhs, RESULT], START, FOR_X, 0),
        ([Or(START, RESULT), RESULT], START, FOR_X, 0),
        ([x + v > RESULT.rhs + v, RESULT], START, FOR_X, 0),
        ("x + s - s > s/(s + 1)\nx > s/(s + 1)", START, FOR_X, 0),
        ([x * (sin(s) ** 2 + cos(s) ** 2) > RESULT.rhs, RESULT], START, FOR_X, 0),
        ([E(Sum(L[j], (j, 1, n))) / n, m], E(Sum(L[i], (i, 1, n))) / n, MEAN, 0),
        ([Sum(E(L[j]), (j, 1, n)) / n, m], E(Sum(L[i], (i, 1, n))) / n, MEAN, 1),
        ([Eq(Var(a * U + b), one) for one in (a**2 * Var(U), a**2 * v)], Var(a * U + b), SCALE, 1),
        ("Var(U) = v\nVar(aU + b) = a^2 Var(U) = a^2 v", Var(a * U + b), SCALE, 1),
        ("Var(aU + b) = a Var(U) = a v", Var(a * U + b), SCALE, 0),
        ("n/t - s = 0\nt = n/s", Eq(Derivative(n * log(t) - s * t, t), 0), FOR_T, 1),
        (
            "d/dt (n ln t - s t) = n/t - s\nt = n/s",
            Eq(Derivative(n * log(t) - s * t, t), 0),
            FOR_T,
            1,
        ),
        ("n^7 + 5 > 0\n(a - n)^2 >= 0", a**2 + n**2 >= 2 * a * n, TRUE, "review"),
        ("a^2 - 2an + n^2 >= 0\n(a - n)^2 >= 0", a**2 + n**2 >= 2 * a * n, TRUE, 1),
        (
            "a^2 - 2an >= -n^2\na^2 - 2an + n^2 >= 0\n(a - n)^2 >= 0",
            (a + n) ** 2 >= 4 * a * n,
            TRUE,
            1,
        ),
        ("<= E[(U - m)^2]/t^2\n= v/t^2", P(abs(U - m) >= t), TAIL, 1),
        ("<= v/t^2", P(abs(U - m) >= t), TAIL, 0),
        ("<= Var(U)/t^2\n= v/t^2", P(abs(U - m) >= t), TAIL, "review"),
        ("<= E[U - m]/t\n<= v/t^2", P(abs(U - m) >= t), TAIL, 0),
        ("= E[(U - m)^2]/t^2\n= v/t^2", P(abs(U - m) >= t), TAIL, 0),
        ("= 1/4 - (p - 1/2)^2\n<= 1/4", p * (1 - p), {"at_most": sympy.S(1) / 4}, 1),
        (
            "= (sqrt(s) - sqrt(t))^2 + 2 sqrt(s t)\n>= 2 sqrt(s t)",
            s + t,
            {"at_least": 2 * sqrt(s * t)},
            1,
        ),
        ("E[U] E[V - m]\n0", E(U * (V - m)), CROSS, 1),
        ("E[V] - m\n0", E(U * (V - m)), CROSS, "review"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else str(value),
)
def test_the_share_that_working_earns(working, start, options, share):
    assert mark(working, start, options) == share


def test_reciprocals_are_not_blamed_on_a_negative_factor():
    with pytest.raises(Failure, match="taking reciprocals") as caught:
        assert_derivation([1 / t < 1 / s], t < s, solved_for=t)
    assert "positive" not in caught.value.message


def elementary_chain(chance):
    """The unknown is wrapped in a few operations, which the lines undo one by one."""
    kind = chance.choice([Eq, sympy.Lt, sympy.Ge])
    moves = [
        (lambda one: one + s, lambda one: one - s),
        (lambda one: one * v, lambda one: one / v),
        (lambda one: one - b, lambda one: one + b),
        (lambda one: one / t, lambda one: one * t),
    ]
    moves = moves[chance.randrange(2) :][: chance.randrange(2, 5)]
    lefts, rights = [x], [chance.choice([a, a**2, log(p), sympy.S(7)])]
    for (do, _), (_, undo) in zip(moves, moves[::-1], strict=True):
        lefts.insert(0, do(lefts[0]))
        rights.append(undo(rights[-1]))
    return [kind(left, right) for left, right in zip(lefts, rights, strict=True)]


def padded(line, chance):
    ways = [lambda one: one + 3, lambda one: one + n, lambda one: one * n, lambda one: 5 * one, exp]
    left, right = map(chance.choice(ways), line.args)
    return chance.choice([line.func(left, right), line.func(left, right).reversed])


@pytest.mark.parametrize("seed", range(12))
def test_elementary_moves_pass_a_spoilt_line_is_named_and_padding_gains_nothing(seed):
    chance = random.Random(seed)
    start, *lines = elementary_chain(chance)
    assert mark(lines, start, FOR_X) == 1
    shares = []
    for place, line in enumerate(lines):
        spoilt = [*lines[:place], line.func(line.lhs, line.rhs + 1)]
        with pytest.raises(Failure) as caught:
            assert_derivation(spoilt, start, **FOR_X)
        assert caught.value.working.fault == place
        shares.append(caught.value.credit)
    assert shares == sorted(shares)
    padding = [padded(start, chance), padded(lines[-1], chance), padded(lines[-1], chance)]
    assert mark([*padding, lines[-1]], start, FOR_X) == 0
    assert mark([*padding, spoilt[-1]], start, FOR_X) == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_proof_never_calls_different_relations_the_same(seed):
    chance, signs, proved = random.Random(seed), isolating.Signs((1 - p,)), 0
    moves = [exp, log, sqrt, lambda u: u**2, lambda u: 1 / u, lambda u: u - s, lambda u: -u]
    moves += [lambda u: u * (1 - p), lambda u: u * a, lambda u: u * log(p), lambda u: u * (p - s)]
    for _ in range(80):
        unknown, first, second = chance.choice([x, t]), *chance.choices(moves, k=2)
        sides = first(unknown), first(chance.choice([s, a, p, 1 - p]))
        before = sympy.Lt(*sides, evaluate=False)
        line = chance.choice([sympy.Lt, sympy.Gt])(*map(second, sides), evaluate=False)
        if isolating.say_the_same(line, before, unknown, signs):
            proved += 1
            for _ in range(10):
                point = {one: chance.uniform(-3, 3) for one in (x, a)}
                point |= {s: chance.uniform(0, 3), t: chance.uniform(0, 3), p: chance.random()}
                assert line.subs(point) == before.subs(point), (before, line)
    assert proved > 5


def test_a_side_calculation_may_go_on_in_the_next_line():
    working = (
        "E[aU + b] = E[aU] + b\n= aE[U] + b\nVar(aU + b) = E[(aU - aE[U])^2]\n= a^2 Var(U)\n= a^2 v"
    )
    assert_derivation(working, Var(a * U + b), **SCALE)


def test_a_bound_that_is_proved_from_its_other_end_is_reviewed():
    with pytest.raises(Undecided, match="other way round"):
        assert_derivation(
            "E[U^2] = Var(U) + E[U]^2 >= E[U]^2", E(U) ** 2, random=[U], at_most=E(U**2)
        )


def test_a_wrong_line_does_not_give_the_result_away():
    with pytest.raises(Failure, match="does not follow") as failure:
        assert_derivation("= 0", E(2 * U + 1), random=[U], facts=[Eq(E(U), 32)], in_terms_of=[])
    assert "65" not in failure.value.message


@pytest.mark.parametrize(
    ("working", "start", "bound", "expected"),
    [
        ("= -p(p - 1)\n<= 1/4", p * (1 - p), sympy.Rational(1, 4), "review"),
        ("= 1/4 - (p - 1/2)^2\n<= 1/4", p * (1 - p), sympy.Rational(1, 4), 1),
        ("<= ((p + (1 - p))/2)^2 = 1/4", p * (1 - p), sympy.Rational(1, 4), "review"),
        ("= 2a^2 + 2b^2 - (a - b)^2\n<= 2a^2 + 2b^2", (a + b) ** 2, 2 * a**2 + 2 * b**2, 1),
    ],
)
def test_algebra_proves_a_bound_only_if_it_shows_the_sign(working, start, bound, expected):
    assert mark(working, start, {"at_most": bound}) == expected


def test_a_remark_on_events_is_not_taken_for_a_line_of_the_chain():
    working = "|U - m| >= t <=> (U - m)^2 >= t^2\n= P((U - m)^2 >= t^2) <= v/t^2"
    assert mark(working, P(abs(U - m) >= t), TAIL) == "review"


def test_a_result_from_which_the_symbols_cancel_is_not_given_away():
    with pytest.raises(Failure, match="does not follow") as failure:
        assert_derivation("t >= 1000", 2 * s / sqrt(t) <= s / 10, **FOR_T)
    assert "t =" not in failure.value.message
