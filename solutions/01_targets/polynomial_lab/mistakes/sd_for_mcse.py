"""You report how much single fits vary, which does not shrink with more replications. An MCSE says
how uncertain their mean is.
"""


def summarise(training, target):
    gaps = target - training
    return training.mean(), target.mean(), target.std(ddof=1), gaps.mean(), gaps.std(ddof=1)
