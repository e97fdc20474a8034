import math

import numpy as np
import sympy


def unmix(rate_a, rate_b, share_a, share_b):
    mixing = sympy.Matrix([[share_a, 1 - share_a], [share_b, 1 - share_b]])
    return list(mixing.adjugate() * sympy.Matrix([rate_a, rate_b]) / mixing.det())


def risk_weights(share_a, share_b, prevalence):
    def above_prevalence(rate_a, rate_b):
        positive, negative = unmix(rate_a, rate_b, share_a, share_b)
        return (1 - prevalence) * negative - prevalence * positive

    return [above_prevalence(1, 0), above_prevalence(0, 1)]


def estimate_risk(flags_a, flags_b, share_a, share_b, prevalence):
    rates = [sum(flags) / len(flags) for flags in (flags_a, flags_b)]
    positive, negative = np.linalg.solve([[share_a, 1 - share_a], [share_b, 1 - share_b]], rates)
    return prevalence * (1 - positive) + (1 - prevalence) * negative


def estimate_variance(rate_a, rate_b, n_a, n_b, share_a, share_b, prevalence):
    inverse = np.linalg.inv([[share_a, 1 - share_a], [share_b, 1 - share_b]])
    weights = np.array([-prevalence, 1 - prevalence]) @ inverse
    covariance = np.diag([(rate_a - rate_a**2) / n_a, (rate_b - rate_b**2) / n_b])
    return weights @ covariance @ weights


def win_probabilities(strengths):
    powers = [math.exp(strength) for strength in strengths]
    return [[mine / (mine + theirs) for theirs in powers] for mine in powers]


def strength_twins(wins, gap):
    # Place each item from its comparison with the one before.
    chain = [100.0]
    for i in range(1, len(wins)):
        chain.append(chain[-1] + math.log(wins[i][i - 1] / wins[i - 1][i]))
    return [[strength - gap for strength in chain], chain]


def true_statements():
    return ["F", "B"]
