import sympy
from sympy import Eq

from grader import assert_derivation

E, Var, P, g, m = sympy.symbols("E Var P g m", cls=sympy.Function)
X, Y, R, R_hat = sympy.symbols("X Y R R_hat", real=True)
sigma, epsilon = sympy.symbols("sigma epsilon", positive=True)
i, n = sympy.symbols("i n", integer=True, positive=True)
Z, a = sympy.symbols("Z a", cls=sympy.Wild)
MARKOV = P(a <= Z) <= E(Z) / a


def test_cross_term_example(student):
    """Each step to zero follows."""
    assert_derivation(
        student.cross_term,
        E((g(X) - m(X)) * (m(X) - Y)),
        facts=[Eq(m(X), E(Y, X))],
        random=[X, Y],
        in_terms_of=[],
    )


def test_total_variance_example(student):
    """Each step to the two parts of the variance follows."""
    parts = [E(Var(Y, X)), Var(E(Y, X))]
    assert_derivation(
        student.total_variance,
        Var(Y),
        facts=[Eq(m(X), E(Y, X))],
        random=[X, Y],
        in_terms_of=parts,
        steps=2,
    )


def test_chebyshev_example(student):
    """Each step to Chebyshev's bound follows."""
    L = sympy.IndexedBase("L", real=True)
    average = sympy.Sum(L[i], (i, 1, n)) / n
    assert_derivation(
        student.mean_bound,
        P(abs(R_hat - R) >= epsilon),
        facts=[Eq(R_hat, average), Eq(E(L[i]), R), Eq(Var(L[i]), sigma**2), MARKOV],
        random=[L, R_hat],
        independent=[[L]],
        at_most=sigma**2 / (n * epsilon**2),
        steps=2,
    )


def test_zero_one_example(student):
    """Each step to the bound for a zero-one loss follows."""
    L = sympy.Symbol("L", real=True)
    assert_derivation(
        student.rate_bound,
        sigma**2 / (n * epsilon**2),
        facts=[Eq(R, E(L)), Eq(Var(L), sigma**2)],
        random=[L],
        domain={L: sympy.FiniteSet(0, 1)},
        at_most=1 / (4 * n * epsilon**2),
    )
