"""Telling you something about Y is not the same as helping to predict it. Which properties of the
two groups appear in your `gain`, and which do not?
"""


def true_statements():
    return ["a", "b", "e"]
