import numpy as np


def conditional_risk(g, m, v):
    # In ((g - m) + (m - Y))^2 the cross term has mean 0, because E[Y | X] = m.
    return (g - m) ** 2 + v


def conditional_mean(joint, y_values):
    return joint @ y_values / joint.sum(axis=1)


def population_risk(joint, y_values, g):
    return np.sum(joint * (g[:, None] - y_values) ** 2)


def decompose(joint, y_values, g):
    m = conditional_mean(joint, y_values)
    excess = joint.sum(axis=1) @ (g - m) ** 2
    irreducible = np.sum(joint * (y_values - m[:, None]) ** 2)
    return excess, irreducible
