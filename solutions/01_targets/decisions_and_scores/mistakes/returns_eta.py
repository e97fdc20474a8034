"""You return η itself. No scores have less Brier risk, but where an old score is on the other side
of 1/2, you have changed its decision.
"""


def better_scores(p, eta, scores):
    return eta
