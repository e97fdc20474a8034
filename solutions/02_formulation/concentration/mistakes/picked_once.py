"""You pick one rule from all the trials together, which makes it almost a fixed rule. Each trial is
a separate study that sees only its own sample.
"""


def failure_rates(empirical, risks, epsilon):
    fails = np.abs(empirical - risks) > epsilon
    return fails[:, 0].mean(), fails[:, empirical.mean(axis=0).argmin()].mean()
