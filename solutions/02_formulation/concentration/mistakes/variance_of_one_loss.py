"""This is the variance of a single loss. Should an average of many vary as much as one?"""


def moments(risk, variance, n):
    return risk, variance
