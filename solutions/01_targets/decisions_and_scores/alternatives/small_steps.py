import sympy


def price_of_rounding(eta):
    hard = sympy.Piecewise((eta, eta < 0.5), (1 - eta, True))
    return hard - eta * (1 - eta)


def zero_one_risk(p, eta, decisions):
    return sum(mass * abs(d - e) for mass, e, d in zip(p, eta, decisions, strict=True))


def brier_risk(p, eta, scores):
    rows = zip(p, eta, scores, strict=True)
    return sum(mass * (s * s - 2 * s * e + e) for mass, e, s in rows)


def best_risks(p, eta):
    return [zero_one_risk(p, eta, [int(e > 0.5) for e in eta]), brier_risk(p, eta, eta)]


def better_scores(p, eta, scores):
    # One short step at one value of X is enough.
    return [scores[0] + 0.001 * (eta[0] - scores[0]), *scores[1:]]


def true_statements():
    return {"c", "d"}
