"""Your second rate counts the trials in which any rule fails. Only one rule is reported in each
trial: which?
"""


def failure_rates(empirical, risks, epsilon):
    fails = np.abs(empirical - risks) > epsilon
    return fails[:, 0].mean(), fails.any(axis=1).mean()
