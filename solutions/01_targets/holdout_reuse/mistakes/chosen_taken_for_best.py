"""One of your statements treats the chosen rule as the truly best one. Run `simulate` on rules
with unequal errors: does the same rule always win?
"""


def true_statements():
    return ["b", "c", "d", "e"]
