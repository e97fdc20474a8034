import sympy


def conditional_costs(eta, c_fp, c_fn):
    return [c_fp - c_fp * eta, eta * c_fn]


def threshold(c_fp, c_fn):
    eta = sympy.Symbol("eta")
    return sympy.solve(sympy.Eq(*conditional_costs(eta, c_fp, c_fn)), eta)[0]


def decide(eta, c_fp, c_fn):
    say_one, say_zero = conditional_costs(eta, c_fp, c_fn)
    return say_one <= say_zero


def average_cost(y, decisions, c_fp, c_fn):
    price = {(0, 1): c_fp, (1, 0): c_fn}
    return sum(price.get(row, 0) for row in zip(y, decisions, strict=True)) / len(y)
