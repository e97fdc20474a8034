import itertools

import numpy as np


def true_risks(p, loss):
    return loss @ p


def fit(loss, sample):
    training = loss[:, sample].mean(axis=1)
    return training.argmin(), training.min()


def every_sample(k, n):
    return map(np.array, itertools.product(range(k), repeat=n))


def three_risks(p, loss, n):
    risks = true_risks(p, loss)
    expected_training = expected_true = 0
    for sample in every_sample(len(p), n):
        chance = p[sample].prod()  # the draws are independent
        rule, training = fit(loss, sample)
        expected_training += chance * training
        expected_true += chance * risks[rule]
    return expected_training, risks.min(), expected_true


def unlucky_sample(p, loss, n):
    risks = true_risks(p, loss)
    for sample in every_sample(len(p), n):
        rule, training = fit(loss, sample)
        if training > risks[rule]:
            return sample
    raise ValueError("No sample is unlucky.")


def true_statements():
    # An unlucky sample refutes a and f. Adding "always say 1" to "always say 0" takes the fitted
    # rule's expected risk from 0.3 to 0.3864 (c). A rule that is worse on every outcome is never
    # fitted, and adds no optimism (e).
    return ["b", "d", "g"]
