"""Work out both risks for the two sets of scores that the question suggests, and put the four
numbers side by side. Then read the statements again.
"""


def true_statements():
    return ["a", "c", "d"]
