"""Beyond delta your Huber loss has the right slope, but it does not meet the parabola. Evaluate
both parts where the error equals delta.
"""


def relative_charge(large, small, delta):
    def huber(size):
        return size**2 / 2 if size <= delta else delta * size

    return (large / small) ** 2, large / small, huber(large) / huber(small)
