"""The nearest whole number can be too few rows. Put your n back into the bound: is it always at
most delta?
"""


def rows_needed(variance, epsilon, delta):
    return round(variance / (delta * epsilon**2))
