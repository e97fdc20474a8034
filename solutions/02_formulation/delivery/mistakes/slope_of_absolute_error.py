"""Beyond delta you use the slope of the absolute error, so your slope jumps there unless delta is
1. How steep is the parabola where the tangent leaves it?
"""


def huber_slope(r, delta):
    return sympy.Piecewise((r, abs(r) <= delta), (sympy.sign(r), True))
