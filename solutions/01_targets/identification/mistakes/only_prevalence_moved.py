"""You rescale each class and keep its distribution of X. That is just the case in which class
weights are right. What else has to move for them to fail?
"""


def moved_population(source, decisions, prevalence, gap):
    return source / source.sum(axis=0) * [1 - prevalence, prevalence]
