"""Derivations: any valid route passes, and the first wrong line is named."""

import random
import re

import pytest
import sympy
from sympy import Eq, Ne, Rational, Sum, exp, log, sqrt

from grader import assert_derivation
from grader.compare.failure import Failure, Undecided
from grader.reports import report

E = sympy.Function("E")
x, y, a, b, m, v, X, Y = sympy.symbols("x y a b m v X Y", real=True)
p, q = sympy.symbols("p q", positive=True)
i, j, n = sympy.symbols("i j n", integer=True, positive=True)
L, w = sympy.IndexedBase("L"), sympy.IndexedBase("w")
ANY_FORM = {"form": ("anything", lambda line: True), "steps": 0, "random": [X, Y, L]}
SEEDS = range(5)


def total(term, index=i):
    return Sum(term, (index, 1, n))


def failure_of(working, start, **options):
    with pytest.raises(Failure) as caught:
        assert_derivation(working, start, **options)
    return caught.value


def nonzero(chance):
    return chance.choice([-7, -3, -2, 2, 3, 5])


def expression_chain(chance):
    """A start and four true rewrites of it."""
    line = (x + nonzero(chance)) * (nonzero(chance) * x + p) / (p + 1)
    rewrites = [sympy.expand, sympy.factor, sympy.together, lambda one: sympy.apart(one, p)]
    return [line, *(rewrite(line) for rewrite in chance.sample(rewrites, 4))]


def relation_chain(chance, kinds):
    line = chance.choice(kinds)(nonzero(chance) * x + nonzero(chance), x + nonzero(chance))
    chain = [line]
    for _ in range(4):
        left, right = line.args
        term, factor = nonzero(chance) * x ** chance.randrange(3), abs(nonzero(chance))
        line = chance.choice(
            [
                line.func(left + term, right + term),
                line.func(left * (x**2 + factor), right * (x**2 + factor)),
                line.func(left / (x**2 + factor), right / (x**2 + factor)),
                line.func(-factor * right, -factor * left),
                line.func(sympy.expand(left - right), 0),
                line.reversed,
            ]
        )
        chain.append(line)
    return chain


CHAINS = {
    "expressions": expression_chain,
    "equations": lambda chance: relation_chain(chance, [Eq]),
    "inequalities": lambda chance: relation_chain(chance, [sympy.Lt, sympy.Le, sympy.Gt]),
}


def perturbed(line, chance):
    """Each relation has one root, and anything added to one side moves it."""
    slip = chance.choice([1, -2, Rational(1, 1000)])
    return line.func(line.lhs + slip, line.rhs) if line.is_Relational else line + slip


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", CHAINS)
def test_true_rewrites_pass_and_a_perturbed_line_is_named(kind, seed):
    chance = random.Random(seed)
    start, *lines = CHAINS[kind](chance)
    assert_derivation(lines, start, **ANY_FORM)
    fault = chance.randrange(len(lines))
    lines[fault] = perturbed(lines[fault], chance)
    failure = failure_of(lines, start, **ANY_FORM)
    assert failure.working == (tuple(lines), fault)
    assert failure.message.startswith(f"Line {fault + 1} does not follow")


# Each is a line, the next line, and any facts.
SOUND = [
    (total(w[i]), Sum(w[i], (i, 1, n - 1)) + w[n], Eq(total(w[i]), 1)),
    (p * x < 1, x < 1 / p),
    (-p * x < 1, x > -1 / p),
    (a * x < 1, x > 1 / a, a < 0),
    (a * x < a, ((a > 0) & (x < 1)) | ((a < 0) & (x > 1))),
    (Eq(a * x, a), Eq(x, 1), Ne(a, 0)),
    (Eq(a * x, a), Eq(x, 1) | Eq(a, 0)),
    (Eq(x**2, 4), Eq(x, 2) | Eq(x, -2)),
    (Eq(p, 2), Eq(p**2, 4)),
    (x**2 < 4, (x > -2) & (x < 2)),
    (Eq(x, 4), Eq(sqrt(x), 2)),
    (Eq(x, 2), Eq(log(x), log(2))),
    (sqrt(x) < 2, (x >= 0) & (x < 4)),
    (Eq(x + y, 101) & Eq(x - y, 13), Eq(x, 57) & Eq(y, 44)),
    (E(a * X + b * Y + 1), a * E(X) + b * E(Y) + 1),
    (E(X * E(Y)), E(X) * E(Y)),
    (E(X / (X + 1)), 1 - E(1 / (X + 1))),
    (E(X**2), E(X**2.0)),
    (abs(E(X**2)), E(X**2)),
    (E(total(a * L[i])), a * total(E(L[j]), j)),
    (Sum(E(X**i), (i, 1, 2)), E(X) + E(X**2)),
    (total(w[i] + a), total(w[j], j) + n * a),
    (a + b, 3, Eq(a, 1) & Eq(b, 2)),
    (x**2, 4, Eq(x**2, 4)),
    (x * (1 - q) < 1 - q, x < 1, Eq(p + q, 1)),
    (E(Y**2), v + m**2, Eq(E((Y - m) ** 2), v), Eq(E(Y), m)),
    (a * E(X) + b, m, Eq(E(Y), m), Eq(Y, a * X + b)),
    (total(E(L[j]), j), n * m, Eq(m, E(L[i]))),
    (total(a * w[j], j), a, Eq(total(w[i]), 1)),
    (total(w[i] - m), 0, Eq(total(w[i]), n * m)),
    (abs(w[1]), w[1], w[i] > 0),
    (x * E(X) < E(X), x < 1, E(X) > 0),
]
UNSOUND = [
    (a * x < 1, x < 1 / a),
    (-p * x < 1, x < -1 / p),
    (a * x < 1, x < 1 / a, a < 0),
    (a * x < 1, ((a > 0) & (x < 1 / a)) | ((a < 0) & (x > 1 / a))),
    (x < 1, x <= 1),
    (Eq(a * x, a), Eq(x, 1)),
    (Eq(x * (x - 7), 0), Eq((x - 7) / x, 0)),
    (Eq((a - 17) * x, b), Eq(x, b / (a - 17))),
    (Eq((x**2 - 4) / (x - 2), 0), Eq(x**2, 4)),
    (Eq(x, 2), Eq(x**2, 4)),
    (Eq(sqrt(x), 2 - x), Eq(x, (2 - x) ** 2)),
    (sqrt(x) < 2, x < 4),
    (Eq(x, (1 + y / a) ** a), Eq(x ** (1 / a), 1 + y / a)),
    (Eq(log(x) + log(x - 3), log(4)), Eq(x * (x - 3), 4)),
    (Eq(x**2, 4), Eq(x, 2) & Eq(x, -2)),
    (Eq(3 * x + 7 * y, 101) & Eq(x - y, 13), Eq(x, 19) & Eq(y, 6)),
    (E(X * Y), E(X) * E(Y)),
    (E(X**2), E(X) ** 2),
    (E(1 / X), 1 / E(X)),
    (E(exp(X)), exp(E(X))),
    (E(X), X),
    (total(E(L[i])), n * E(L[1])),
    (total(E(X**i)), n * E(X**i)),
    (sympy.Derivative(E(exp(a * X)), a), 0),
    (total(w[i] ** 2), total(w[i]) ** 2),
    (E(L[i] ** 2), m**2, Eq(E(L[i]), m)),
    (a, 0, Eq(a * x, 0)),
    (E(X / (X + 1)), 1 - E(1 / (X + 1)) + E(X) ** 2 - E(X**2), Eq(E(X), m)),
    (x, x + 1, x > 1000),
]
UNDECIDED = [
    (x, x + 1, x > 1, x < 0),  # facts that never hold confirm nothing
    (x, sympy.Pow(9, sympy.Pow(9, 5, evaluate=False), evaluate=False)),
    (x, sympy.Limit(x + y, y, 0)),
]


@pytest.mark.parametrize("case", SOUND, ids=lambda value: re.sub(" at 0x\\w+", "", str(value)))
def test_a_sound_step_passes(case):
    start, line, *facts = case
    assert_derivation([line], start, facts=facts, **ANY_FORM)


@pytest.mark.parametrize("case", UNSOUND, ids=lambda value: re.sub(" at 0x\\w+", "", str(value)))
def test_an_unsound_step_is_named(case):
    start, line, *facts = case
    assert failure_of([start, line], start, facts=facts, **ANY_FORM).working.fault == 1


@pytest.mark.parametrize("case", UNDECIDED, ids=lambda value: re.sub(" at 0x\\w+", "", str(value)))
def test_what_cannot_be_decided_goes_to_staff(case):
    start, line, *facts = case
    with pytest.raises(Undecided, match="line 2"):
        assert_derivation([start, line], start, facts=facts, **ANY_FORM)


def test_a_line_that_has_no_value_on_a_region_cannot_hide_a_change_there():
    z = sympy.Symbol("z")
    assert failure_of([exp(log(z), evaluate=False), abs(z)], z, **ANY_FORM).working.fault == 1


def test_the_domain_gives_a_sign_and_symbols_go_by_name():
    domain = {"a": sympy.Interval.open(0, 1)}
    assert_derivation([sympy.Symbol("x") < 1], (1 - a) * x < 1 - a, domain=domain, **ANY_FORM)


def test_the_message_has_a_counterexample():
    assert failure_of([x < 1], -p * x < -p, **ANY_FORM).message == (
        "Line 1 does not follow from the start. With x = 4, p = 2, line 1 is false, and the start is "
        "true. If you multiplied or divided, was it by something that is surely positive?"
    )


@pytest.mark.parametrize(
    ("line", "goal", "lack"),
    [
        (Eq(x, 2), {"solved_for": x}, ""),
        (x > 2, {"solved_for": "x"}, ""),
        (Eq(a, x), {"solved_for": x, "in_terms_of": [a]}, ""),
        (Eq(x, 1) | Eq(a, 0), {"solved_for": x}, ""),
        (2 * w[i], {"in_terms_of": [w[i]]}, ""),
        ((x + 1) ** 2, {"form": ("a square", lambda line: line.exp == 2)}, ""),
        (x + 1, {"form": ("a square", lambda line: line.exp == 2)}, "be a square"),
        (Eq(2 * x, 4), {"solved_for": x}, "have `x` alone"),
        (Eq(x, 4 - x), {"solved_for": x}, "have `x` alone"),
        (Eq(x, 1) | Eq(2 * x, 4), {"solved_for": x}, "have `x` alone"),
        (Eq(x, b), {"solved_for": x, "in_terms_of": [a]}, "be written out in terms of a"),
        (E(a), {"in_terms_of": [a]}, "be written out in terms of a"),
    ],
    ids=lambda value: re.sub(" at 0x\\w+", "", str(value)),
)
def test_the_form_of_the_last_line(line, goal, lack):
    if lack:
        assert f"the last must {lack}" in failure_of([line], line, steps=0, **goal).message
    else:
        assert_derivation([line], line, steps=0, **goal)


START, RESULT = p * (1 - x) < x, x > p / (p + 1)
ROUTE = [p - p * x < x, p < (p + 1) * x, RESULT]


@pytest.mark.parametrize(
    "padding",
    [
        [],
        [START, START],
        [RESULT, RESULT],
        [START.reversed, RESULT.reversed],
        [p * (1 - x) - x < 0],
        [p * (1 - x) + 5 < x + 5],
        [2 * x > 2 * p / (p + 1)],
        [p * x > p**2 / (p + 1)],
        [exp(x) > exp(p / (p + 1))],
        [sympy.Add(x, 0, evaluate=False) > sympy.Mul(1, p / (p + 1), evaluate=False)],
        [START & START.reversed.func(x + 1, p * (1 - x) + 1)],
        [RESULT, ROUTE[1]],
    ],
    ids=lambda value: re.sub(" at 0x\\w+", "", str(value)),
)
def test_a_jump_or_padding_earns_nothing(padding):
    failure = failure_of([*padding, RESULT], START, solved_for=x)
    assert failure.message.startswith("The result is right, but")
    assert (failure.credit, failure.working.fault) == (0, None)


def test_gathering_like_terms_is_work():
    assert_derivation([2 * x + 2 < x + 5, 2 * x < x + 3, x < 3], 2 * (x + 1) < x + 5, solved_for=x)
    start = Eq(3 * x + 2, x + 8)
    assert_derivation([Eq(2 * x, 6), Eq(x, 3)], start, solved_for=x)
    for padding in (Eq(3 * x + 3, x + 9), Eq(5 * x, 15), start.reversed):
        assert (
            "marks are for the way" in failure_of([padding, Eq(x, 3)], start, solved_for=x).message
        )


def test_algebra_after_a_jump_over_the_expectation_is_no_working():
    options = {"facts": [Eq(E(X), m)], "random": [X], "form": ("a product", lambda one: one.is_Mul)}
    assert_derivation([a * E(X) + a, a * (m + 1)], E(a * X + a), **options)
    assert failure_of([a * m + a, a * (m + 1)], E(a * X + a), **options).working.fault is None


@pytest.mark.parametrize(
    ("working", "credit"),
    [
        ([x > p], 0),
        ([START, START.reversed, x > p], 0),
        ([ROUTE[0], x > p], 0.25),
        ([ROUTE[0], ROUTE[0], x > p], 0.25),
        ([*ROUTE[:2], x > p], 0.5),
        (ROUTE[:2], 0.5),
        ([x > p, *ROUTE], 0),
    ],
    ids=lambda value: re.sub(" at 0x\\w+", "", str(value)),
)
def test_sound_steps_before_a_slip_earn_credit(working, credit):
    assert failure_of(working, START, solved_for=x).credit == credit


@pytest.mark.parametrize(
    ("working", "start", "said"),
    [
        (None, x, "a list with one formula"),
        ([], x, "a list with one formula"),
        (x, x, "a list with one formula"),
        ([x] * 41, x, "Keep to 40"),
        ([b"x"], x, "where a sympy formula is needed"),
        ([{1}], x, "where a sympy formula is needed"),
        ([False], x < 1, "sympy.Eq(a, b)"),
        ([x], x < 1, "must be an equation or an inequality"),
        ([x < 1], x, "where this chain needs `=`"),
        ([(x < 1) | (x > 2)], x, "must be an expression"),
        ([sympy.Tuple(x, 1)], x, "must be one expression"),
        ([sympy.ImmutableMatrix([x])], x, "must be one expression"),
        ([sympy.Lambda(x, x)], x, "must be one expression"),
        ([E(X > 1)], x, "must be one expression"),
        ([sympy.nan], x, "does not follow"),
    ],
)
def test_malformed_working_is_explained(working, start, said):
    assert said in failure_of(working, start, **ANY_FORM).message


def test_a_check_must_state_a_goal():
    with pytest.raises(TypeError, match="needs solved_for"):
        assert_derivation([x], x)


@pytest.mark.slow
def test_a_slip_earns_a_part_of_the_marks_and_is_typeset(graded):
    checks = """
        @pytest.mark.points(4)
        @pytest.mark.practice
        def test_working(student):
            x, p = sympy.symbols("x p", positive=True)
            assert_derivation(student.f((x, p)), p * (1 - x) < x, solved_for=x)
    """
    source = "def f(x):\n    x, p = x\n    return [p < (p + 1) * x, x {} p / (p + 1)]\n"
    right, slip = graded(checks, source.format(">"), source.format(">"), source.format("<"))
    assert (right.score, slip.score) == (4, 1)
    lines = slip.exercises[0].checks[0].evidence.working
    assert [line.is_at_fault for line in lines] == [False, True]
    assert lines[1].latex == r"x < \frac{p}{p + 1}"
    page = report.html(slip)
    assert "Line 2 does not follow from line 1." in page
    assert page.count("<math") == 2
    assert "<mfrac>" in page


def test_lines_that_dress_up_the_start_or_the_result_are_no_steps():
    g, Y, m, v = sympy.symbols("g Y m v", real=True)
    mean, result = sympy.Function("E"), (g - m) ** 2 + v
    start = mean((g - Y) ** 2)

    def credit(middle):
        facts = [sympy.Eq(mean(Y), m), sympy.Eq(mean(Y**2), m**2 + v)]
        form = ("two terms", lambda line: len(line.args) == 2)
        with pytest.raises(Failure, match="the way there") as caught:
            assert_derivation(
                [middle, result], start, facts=facts, random=[Y], in_terms_of=[g, m, v], form=form
            )
        return caught.value.credit

    padded = [mean((Y - g) ** 2), mean(result), result + mean(Y) - m, start + g * mean(Y - m)]
    assert list(map(credit, padded)) == [0, 0, 0, 0]
    assert credit(sympy.expand(result)) == 0.5
    split = (g - m) ** 2 + v + mean((Y - m) ** 2 - v + 2 * (g - m) * (m - Y))
    lines = [split, result + 2 * (g - m) * (m - mean(Y)), result]
    facts = [sympy.Eq(mean(Y), m), sympy.Eq(mean(Y**2), m**2 + v)]
    assert_derivation(lines, start, facts=facts, random=[Y], in_terms_of=[g, m, v])


def test_a_fact_may_be_recalled_as_a_line_of_its_own():
    w, u, p = sympy.symbols("w u p", positive=True)
    fact, start = sympy.Eq(u, 2 * p), sympy.Eq(w * p + u, 3 * p**2 + 2 * p)
    lines = [fact, sympy.Eq(w * p + 2 * p, p * (3 * p + 2)), sympy.Eq(w, 3 * p)]
    assert_derivation(lines, start, facts=[fact], solved_for=w)
    with pytest.raises(Failure, match="the last must"):
        assert_derivation([fact], start, facts=[fact], solved_for=u)
