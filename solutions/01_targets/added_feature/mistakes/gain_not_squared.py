"""Your gain changes sign when the two groups swap names. Could looking at X2 ever hurt the best
predictor? Check the units too: a gain is a difference of squared errors.
"""


def gain(p, m0, m1):
    return p * (1 - p) * (m1 - m0)
