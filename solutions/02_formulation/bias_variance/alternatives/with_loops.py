from bisect import bisect_right
from statistics import fmean


def shrunk_mean_terms(w, mu, v, n):
    second_moment = w**2 * (mu**2 + v / n)
    return [mu**2 * (1 - w) ** 2, second_moment - (w * mu) ** 2, v]


def refit(xs, ys, bins, points):
    edges = [j / bins for j in range(1, bins)]
    table = []
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        groups = {}
        for position, value in zip(x, y, strict=True):
            groups.setdefault(bisect_right(edges, position), []).append(value)
        table.append([fmean(groups.get(bisect_right(edges, at), y)) for at in points.tolist()])
    return table


def mean_risk(predictions, truth, noise):
    return fmean(
        guess**2 - 2 * guess * m + (m**2 + v)
        for row in predictions.tolist()
        for guess, m, v in zip(row, truth.tolist(), noise.tolist(), strict=True)
    )


def decompose(predictions, truth, noise):
    bias = fmean((fmean(column) - m) ** 2 for column, m in zip(predictions.T, truth, strict=True))
    return [bias, mean_risk(predictions, truth, noise) - bias - fmean(noise), fmean(noise)]


def true_statements():
    return ("f", "b")
