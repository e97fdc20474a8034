"""On your sample the fitted rule looks better than it is, which is the usual case. You are asked
for the exception.
"""


def unlucky_sample(p, loss, n):
    for sample in every_sample(len(p), n):
        rule, training = fit(loss, sample)
        if training < loss[rule] @ p:
            return sample
    return None
