"""You add up the choices at the unseen points. But every choice at one point can be combined with
every choice at the next.
"""


def count_fitting(N, K, n):
    return K * (N - n)
