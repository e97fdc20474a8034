"""You read an inequality between averages as a promise about each sample. Try every statement
that you chose on the sample that you constructed.
"""


def true_statements():
    return ["a", "b", "d", "f", "g"]
