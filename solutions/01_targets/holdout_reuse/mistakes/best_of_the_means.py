"""This is the best of the expected scores, and not the expected best score. The winner is picked
after the rows are drawn, so it gains from whichever rule happened to be lucky.
"""


def expected_best(errors, n):
    return errors.min()
