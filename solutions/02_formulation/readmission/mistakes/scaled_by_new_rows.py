"""You standardise the new rows by their own mean and spread, so a patient's encoding depends on
who else came in that day. On which scale were the weights learnt?
"""


def encode(train_numbers, train_wards, numbers, wards):
    spread = numbers.std(axis=0)
    standardised = (numbers - numbers.mean(axis=0)) / np.where(spread == 0, 1, spread)
    return np.hstack([standardised, wards[:, None] == np.unique(train_wards)])
