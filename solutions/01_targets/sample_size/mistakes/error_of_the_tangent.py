"""This is the error of the line a + bx. The approximation error belongs to the best line in the
class: is that the one?
"""


def approximation_error(a, b, c, w):
    return c**2 * w**4 / 5
