import numpy as np


def squared(prediction, y):
    return (prediction - y) ** 2


def absolute(prediction, y):
    return np.abs(prediction - y)


def huber(prediction, y, delta):
    # At |r| = delta the parabola has height delta^2 / 2 and slope delta.
    size = np.abs(prediction - y)
    return np.where(size <= delta, size**2 / 2, delta**2 / 2 + delta * (size - delta))


def zero_one(probabilities, y):
    return (probabilities.argmax(axis=1) != y).astype(int)


def cross_entropy(probabilities, y):
    # Picking the true class first keeps the zeros of the other classes out of the logarithm.
    return -np.log(probabilities[np.arange(len(y)), y])


def empirical_risk(loss, h, X, y):
    return np.mean(loss(h(X), y))
