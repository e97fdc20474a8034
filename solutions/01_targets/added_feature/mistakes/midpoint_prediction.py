"""Without X2 you predict halfway between the two means. Is that the best single prediction when
one group is much larger than the other?
"""


def gain(p, m0, m1):
    return (m1 - m0) ** 2 / 4
