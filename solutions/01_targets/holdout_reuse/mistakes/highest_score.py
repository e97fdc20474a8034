"""You have found the expected highest score. A score counts errors here, so which one is best?"""


def expected_best(errors, n):
    error, counts = errors[:, None], np.arange(n + 1)
    ways = np.array([math.comb(n, count) for count in range(n + 1)], dtype=float)
    at_most = (ways * error**counts * (1 - error) ** (n - counts)).cumsum(axis=1)
    return (1 - at_most.prod(axis=0)).sum() / n
