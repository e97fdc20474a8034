"""Your training risk grows with the size of the sample. Can a total be compared with the expected
loss on one observation?
"""


def fit(loss, sample):
    totals = loss[:, sample].sum(axis=1)
    return totals.argmin(), totals.min()
