import numpy as np


def conditional_costs(eta, c_fp, c_fn):
    # Predicting 1 is wrong when Y = 0, and predicting 0 is wrong when Y = 1.
    return c_fp * (1 - eta), c_fn * eta


def threshold(c_fp, c_fn):
    # The costs are equal where c_fp (1 - eta) = c_fn eta.
    return c_fp / (c_fp + c_fn)


def decide(eta, c_fp, c_fn):
    return (eta > threshold(c_fp, c_fn)).astype(int)


def average_cost(y, decisions, c_fp, c_fn):
    false_positives = (y == 0) & (decisions == 1)
    misses = (y == 1) & (decisions == 0)
    return np.mean(c_fp * false_positives + c_fn * misses)
