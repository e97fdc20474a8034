"""In a bin with no training rows you predict 0, which may be far from every y. What does the
statement ask for there?
"""


def refit(xs, ys, bins, points):
    together = bin_of(xs, bins)[:, :, None] == bin_of(points, bins)
    return np.sum(together * ys[:, :, None], axis=1) / np.maximum(together.sum(axis=1), 1)
