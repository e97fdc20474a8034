"""Your intercept is the mean of y, which is right only when the features are centred. What does
your function predict for the average row?
"""


def fit_linear(X, y):
    centred = X - X.mean(axis=0)
    return np.r_[y.mean(), np.linalg.solve(centred.T @ centred, centred.T @ y)]
