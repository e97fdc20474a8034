"""One of your statements lets one guarantee vouch for another. Shrink all the margins that you give
to `recovery`: which of its three numbers move?
"""


def true_statements():
    return ["b", "c", "e", "g"]
