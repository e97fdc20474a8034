"""Only the count of each outcome matters. Exact fractions, and ties go to the last rule."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement
from math import factorial, prod


def true_risks(p, loss):
    chances = [Fraction(q).limit_denominator(10**6) for q in p]
    return [sum(q * Fraction(x) for q, x in zip(chances, row, strict=True)) for row in loss]


def fit(loss, sample):
    totals = [sum(Fraction(row[j]) for j in sample) for row in loss]
    rule = max(g for g, total in enumerate(totals) if total == min(totals))
    return [rule, totals[rule] / len(sample)]


def three_risks(p, loss, n):
    risks = true_risks(p, loss)
    terms = [0, min(risks), 0]
    for sample in combinations_with_replacement(range(len(p)), n):
        chance = factorial(n) * prod(p[j] ** c / factorial(c) for j, c in Counter(sample).items())
        rule, training = fit(loss, sample)
        terms[0] += chance * float(training)
        terms[2] += chance * float(risks[rule])
    return terms


def unlucky_sample(p, loss, n):
    risks = true_risks(p, loss)

    def gap(sample):
        rule, training = fit(loss, sample)
        return training - risks[rule]

    return max(combinations_with_replacement(range(len(p)), n), key=gap)[::-1]


def true_statements():
    return "G, D, B"
