from sympy import log


def brier_risk(q, eta):
    return (q - eta) ** 2 + eta * (1 - eta)


def log_risk(q, eta):
    return eta * log((1 - q) / q) + log(1 / (1 - q))


def constant_risk(values, probs, c, loss):
    total = 0
    for y, p in zip(values, probs, strict=True):
        if y != c:
            total += p * abs(y - c) ** {"zero_one": 0, "absolute": 1, "squared": 2}[loss]
    return total


def best_constant(values, probs, loss):
    if loss == "zero_one":
        return min(reversed(values), key=lambda c: constant_risk(values, probs, c, loss))
    # The other risks are convex, so bisect on the sign of the slope.
    slope = {
        "absolute": lambda c, y: 1 if c > y else -1,
        "log": lambda c, y: -1 / c if y else 1 / (1 - c),
    }.get(loss, lambda c, y: c - y)
    low, high = min(values), max(values)
    for _ in range(40):
        middle = (low + high) / 2
        if sum(p * slope(middle, y) for y, p in zip(values, probs, strict=True)) > 0:
            high = middle
        else:
            low = middle
    return middle


def disagreement(a, b):
    return [[a, b, a + 1000 * (a - b)], [0.3, 0.69, 0.01]]


def true_statements():
    return "f, d and a"
