"""Your mean and spread come from the training rows and the new rows together. That lets the rows
on which the model is judged shape it. Which rows exist when it is fitted?
"""


def encode(train_numbers, train_wards, numbers, wards):
    pooled = np.vstack([train_numbers, numbers])
    spread = pooled.std(axis=0)
    standardised = (numbers - pooled.mean(axis=0)) / np.where(spread == 0, 1, spread)
    return np.hstack([standardised, wards[:, None] == np.unique(train_wards)])
