"""Your coarse target is the plain average of the fine ones. At a given X1, are all the values of X2
equally likely?
"""


def targets(joint, y_values):
    fine = joint @ y_values / joint.sum(axis=2)
    return fine.mean(axis=1), fine
