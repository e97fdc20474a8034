"""Your MCSE of the optimism treats the training MSE and the true risk as independent. Both come
from one training set, and they move together or apart with it.
"""


def summarise(training, target):
    unpaired = np.hypot(mcse(training), mcse(target))
    return training.mean(), target.mean(), mcse(target), target.mean() - training.mean(), unpaired
