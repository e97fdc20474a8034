"""You cut the rows in the order in which they come. If the data are sorted by date or by label,
do the three parts come from the same population?
"""


def split(n_fit, n_tune, n_assess, rng):
    rows = np.arange(n_fit + n_tune + n_assess)
    return rows[:n_fit], rows[n_fit : n_fit + n_tune], rows[n_fit + n_tune :]
