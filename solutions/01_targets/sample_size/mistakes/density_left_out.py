"""This is an integral over the interval, and not yet an expectation. What is the density of X?"""


def approximation_error(a, b, c, w):
    return 8 * c**2 * w**5 / 45
