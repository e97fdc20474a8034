"""Tests get copies. Where that could let a wrong answer through, the import says so."""

import pytest

from grader.importing.blind_spots import blind_spot


@pytest.mark.parametrize(
    "source",
    [
        "a = np.arange(4)\nb = f(a)\nb[0] = 9\nassert a[0] == 0",
        "a = [[1]]\nb = f(a)\nb[0][0] = 9\nassert a == [[1]]",
        "m, n = grid(2), grid(2)\nassert not m[0] is n[0]",
        "s = S()\ns.items().append(2)\nassert s.items() == [1]",
        "a, b = B(), B()\na.v.append(1)\nassert b.v == []",
        "clean.loc[0, 'a'] = 7\nassert raw.loc[0, 'a'] == 1",
        "f()\nassert 'wave' not in sys.modules",
        "m = Model(2)\nm.w[:] = [1, 2]\nassert m.predict(x) == x @ m.w",
        "f\nassert doctest.testmod().failed == 0",
        "assert not np.shares_memory(a, b)",
        "X = np.ones(2)\nm = Model().fit(X)\nX *= 5\nassert m.total() == 2",
        "total([1])\nassert 'acc' not in globals()",
        "assert my_mean is not np.mean",
        "for t in names:\n    with patch.object(np, t, None):\n        f()",
        "with patch(f'numpy.{t}'):\n    f()",
        "if f() != 1:\n    logging.error('wrong')",
        "%timeit assert f(1) == 2",
        "%%timeit\nx = f(1)\nassert x == 2",
    ],
)
def test_it_is_named(source):
    assert blind_spot(source, ())


@pytest.mark.parametrize(
    "source",
    [
        "a = [1]\nb = f(a)\nassert b is not a",
        "a = [1]\na.append(2)\nassert f(a) == 3",
        "a = make(3)\na[0] = 1\nassert f(a) == 3",
        "n = 1\nn += f(2)\nassert n == 3",
        "assert z == 1\nassert 'LinearRegression' not in globals()",
        "assert x is not np.nan and x is not pd.NaT and x is not Claim.CAUSAL",
        "stock['a'] = 3\nassert peek() == 2",
        "sys.path.append('x')\nassert f() is not None",
    ],
)
def test_what_can_be_seen_is_not(source):
    assert blind_spot(source, {"stock"}) == ""
