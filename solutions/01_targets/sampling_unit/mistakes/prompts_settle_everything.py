"""One of your statements expects a split by prompt to do too much. After such a split, which people
rated the training rows, and which the test rows?
"""


def true_statements():
    return ["a", "d", "f", "g"]
