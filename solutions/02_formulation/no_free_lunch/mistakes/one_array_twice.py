"""Your two tables are the same. If you made the second from the first, remember that assigning an
array to a new name does not copy it.
"""


def rivals(N, K, x, y):
    first = np.zeros(N, dtype=int)
    second = first
    second[:] = 1
    first[x] = y
    return first, second
