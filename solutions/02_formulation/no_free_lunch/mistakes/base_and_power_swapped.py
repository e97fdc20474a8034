"""You count as if each label chose a point. A function works the other way round: what is chosen,
and how many times?
"""


def count_fitting(N, K, n):
    return (N - n) ** K
