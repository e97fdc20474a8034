"""Fitting one criterion gives no guarantee about another. Compare a model that is always 6 minutes
out with one that is usually exact and now and then hours out.
"""


def true_statements():
    return ["d"]
