"""In your high population everybody is positive. With one labelling rate for all x, could that
give a different s at different x?
"""


def labelling_twins(s):
    return 1.0, s, s.max(), np.ones_like(s)
