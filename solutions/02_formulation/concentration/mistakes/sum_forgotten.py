"""You have allowed for dividing by n, but not for the n independent losses in the sum. What is the
variance of the sum?
"""


def moments(risk, variance, n):
    return risk, variance / n**2
