"""You add a row even when the ratio is already whole. Must the bound be below delta, or may it
equal delta?
"""


def rows_needed(variance, epsilon, delta):
    return int(variance / (delta * epsilon**2)) + 1
