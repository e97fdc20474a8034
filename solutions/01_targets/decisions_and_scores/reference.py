import numpy as np
import sympy


def price_of_rounding(eta):
    # The expected Brier loss of a score s is (s - eta)^2 + eta (1 - eta). The best score removes
    # the first term, and the best decision is whichever of 0 and 1 is nearer to eta.
    return sympy.Min(eta, 1 - eta) ** 2


def zero_one_risk(p, eta, decisions):
    return p @ np.where(decisions == 1, 1 - eta, eta)


def brier_risk(p, eta, scores):
    return p @ (eta * (1 - scores) ** 2 + (1 - eta) * scores**2)


def best_risks(p, eta):
    return p @ np.minimum(eta, 1 - eta), p @ (eta * (1 - eta))


def better_scores(p, eta, scores):
    # Move each score towards eta, but stop short of changing its decision.
    return np.where(scores >= 0.5, np.maximum(eta, 0.5), np.minimum(eta, 0.49))


def true_statements():
    # Only eta has the least Brier risk, and it picks the likelier class (c). A gap of 0 or 1 is its
    # own square (d). The two suggested sets of scores refute a and b. Risks under different losses
    # are on different scales (e). A decision of 0 does not say whether eta is 0.1 or 0.4 (f).
    return ["c", "d"]
