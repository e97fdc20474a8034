"""Typed maths has one reading or none, and nothing in it is run."""

import contextlib
import random

import nbformat
import pytest
import sympy
from masters import code, prose, tagged
from support import grader, write
from sympy import Rational, Sum, exp, log, sqrt

from grader import assert_equivalent, equivalent
from grader.compare import typed
from grader.compare.failure import Failure, Undecided
from grader.compare.typed.tokens import MAX_LENGTH
from grader.reports import report
from grader.reports.maths import mathml

x, y, theta, x_bar, beta_1 = SYMBOLS = sympy.symbols("x y theta x_bar beta_1", positive=True)
i, n = sympy.symbols("i n", integer=True, positive=True)
L = sympy.IndexedBase("L")
A, B = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("B", n, n)
E = sympy.Function("E")
NAMES = {"names": [*SYMBOLS, i, n, L]}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"\frac12\theta", theta / 2),
        ("2x y^2/theta", 2 * x * y**2 / theta),
        ("(x̄ − β₁)²/√n", (x_bar - beta_1) ** 2 / sqrt(n)),
        (r"$$\hat\theta = \overline{x}\,e^{-\beta_{1}}$$", x_bar * exp(-beta_1)),
        (r"x\ln y + \log_2(x)", x * log(y) + log(x) / log(2)),
        (r"\frac{1}{n}\sum_{i=1}^{n}\left(L_i-x\right)^2", Sum((L[i] - x) ** 2, (i, 1, n)) / n),
        (r"\frac{d}{dx}(x^2 y)", 2 * x * y),
        (r"\int_0^1 x t\,dt", x / 2),
        ("0.25x + 1e-2", x / 4 + Rational(1, 100)),
        (r"\operatorname{\mathrm{exp}}\left\lbrack x\right\rbrack", exp(x)),
        ("0 < x <= theta", x <= theta),
        (r"\frac{\partial \ell}{\partial x} = \boxed{2y} \tag{3}", 2 * y),
        (r"\hat\sigma^2_{ML}(x) = x(1 - y) = x - xy", x - x * y),
        ("dL/dx = x +\n y\n + theta", x + y + theta),
        ("log(1 + x)**2", log(1 + x) ** 2),
    ],
)
def test_what_text_means(text, meant):
    assert equivalent(text, meant, **NAMES) is True


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1/2x", "two ways"),
        ("0,5x", "no comma"),
        ("x^y^2", "two ways"),
        ("e^-x^2", "two ways"),
        ("log x y", "two ways"),
        (r"2\frac{1}{2}", "two ways"),
        ("$x^10$", "two ways"),
        ("log(1 + x)^y", "two ways"),
        (r"\prod_{i=1}^n L_i \cdot x", "where the product ends"),
        (r"\sum_{i=1}^n x L_i - L_i^2", "where the sum ends"),
        (r"x \qquad (2)", "the line's number"),
        ("(2) x", "the line's number"),
        ("x\nx", "another begins"),
        ("v = y = x", "not seen to be equal"),
        ("1 - y = x", "not seen to be equal"),
        ("v = y^2 where y = x", "has no `where`"),
        ("b = x, a = y", "without names"),
        (r"x \pm y", "one exact value"),
        ("(x + y", "`)` is missing"),
        ("x + z", "has no `z`.*`x \\+ ▸z`"),
        ("__import__('os').getpid()", "is missing"),
        ("9^(9^(9^9))", "too large"),
        ("(10^30)!", "too large"),
        ("1" * 31, "30 digits"),
        ("(" * 99 + "x" + ")" * 99, "nested"),
        ("x+" * MAX_LENGTH + "x", "characters at most"),
    ],
    ids=lambda value: value[:20],
)
def test_what_has_no_one_reading_is_refused_at_its_place(text, said):
    with pytest.raises(ValueError, match=said.replace("`)`", r"`\)`")):
        equivalent(text, x, **NAMES)


@pytest.mark.parametrize(
    ("text", "reference", "said"),
    [
        ("d/dx (x^2)", 2 * x, "holds a derivative"),
        (r"\int_0^1 x t\,dt", x / 2, "holds an integral"),
        ("E[2x + 1] + 0", 2 * E(x) + 1, "the question again"),
        ("E(x - 1)^2", E((x - 1) ** 2), "two ways"),
    ],
)
def test_what_may_be_no_answer_gets_no_mark_by_itself(text, reference, said):
    with pytest.raises(Undecided, match=said):
        assert_equivalent(text, reference, random=[x])


def test_a_constant_of_integration_may_be_typed():
    assert_equivalent(r"\boxed{F(x) = x^2 + C}", x**2, up_to_constant=x)
    with pytest.raises(Failure):
        assert_equivalent("x^2 + Cx", x**2, up_to_constant=x)


def random_formula(chance, depth=3):
    if depth == 0:
        return chance.choice([*SYMBOLS, Rational(chance.randrange(1, 13), chance.randrange(1, 4))])
    a, b = (random_formula(chance, chance.randrange(depth)) for _ in range(2))
    ways = [a + b, a - b, a * b, a / (b**2 + 1), a**2, exp(-a), sqrt(a**2 + 1), log(b**2 + 2)]
    return chance.choice([*ways, abs(a - b), (a**2 + 1) ** Rational(-1, 3)])


def random_matrix(chance, depth=3):
    if depth == 0:
        return chance.choice([A, B])
    a, b = (random_matrix(chance, chance.randrange(depth)) for _ in range(2))
    return chance.choice([a + x * b, a * b, a.T, (a + A).inv(), a - 2 * b.T, sympy.Trace(a) * b])


@pytest.mark.parametrize("seed", range(60))
def test_a_printed_formula_reads_back_equal(seed):
    chance = random.Random(seed)
    formula = (random_matrix if seed % 4 == 0 else random_formula)(chance)
    typed.READ.clear()
    for text in (sympy.latex(formula), str(formula)):
        assert equivalent(text, formula) is True, text
    assert equivalent(typed.READ[0].latex, formula) is True  # and so does the reading that is shown


PIECES = r"""x y theta A B L_i L n i e 2 10 0.5 + - * / ^ _ ( ) [ ] { } | || ' ! , . = <= and $ \\
    \frac \sqrt \sum \prod \int dx d/dx \hat \left \right \top E Var P log sum( max( \binom √ ²
    ₁ \mid \nabla_ I tr det \text{a} \begin{align} oo 0 T inv( diff(""".split()  # noqa: SIM905


@pytest.mark.parametrize("seed", range(4))
def test_any_text_is_read_or_refused(seed):
    chance, given = random.Random(seed), sympy.Tuple(E(x * Sum(L[i], (i, 1, n))), y, theta, A, B)
    vocabulary, read = typed.Vocabulary(given, {}, has_chance=True), 0
    for _ in range(3000):
        text = chance.choice(["", " "]).join(chance.choices(PIECES, k=chance.randrange(1, 8)))
        typed.READ.clear()
        with contextlib.suppress(Undecided):
            typed.formula(text, vocabulary, is_statement=False)
            assert mathml(typed.READ[0].latex).startswith("<math"), text
            equivalent(text, given[0], random=[x, L], names=given[1:])
            read += 1
    assert read > 100


@pytest.mark.slow
def test_text_uses_the_parameters_names_and_its_reading_is_shown(graded):
    checks = """
        @pytest.mark.practice
        def test_half(student):
            t = sympy.Symbol("t", positive=True)
            assert_equivalent(student.f(t), 1 / (2 * t))
    """
    sources = [f"def f(x):\n    return r'{text}'\n" for text in (r"\frac{1}{2x}", "x/2", "1/2x")]
    results = graded(checks, sources[0], *sources)
    right, wrong, unclear = (result.exercises[0].checks[0] for result in results)
    assert (right.status, wrong.status, unclear.status) == ("passed", "failed", "review")
    assert right.secret.working[0].latex == r"\frac{1}{2 \, x}"
    assert wrong.evidence.working[0].latex == r"\frac{x}{2}" and "<mfrac>" in report.html(
        results[1]
    )
    assert "two ways" in unclear.secret.message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "said"),
    [
        (
            "Since $x$ is on both sides,\n\n$$2x = 6$$\n\n$x = 3$.",
            "1 / 1 1. $$2x = 6$$ read as 2 x = 6",
        ),
        ("$$\\begin{aligned} 2x &= 6 \\\\ x &= 3 \\end{aligned}$$", "1 / 1"),
        ("2x = 6\n\nx = 4", "Line 2 does not follow"),
        ("It is $x^2$ divided by $x$.", "maths in a sentence"),
        ("First $2x = 6$, so $x = 3$.", "maths in a sentence"),
        ("$$2x = 6$$\n$$x = 3$$\nNo, I mean $x = 4$.", "maths in a sentence"),
        ("$2x = 6$\n\n$x = 3$ + 1", "maths in a sentence"),
        ("- $2x = 6$\n- **$x = 3$**", "1 / 1"),
        ("2x = 6\n$$x = 3$$", "maths in a sentence"),
        ("$$2x = 6$$\n$$x = 3$$\n<!-- $$x = 4$$ -->", "1 / 1"),
        ("The answer is 4, since $2x = 6$.", "may be the answer too"),
        ("$$2x = 6$$\n$$x = 3$$\nso the answer is 4.", "may be the answer too"),
        ("We have $2x = 6$.\nAnswer: 3", "may be the answer too"),
        ("The factor is 2, so\n$$2x = 6$$\n$$x = 3$$", "1 / 1"),
        ("- x = 3", "may be a bullet"),
        ("Your working.", "not started"),
    ],
)
def test_working_in_a_markdown_cell(tmp_path, monkeypatch, cell, said):
    def notebook(text):
        cells = [prose("# Solve"), code("import math"), tagged(prose(text), "question:way")]
        cells = [{**one, "id": f"c{number}"} for number, one in enumerate(cells)]
        return nbformat.writes(nbformat.v4.new_notebook(cells=nbformat.from_dict(cells)))

    checks = """
import sympy
from grader import assert_derivation

def test_way(student):
    x = sympy.Symbol("x", real=True)
    assert_derivation(student.way, sympy.Eq(3 * x + 2, x + 8), solved_for=x)
"""
    files = {
        "exercises/course.toml": '[exercises.solve]\ntyped = ["way"]',
        "exercises/one/solve.ipynb": notebook("Your working."),
        "exercises/one/checks/test_solve.py": checks,
        "work/solve.ipynb": notebook(cell),
    }
    monkeypatch.chdir(write(tmp_path, files))
    assert said in " ".join(grader("check", "work", code=int("1 / 1" not in said)).output.split())
