"""You average over the samples as if all were equally likely. In the example, is 1, 1, 1 drawn as
often as 0, 0, 0?
"""


def three_risks(p, loss, n):
    risks = loss @ p
    rules, training = zip(*(fit(loss, sample) for sample in every_sample(len(p), n)), strict=True)
    return np.mean(training), risks.min(), risks[list(rules)].mean()
