import numpy as np


def recover(s, c):
    # A labelled row is a positive that was picked, so s = c eta. The unlabelled rows, a share
    # 1 - s, hold the positives that were not.
    eta = s / c
    return eta, (eta - s) / (1 - s)


def feature_twins(p, gap):
    # The data fix the row sums, and say nothing of how a row is split between the classes.
    return np.outer(p, [1, 0]), np.outer(p, [1 - gap, gap])


def labelling_twins(s):
    # The data fix only the product c eta, and neither factor can exceed 1.
    return 1.0, s, s.max(), s / s.max()


def moved_population(source, decisions, prevalence, gap):
    shares = np.array([1 - prevalence, prevalence])
    wrong = decisions[:, None] != np.array([0, 1])
    promise = np.sum(source * wrong * shares / source.sum(axis=0))
    # Move that share of each class, and gap more, to the rows where it is misclassified.
    error = promise + gap
    right = ~wrong
    return shares * (error * wrong / wrong.sum(axis=0) + (1 - error) * right / right.sum(axis=0))


def obstacles():
    # In a and e a better fit to the same rows exists. In c enough rows would settle the matter.
    # In b and d even the whole observed distribution would not.
    return {
        "a": "optimisation",
        "b": "identification",
        "c": "estimation",
        "d": "identification",
        "e": "optimisation",
    }
