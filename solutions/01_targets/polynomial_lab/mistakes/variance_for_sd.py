"""Your noise is too small. Does `rng.normal` take a variance or a standard deviation?"""


def draw_sample(n, rng):
    x = rng.uniform(-1, 1, n)
    return x, m(x) + rng.normal(0, 0.49, n)
