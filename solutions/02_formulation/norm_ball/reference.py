import numpy as np
import sympy


def project(w, radius):
    # A point outside moves straight towards the origin, and a point inside stays where it is.
    return w * radius / max(np.linalg.norm(w), radius)


def risk_and_gradient(w, X, y):
    # A row's cross-entropy is log(1 + exp(z)) - y z, whose slope in z is p - y.
    z = X @ w
    p = np.exp(-np.logaddexp(0, -z))
    return np.mean(np.logaddexp(0, z) - y * z), X.T @ (p - y) / len(y)


def fit(X, y, radius):
    w = np.zeros(X.shape[1])
    for _ in range(1000):
        _, gradient = risk_and_gradient(w, X, y)
        w = project(w - gradient, radius)
    return w


def training_risks(X, y, radii):
    return np.array([risk_and_gradient(fit(X, y, radius), X, y)[0] for radius in radii])


def matching_penalty(w, X, y):
    # The penalised objective is least where gradient + penalty w = 0. Take the product with w.
    _, gradient = risk_and_gradient(w, X, y)
    return -(gradient @ w) / (w @ w)


def two_rows(a, radius):
    # Both rows cost log(1 + exp(-a w)), which falls for ever, so the best weight is the radius.
    slope = -a / (1 + sympy.exp(a * radius))
    return sympy.log(1 + sympy.exp(-a * radius)), -slope / radius


def true_statements():
    # Larger balls contain smaller ones, which helps the training risk (a) but need not help the
    # true risk (b). A ball that does not bind changes nothing (c), and on separable data every
    # ball binds (e). The best point of the ball need not lie towards the free minimum (d), and
    # a column in other units needs a weight of another size (f).
    return ["a", "e"]


def first_model():
    # Few rows call for a small class (a), and weights can be read (d). That promises neither the
    # lower risk (b), nor causes (c), nor exact zeros (e).
    return ["a", "d"]
