import numpy as np


def risk(sensitivity, specificity, prevalence):
    # The law of total probability, over the two classes.
    return prevalence * (1 - sensitivity) + (1 - prevalence) * (1 - specificity)


def balanced_error(sensitivity, specificity):
    return ((1 - sensitivity) + (1 - specificity)) / 2


def class_weights(source, target):
    # Each class's share of the destination, over its share of the source.
    return target / source, (1 - target) / (1 - source)


def reweighted_risk(y, predicted, source, target):
    weights = np.where(y == 1, *class_weights(source, target))
    return np.mean(weights * (predicted != y))
