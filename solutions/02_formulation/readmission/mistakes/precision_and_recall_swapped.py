"""Precision and recall have changed places. Both count the readmitted patients on the list; which
of them asks how well the nurses' time is spent?
"""


def report(chosen, y):
    found = y[chosen].sum()
    return (
        np.mean(np.isin(np.arange(len(y)), chosen) == y),
        found / y.sum(),
        found / max(len(chosen), 1),
    )
