"""Your one-hot columns follow the wards among the new rows, so a column changes its meaning from
one batch to the next. Which wards does the model have weights for?
"""


def encode(train_numbers, train_wards, numbers, wards):
    spread = train_numbers.std(axis=0)
    standardised = (numbers - train_numbers.mean(axis=0)) / np.where(spread == 0, 1, spread)
    return np.hstack([standardised, wards[:, None] == np.unique(wards)])
