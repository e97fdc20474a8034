import math

import numpy as np


def expected_best(errors, n):
    counts, error = np.arange(n + 1), errors[:, None]
    ways = np.array([math.comb(n, count) for count in range(n + 1)], dtype=float)
    chances = ways * error**counts * (1 - error) ** (n - counts)
    # The lowest count exceeds c only if every count does, and these chances add up to its mean.
    exceeds = 1 - chances.cumsum(axis=1)
    return exceeds.prod(axis=0).sum() / n


def simulate(errors, n, replications, rng):
    scores = rng.binomial(n, errors, size=(replications, len(errors))) / n
    winners = scores.argmin(axis=1)
    return winners, scores.min(axis=1), rng.binomial(n, errors[winners]) / n


def split(n_fit, n_tune, n_assess, rng):
    rows = rng.permutation(n_fit + n_tune + n_assess)
    return rows[:n_fit], rows[n_fit : n_fit + n_tune], rows[n_fit + n_tune :]


def select_and_assess(losses, tune, assess):
    chosen = losses[:, tune].mean(axis=1).argmin()
    return chosen, losses[chosen, assess].mean()


def true_statements():
    # Any rule can get lucky, so each one more pulls the best score down (a, b). The chosen rule
    # need not be the best one (d), and rows that help to choose no longer assess (c, e).
    return ["b", "c", "e"]
