"""An expectation passes through sums and constants, but not through a square. What is the gap
between the mean of a square and the square of the mean?"""


def decomposition_working(g, Y, m, v):
    return [E(g**2 - 2 * g * Y + Y**2), g**2 - 2 * g * E(Y) + E(Y) ** 2, (g - m) ** 2]
