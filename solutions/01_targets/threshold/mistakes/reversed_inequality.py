"""Your decisions are the opposite of the cheaper ones. On which side of the threshold does a
patient who is almost surely ill lie?
"""


def decide(eta, c_fp, c_fn):
    return (eta < c_fp / (c_fp + c_fn)).astype(int)
