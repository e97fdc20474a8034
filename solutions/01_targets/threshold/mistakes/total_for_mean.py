"""This is the total cost, which grows with the number of rows. What does one row cost?"""


def average_cost(y, decisions, c_fp, c_fn):
    return np.sum(c_fp * (decisions > y) + c_fn * (decisions < y))
