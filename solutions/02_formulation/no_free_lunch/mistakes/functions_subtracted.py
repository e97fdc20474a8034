"""You take the labellings of the sample away from the number of all functions. One labelled point
does more than that: what fraction of the functions survive it?
"""


def count_fitting(N, K, n):
    return K**N - K**n
