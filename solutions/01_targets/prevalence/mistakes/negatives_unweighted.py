"""Only the positives are reweighted. When their share of the population grows, what happens to
the share of the negatives?
"""


def class_weights(source, target):
    return target / source, 1
