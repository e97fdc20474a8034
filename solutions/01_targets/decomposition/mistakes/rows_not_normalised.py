"""You average with the joint probabilities as they stand. Does one row of the table add up to 1,
as a conditional distribution must?
"""


def conditional_mean(joint, y_values):
    return joint @ y_values
