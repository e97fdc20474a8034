"""One minus a label is another label only when there are two classes. What does your target hold
where the learner predicts 2?
"""


def nemesis(learner, N, K, x, y):
    target = 1 - learner(x, y)
    target[x] = y
    return target
