"""Ranking well and giving the right probabilities are different things. If every predicted
probability were halved, what would happen to the list?
"""


def formulation():
    return ["a", "b", "d", "f", "g"]
