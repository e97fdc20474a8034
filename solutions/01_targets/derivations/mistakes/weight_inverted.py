"""The weight is upside down. If positives are commoner in the target, should each count for more,
or for less?"""


def weight_working(w, u, source, target, miss, alarm):
    return [sympy.Eq(w * source, target), sympy.Eq(w, source / target)]
