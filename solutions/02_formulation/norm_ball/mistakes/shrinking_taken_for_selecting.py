"""Making weights small is not the same as removing them. Fit a sample with a column of pure
noise, and look at that column's weight.
"""


def first_model():
    return ["a", "d", "e"]
