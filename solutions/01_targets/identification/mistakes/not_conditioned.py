"""Your second formula is the share of all rows that are positive and unlabelled. The question is
about a row that you already know to be unlabelled.
"""


def recover(s, c):
    return s / c, s / c - s
