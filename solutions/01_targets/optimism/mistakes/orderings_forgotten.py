"""You count each combination of outcomes once, with the probability of just one of its orderings.
Do the probabilities of your samples add up to 1?
"""


def three_risks(p, loss, n):
    risks = loss @ p
    expected_training = expected_true = 0
    for sample in map(list, itertools.combinations_with_replacement(range(len(p)), n)):
        rule, training = fit(loss, sample)
        expected_training += p[sample].prod() * training
        expected_true += p[sample].prod() * risks[rule]
    return expected_training, risks.min(), expected_true
