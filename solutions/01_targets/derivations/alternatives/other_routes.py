from sympy import Eq, Function, Sum, Symbol

E = Function("E")


def threshold_working(eta, c_fp, c_fn):
    return [
        c_fp * (1 - eta) < c_fn * eta,
        (1 - eta) / eta < c_fn / c_fp,
        1 / eta < 1 + c_fn / c_fp,
        1 / (1 + c_fn / c_fp) < eta,
    ]


def weight_working(w, u, source, target, miss, alarm):
    return [
        Eq((w * source - target) * miss, (1 - target - u * (1 - source)) * alarm),
        Eq((w * source - target) * miss, 0),
        Eq(target / source, w),
    ]


def decomposition_working(g, Y, m, v):
    return [
        E(((g - m) + (m - Y)) * (g - Y)),
        (g - m) ** 2 + 2 * (g - m) * E(m - Y) + E((Y - m) ** 2),
        (m - g) ** 2 + E((Y - E(Y)) ** 2),
        v + (m - g) ** 2,
    ]


def unbiased_working(L, i, n, R):
    k = Symbol("k")
    return [Sum(E(L[k] / n), (k, 1, n)), n * E(L[1]) / n, R]
