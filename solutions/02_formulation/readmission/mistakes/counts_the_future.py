"""Being in the records is not the same as being known in time. For each column, ask on which day
its value becomes final, and whether a readmission could change it.
"""


def usable_features():
    return ["b", "c", "e", "f"]
