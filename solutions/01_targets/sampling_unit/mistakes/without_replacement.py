"""Every one of your resamples has the mean of the original data. If you draw all the prompts and
none can come twice, what can change?
"""


def bootstrap_means(prompt, ratings, replications, rng):
    return np.full(replications, ratings.mean())
