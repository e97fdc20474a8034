r"""The mean is the best constant under squared error. Here one kind of error costs three times the
other. Does one more loaf than the mean gain or lose, on average?
"""

baseline = train["sold"].mean()
