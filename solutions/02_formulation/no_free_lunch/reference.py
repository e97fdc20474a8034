import itertools

import numpy as np


def rivals(N, K, x, y):
    # Two constant functions disagree everywhere. Overwrite both on the sample.
    tables = np.repeat([[0], [1]], N, axis=1)
    tables[:, x] = y
    return tuple(tables)


def count_fitting(N, K, n):
    # The sample fixes n labels, and each of the others is a free choice among K.
    return K ** (N - n)


def all_fitting(N, K, x, y):
    unseen = np.setdiff1d(np.arange(N), x)
    labellings = list(itertools.product(range(K), repeat=len(unseen)))
    tables = np.empty((len(labellings), N), dtype=int)
    tables[:, x] = y
    tables[:, unseen] = labellings
    return tables


def off_sample_errors(learner, targets, x):
    wrong = np.array([learner(x, target[x]) != target for target in targets])
    return np.delete(wrong, x, axis=1).mean(axis=1)


def nemesis(learner, N, K, x, y):
    # The learner's table depends on the sample alone, so the rest of the target can dodge it.
    target = (learner(x, y) + 1) % K
    target[x] = y
    return target


def true_statements():
    # The average is 1/2 for any sample (b) and any learner, even one that picks among others (e).
    # It is only an average (f), and over a narrower set of targets a learner can win (c).
    return ["a", "d"]
