"""You average the conditional variances as if every value of the features were equally likely. A
rare one should count for less.
"""


def irreducible_errors(joint, y_values):
    def error(table):
        given = table / table.sum(axis=-1, keepdims=True)
        return np.mean(given @ y_values**2 - (given @ y_values) ** 2)

    return error(joint.sum(axis=1)), error(joint)
