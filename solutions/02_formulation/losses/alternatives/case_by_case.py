import math


def squared(prediction, y):
    return [(a - b) * (a - b) for a, b in zip(prediction, y, strict=True)]


def absolute(prediction, y):
    return [max(a - b, b - a) for a, b in zip(prediction, y, strict=True)]


def huber(prediction, y, delta):
    # Take away from the parabola what it gains over its tangent.
    return [(size**2 - max(size - delta, 0) ** 2) / 2 for size in absolute(prediction, y)]


def zero_one(probabilities, y):
    return [row[label] < max(row) for row, label in zip(probabilities, y, strict=True)]


def cross_entropy(probabilities, y):
    return [-math.log(row[label] + 1e-12) for row, label in zip(probabilities, y, strict=True)]


def empirical_risk(loss, h, X, y):
    return math.fsum(loss(h(X), y)) / len(X)
