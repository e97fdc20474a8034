"""You have added up over X1, which leaves the table of X2 and Y. Which axis belongs to the feature
that you want to forget?
"""


def coarsen(joint):
    return joint.sum(axis=0)
