import numpy as np
import sympy


def brier_risk(q, eta):
    return eta * (1 - q) ** 2 + (1 - eta) * q**2


def log_risk(q, eta):
    return -eta * sympy.log(q) - (1 - eta) * sympy.log(1 - q)


def constant_risk(values, probs, c, loss):
    losses = {"squared": (c - values) ** 2, "absolute": abs(c - values), "zero_one": c != values}
    return probs @ losses[loss]


def best_constant(values, probs, loss):
    if loss == "zero_one":
        return values[np.argmax(probs)]
    if loss == "absolute":
        # Just right of c the slope is P(Y <= c) - P(Y > c), so the risk falls until a median.
        order = np.argsort(values)
        return values[order][np.searchsorted(np.cumsum(probs[order]), 0.5)]
    # The other three risks have derivative 0 at the mean, which for a 0/1 outcome is eta.
    return probs @ values


def disagreement(a, b):
    # More than half of the mass sits at b, the only median. The rest drags the mean to a.
    rest = 0.25
    return np.array([b, b + (a - b) / rest]), np.array([1 - rest, rest])


def true_statements():
    # A mode ignores by how much it leads (a), and a mean feels every value (d). At eta = 0.8 the
    # median is 1 (b). At eta = 0.1, Brier loss prefers 0.001 to 0.25 and log loss does not (c). A
    # parabola has one minimum (e), but every number from 0 to 1 is a median of a fair coin (f).
    return ["a", "d", "f"]
