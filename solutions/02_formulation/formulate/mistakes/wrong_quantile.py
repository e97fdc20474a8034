r"""This order sells out on most days. Which of the two errors is the dear one?
"""

baseline = np.quantile(train["sold"], 0.25)
