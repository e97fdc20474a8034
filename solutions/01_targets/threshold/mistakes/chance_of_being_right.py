"""Each cost is weighted by the chance that the decision is right. A decision costs something
only when it is wrong: for which value of the label is that?
"""


def conditional_costs(eta, c_fp, c_fn):
    return c_fp * eta, c_fn * (1 - eta)
