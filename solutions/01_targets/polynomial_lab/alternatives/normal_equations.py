import math
import statistics

import numpy as np

MIDPOINTS = np.array([(2 * i - 800) / 801 for i in range(801)])


def draw_sample(n, rng):
    noise = 0.7 * rng.standard_normal(n)
    x = np.sort(1 - 2 * rng.random(n))
    return [x.tolist(), (1 + x * (2 + x / 2) + noise).tolist()]


def fit(x, y, degree):
    powers = np.array([x**k for k in range(degree + 1)])
    return np.linalg.solve(powers @ powers.T, powers @ y).tolist()


def target_risk(coefficients):
    gap = np.polyval(np.polysub(coefficients[::-1], [0.5, 2, 1]), MIDPOINTS)
    return 0.49 + gap @ gap / 801


def replicate(xs, ys, degree):
    rows = []
    for i in range(len(xs)):
        coefficients = fit(xs[i], ys[i], degree)
        residuals = ys[i] - np.polyval(coefficients[::-1], xs[i])
        rows.append([residuals @ residuals / len(residuals), target_risk(coefficients)])
    return np.transpose(rows)


def summarise(training, target):
    (of_training, between), (_, of_target) = np.cov(training, target) / len(target)
    fitted, fresh = statistics.fmean(training), statistics.fmean(target)
    of_optimism = of_training + of_target - 2 * between
    return [fitted, fresh, math.sqrt(of_target), fresh - fitted, math.sqrt(of_optimism)]


def true_statements():
    return "e, b"
