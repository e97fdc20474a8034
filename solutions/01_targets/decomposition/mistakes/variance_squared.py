"""You square `v` as if it were a standard deviation. It is the variance, and already has the units
of a squared error.
"""


def conditional_risk(g, m, v):
    return (g - m) ** 2 + v**2
