"""You move the mean of Y by `fall` itself. But `fall` is a change in squared error: what does your
`gain` say that such a move is worth?
"""


def useless_alone(fall):
    eta = 0.5 + fall * np.array([[1, -1], [-1, 1]])
    return np.stack([1 - eta, eta], axis=-1) / 4
