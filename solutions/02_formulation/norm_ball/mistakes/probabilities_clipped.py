"""You keep the probabilities away from 0 and 1, which puts a ceiling on the cost of a confident
error. Can you get a row's loss straight from its log-odds?
"""


def risk_and_gradient(w, X, y):
    p = 1 / (1 + np.exp(-X @ w))
    safe = p.clip(1e-15, 1 - 1e-15)
    return -np.mean(y * np.log(safe) + (1 - y) * np.log(1 - safe)), X.T @ (p - y) / len(y)
