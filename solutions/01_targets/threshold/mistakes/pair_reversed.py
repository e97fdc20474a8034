"""Both expected costs are there, but in the other order. Which decision does the statement put
first?
"""


def conditional_costs(eta, c_fp, c_fn):
    return c_fn * eta, c_fp * (1 - eta)
