import numpy as np


def shrunk_mean_terms(w, mu, v, n):
    # The average has mean mu and variance v / n. The weight scales the one by w, the other by w^2.
    return (w * mu - mu) ** 2, w**2 * v / n, v


def bin_of(x, bins):
    return np.floor(x * bins).astype(int)


def step_heights(x, y, bins):
    index = bin_of(x, bins)
    counts = np.bincount(index, minlength=bins)
    totals = np.bincount(index, weights=y, minlength=bins)
    return np.divide(totals, counts, out=np.full(bins, y.mean()), where=counts > 0)


def refit(xs, ys, bins, points):
    heights = np.array([step_heights(x, y, bins) for x, y in zip(xs, ys, strict=True)])
    return heights[:, bin_of(points, bins)]


def mean_risk(predictions, truth, noise):
    return np.mean((predictions - truth) ** 2 + noise)


def decompose(predictions, truth, noise):
    average = predictions.mean(axis=0)
    return np.mean((average - truth) ** 2), np.mean((predictions - average) ** 2), noise.mean()


def true_statements():
    # b: 32 steps can follow the curve closely, but each rests on about three rows.
    # f: the bias falls and the variance rises with the bins, so their sum is least in between.
    return ["b", "f"]
