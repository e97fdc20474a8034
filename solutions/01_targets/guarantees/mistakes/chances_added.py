"""Adding up the tests' chances counts twice the cases where two of them reject, so it gives only an
upper bound. What would your formula say for 30 tests at 0.05?
"""


def type_one_error(alpha, tests):
    return tests * alpha
