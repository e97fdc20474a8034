"""The gap between the prediction and the mean is not squared, so guessing too low would seem to
lower the risk. Expand the square again.
"""


def conditional_risk(g, m, v):
    return (g - m) + v
