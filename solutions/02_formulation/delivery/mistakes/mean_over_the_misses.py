"""The misses in `far` average the required error among themselves. Over which orders is a mean
absolute error taken?
"""


def lookalikes(actual, hits, mae):
    missed = np.arange(len(actual)) >= hits
    return actual + 6 * missed, actual + mae * missed
