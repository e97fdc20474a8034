"""Far to the left your slope is positive, so descent would push a prediction that is much too low
lower still. Does the loss rise or fall there?
"""


def huber_slope(r, delta):
    return sympy.Piecewise((r, abs(r) <= delta), (delta, True))
