import pytest
import sympy
from sympy import Eq

from grader import assert_derivation

E = sympy.Function("E")
SHARE = sympy.Interval.open(0, 1)


def is_square_and_rest(line, g):
    """Two terms: a square that holds g, and one that does not."""
    terms = sympy.Add.make_args(line)
    with_g = [term for term in terms if g.name in map(str, term.free_symbols)]
    return len(terms) == 2 and len(with_g) == 1 and with_g[0].as_base_exp()[1] == 2


@pytest.mark.points(4)
def test_threshold_working(student):
    """Each step to the threshold follows, in other symbols too."""
    eta, c_fp, c_fn = sympy.symbols("eta_1 c_fp_1 c_fn_1", positive=True)
    working = student.threshold_working(eta, c_fp, c_fn)
    start = c_fp * (1 - eta) < c_fn * eta
    assert_derivation(working, start, domain={eta.name: SHARE}, solved_for=eta)


@pytest.mark.points(4)
def test_weight_working(student):
    """Each step to the weight follows, in other symbols too."""
    w, u = sympy.symbols("w_1 u_1", real=True)
    shares = source, target, miss, alarm = sympy.symbols(
        "source_1 target_1 miss_1 alarm_1", positive=True
    )
    assert_derivation(
        student.weight_working(w, u, *shares),
        Eq(w * source * miss + u * (1 - source) * alarm, target * miss + (1 - target) * alarm),
        facts=[Eq(u, (1 - target) / (1 - source))],
        domain={share.name: SHARE for share in shares},
        solved_for=w,
        in_terms_of=[source, target],
    )


@pytest.mark.points(4)
def test_decomposition_working(student):
    """Each step to the two terms follows, in other symbols too."""
    g, Y, m, v = sympy.symbols("g_1 Y_1 m_1 v_1", real=True)
    assert_derivation(
        student.decomposition_working(g, Y, m, v),
        E((g - Y) ** 2),
        facts=[Eq(E(Y), m), Eq(E(Y**2), m**2 + v)],
        random=[Y],
        domain={v.name: sympy.Interval(0, sympy.oo)},
        in_terms_of=[g, m, v],
        form=("a square plus a term without g", lambda line: is_square_and_rest(line, g)),
    )


@pytest.mark.points(4)
def test_unbiased_working(student):
    """Each step to the risk follows, in other symbols too."""
    L, R = sympy.IndexedBase("L_1"), sympy.Symbol("R_1", real=True)
    i, n = sympy.symbols("i_1 n_1", integer=True, positive=True)
    assert_derivation(
        student.unbiased_working(L, i, n, R),
        E(sympy.Sum(L[i], (i, 1, n)) / n),
        facts=[Eq(E(L[i]), R)],
        random=[L],
        in_terms_of=[R],
    )
