"""Every row counts equally in your averages. An expectation over X gives more say to its likelier
values.
"""


def decompose(joint, y_values, g):
    given_x = joint / joint.sum(axis=1, keepdims=True)
    m = given_x @ y_values
    return np.mean((g - m) ** 2), np.mean(given_x @ y_values**2 - m**2)
