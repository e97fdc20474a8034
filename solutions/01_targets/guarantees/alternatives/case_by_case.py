import statistics

import sympy


def excess_risk(p, eta, decisions):
    cases = zip(p, eta, decisions, strict=True)
    return sum(mass * abs(2 * chance - 1) for mass, chance, d in cases if d != (chance >= 0.5))


def recovery(estimates, margins, truth):
    errors = [float(estimate - truth) for estimate in estimates]
    bias = statistics.fmean(errors)
    misses = sum(e + m < truth or e - m > truth for e, m in zip(estimates, margins, strict=True))
    return [bias, statistics.fmean(e * e for e in errors) - bias**2, 1 - misses / len(errors)]


def regret(losses, actions):
    return max(
        sum(row[taken] - row[fixed] for row, taken in zip(losses, actions, strict=True))
        for fixed in range(len(losses[0]))
    )


def type_one_error(alpha, tests):
    return 1 - sympy.exp(tests * sympy.log(1 - alpha))


def match_questions():
    return dict(zip(["scales", "poll", "spam", "routes", "genes", "assay"], "ABCDFG", strict=True))


def true_statements():
    return ("g", "e", "c")
