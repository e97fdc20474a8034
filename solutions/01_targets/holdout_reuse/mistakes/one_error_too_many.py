"""Your result is too high by exactly one wrong row. Look at the ends of your sum, and at "more
than" against "at least". With one rule, what must the answer be?
"""


def expected_best(errors, n):
    error, counts = errors[:, None], np.arange(n + 1)
    ways = np.array([math.comb(n, count) for count in range(n + 1)], dtype=float)
    chances = ways * error**counts * (1 - error) ** (n - counts)
    return (1 - chances.cumsum(axis=1) + chances).prod(axis=0).sum() / n
