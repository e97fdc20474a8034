"""This is the probability that every test rejects. How many must reject for the most significant
one to do so?
"""


def type_one_error(alpha, tests):
    return alpha**tests
