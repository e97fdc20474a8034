import sympy

E = sympy.Function("E")


def threshold_working(eta, c_fp, c_fn):
    return [
        c_fp - c_fp * eta < c_fn * eta,
        c_fp < (c_fp + c_fn) * eta,
        # The sum of the costs is positive, so dividing by it keeps the direction.
        eta > c_fp / (c_fp + c_fn),
    ]


def weight_working(w, u, source, target, miss, alarm):
    return [
        sympy.Eq(w * source * miss + (1 - target) * alarm, target * miss + (1 - target) * alarm),
        sympy.Eq(w * source, target),
        sympy.Eq(w, target / source),
    ]


def decomposition_working(g, Y, m, v):
    return [
        E(g**2 - 2 * g * Y + Y**2),
        g**2 - 2 * g * E(Y) + E(Y**2),
        g**2 - 2 * g * m + m**2 + v,
        (g - m) ** 2 + v,
    ]


def unbiased_working(L, i, n, R):
    return [
        E(sympy.Sum(L[i], (i, 1, n))) / n,
        sympy.Sum(E(L[i]), (i, 1, n)) / n,
        sympy.Sum(R, (i, 1, n)) / n,
        R,
    ]
