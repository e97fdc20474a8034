"""You drop the fraction of a row. Put your n back into the bound: is it at most delta?"""


def rows_needed(variance, epsilon, delta):
    return int(variance / (delta * epsilon**2))
