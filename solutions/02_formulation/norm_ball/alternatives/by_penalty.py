import numpy as np
import sympy


def project(w, radius):
    length = sum(entry**2 for entry in w) ** 0.5
    return list(w) if length <= radius else [entry / length * radius for entry in w]


def risk_and_gradient(w, X, y):
    signed = X * (2 * y[:, None] - 1)
    margins = signed @ w
    losses = np.maximum(-margins, 0) + np.log1p(np.exp(-abs(margins)))
    return [losses.mean(), -(1 - np.tanh(margins / 2)) / 2 @ signed / len(y)]


def penalised(X, y, penalty):
    w = np.zeros(X.shape[1])
    for _ in range(15):
        p = (1 + np.tanh(X @ w / 2)) / 2
        curvature = X.T * (p * (1 - p)) @ X / len(y) + penalty * np.eye(len(w))
        w = w - np.linalg.solve(curvature, X.T @ (p - y) / len(y) + penalty * w)
    return w


def fit(X, y, radius):
    # Search for the weakest penalty that keeps the weights inside the ball.
    weak, strong = 1e-9, 1e3
    for _ in range(30):
        middle = (weak * strong) ** 0.5
        if np.linalg.norm(penalised(X, y, middle)) > radius:
            weak = middle
        else:
            strong = middle
    return list(penalised(X, y, strong))


def training_risks(X, y, radii):
    risks = {radius: risk_and_gradient(fit(X, y, radius), X, y)[0] for radius in sorted(radii)}
    return [risks[radius] for radius in radii]


def matching_penalty(w, X, y):
    return np.linalg.norm(risk_and_gradient(w, X, y)[1]) / np.linalg.norm(w)


def two_rows(a, radius):
    w = sympy.Dummy()
    risk = -sympy.log(sympy.exp(a * w) / (1 + sympy.exp(a * w)))
    return [risk.subs(w, radius), (-risk.diff(w) / w).subs(w, radius)]


def true_statements():
    return ["E", "A"]


def first_model():
    return ["D", "A"]
