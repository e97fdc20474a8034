"""Your gradient is that of the total cross-entropy, while your risk is the mean. Should
repeating every row change either?
"""


def risk_and_gradient(w, X, y):
    z = X @ w
    return np.mean(np.logaddexp(0, z) - y * z), X.T @ (1 / (1 + np.exp(-z)) - y)
