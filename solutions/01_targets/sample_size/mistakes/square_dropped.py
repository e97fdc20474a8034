"""Dropping the square leaves the tangent at 0, which lies on one side of the parabola everywhere.
Would moving it up or down bring it closer on average?
"""


def best_line(a, b, c, w):
    return a, b
