import numpy as np


def gain(p, m0, m1):
    # Both predictions pay the variance within each group. The coarse one also pays for its
    # distance from each group's mean. This simplifies to p (1 - p) (m1 - m0)^2.
    coarse = (1 - p) * m0 + p * m1
    return (1 - p) * (m0 - coarse) ** 2 + p * (m1 - coarse) ** 2


def coarsen(joint):
    return joint.sum(axis=1)


def target(table, y_values):
    """For a table with any number of features, and Y on its last axis."""
    return table @ y_values / table.sum(axis=-1)


def irreducible_error(table, y_values):
    return np.sum(table * (y_values - target(table, y_values)[..., None]) ** 2)


def targets(joint, y_values):
    return target(coarsen(joint), y_values), target(joint, y_values)


def irreducible_errors(joint, y_values):
    return irreducible_error(coarsen(joint), y_values), irreducible_error(joint, y_values)


def useless_alone(fall):
    # Two fair coins, and Y tends to be 1 when they agree. Either coin alone leaves the mean at
    # 1/2. Together they move it by sqrt(fall), which gains the square of that.
    eta = 0.5 + np.sqrt(fall) * np.array([[1, -1], [-1, 1]])
    return np.stack([1 - eta, eta], axis=-1) / 4


def true_statements():
    # The fall is the mean squared gap between the two targets. So it is never negative (c), and is
    # positive exactly when a mean moves (a, b). A noisy copy of X1 shows e, and useless_alone
    # refutes f. The variance cannot rise on average, but it can in one small, mixed group (d).
    return ["b", "e"]
