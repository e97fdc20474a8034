import numpy as np
from numpy.polynomial.polynomial import polyval

NOISE_SD = 0.7
EDGES = np.linspace(-1, 1, 802)
GRID = (EDGES[:-1] + EDGES[1:]) / 2


def m(x):
    return 1 + 2 * x + 0.5 * x**2


def draw_sample(n, rng):
    x = rng.uniform(-1, 1, n)
    return x, rng.normal(m(x), NOISE_SD)


def fit(x, y, degree):
    powers = np.vander(x, degree + 1, increasing=True)
    return np.linalg.lstsq(powers, y)[0]


def target_risk(coefficients):
    return np.mean((polyval(GRID, coefficients) - m(GRID)) ** 2) + NOISE_SD**2


def replicate(xs, ys, degree):
    training, target = [], []
    for x, y in zip(xs, ys, strict=True):
        coefficients = fit(x, y, degree)
        training.append(np.mean((polyval(x, coefficients) - y) ** 2))
        target.append(target_risk(coefficients))
    return np.array(training), np.array(target)


def mcse(values):
    return np.std(values, ddof=1) / np.sqrt(len(values))


def summarise(training, target):
    # The two errors of one replication share a training set, so subtract them pair by pair.
    optimism = target - training
    return training.mean(), target.mean(), mcse(target), optimism.mean(), mcse(optimism)


def true_statements():
    # b: degree 8 minimises the same error over a class that holds every quadratic.
    # e: a few wild fits pull the mean far above the median.
    return ["b", "e"]
