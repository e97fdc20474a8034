"""An interval that ends exactly at the truth counts as a miss in your coverage. See what the
statement says about the ends.
"""


def recovery(estimates, margins, truth):
    errors = estimates - truth
    return errors.mean(), errors.var(), np.mean(np.abs(errors) < margins)
