def threshold_working(eta, c_fp, c_fn):
    return r"""
    c_{fp} - c_{fp}\eta < c_{fn}\eta
    c_{fp} < (c_{fp} + c_{fn})\eta
    \eta > \frac{c_{fp}}{c_{fp} + c_{fn}}
    """


def weight_working(w, u, source, target, miss, alarm):
    return """
    w source miss + (1 - target) alarm = target miss + (1 - target) alarm
    w source = target
    w = target/source
    """


def decomposition_working(g, Y, m, v):
    return """
    E[(g - Y)^2] = E[g^2 - 2gY + Y^2]
    = g^2 - 2g E[Y] + E[Y^2]
    = (g - m)^2 + v
    """


def unbiased_working(L, i, n, R):
    return r"\frac{1}{n} \sum_{i=1}^n E[L_i] = \frac{1}{n} \cdot nR = R"
