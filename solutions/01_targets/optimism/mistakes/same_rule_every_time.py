"""You use the truly best rule on every sample, or average before you minimise, so the optimism has
gone. A learner does not know the true risks. What does it choose by, and when?
"""


def three_risks(p, loss, n):
    return ((loss @ p).min(),) * 3
