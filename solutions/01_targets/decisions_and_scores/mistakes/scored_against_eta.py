"""You compare the score with η. The Brier loss compares it with the outcome Y, which is 0 or 1, so
even the best score pays something.
"""


def brier_risk(p, eta, scores):
    return p @ (scores - eta) ** 2
