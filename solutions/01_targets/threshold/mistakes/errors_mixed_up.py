"""Each kind of error is charged the price of the other. In a false positive, which is 1: the
label or the decision?
"""


def average_cost(y, decisions, c_fp, c_fn):
    return np.mean(c_fn * (decisions > y) + c_fp * (decisions < y))
