import numpy as np


def unmix(rate_a, rate_b, share_a, share_b):
    # The rate of flags is a straight line in the prevalence, and two points of it are known.
    # Follow it to a prevalence of 1, where all rows are positive, and to 0, where none is.
    slope = (rate_a - rate_b) / (share_a - share_b)
    return rate_a + slope * (1 - share_a), rate_a - slope * share_a


def risk_weights(share_a, share_b, prevalence):
    # Put the two rates into prevalence (1 - positive) + (1 - prevalence) negative, and collect.
    weight_a = (prevalence * (1 - share_b) + (1 - prevalence) * share_b) / (share_b - share_a)
    weight_b = (prevalence * (1 - share_a) + (1 - prevalence) * share_a) / (share_a - share_b)
    return weight_a, weight_b


def estimate_risk(flags_a, flags_b, share_a, share_b, prevalence):
    # The result may fall outside [0, 1]. Clipping it would bias it.
    weight_a, weight_b = risk_weights(share_a, share_b, prevalence)
    return prevalence + weight_a * flags_a.mean() + weight_b * flags_b.mean()


def estimate_variance(rate_a, rate_b, n_a, n_b, share_a, share_b, prevalence):
    # The samples are independent, so the variances of their two terms add.
    weight_a, weight_b = risk_weights(share_a, share_b, prevalence)
    return weight_a**2 * rate_a * (1 - rate_a) / n_a + weight_b**2 * rate_b * (1 - rate_b) / n_b


def win_probabilities(strengths):
    return 1 / (1 + np.exp(strengths - strengths[:, None]))


def strength_twins(wins, gap):
    # The log-odds of a win are a difference of strengths, so a row's mean is its item's lead over
    # the average item. Adding one number to every strength changes no difference.
    centred = np.log(wins / (1 - wins)).mean(axis=1)
    return centred, centred + gap


def true_statements():
    # Any two different prevalences identify the risk (b), and equal ones do not (a). Clipping (c)
    # and selection (d) each err in one direction. Comparisons fix every difference of strengths
    # (f), its size included (g), but not their level (e).
    return ["b", "f"]
