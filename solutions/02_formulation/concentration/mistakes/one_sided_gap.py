"""You count a failure only when the empirical risk is too high. In which direction does picking the
best push it?
"""


def failure_rates(empirical, risks, epsilon):
    fails = empirical - risks > epsilon
    return fails[:, 0].mean(), fails[np.arange(len(fails)), empirical.argmin(axis=1)].mean()
