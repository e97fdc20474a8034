from fractions import Fraction


def moments(risk, variance, n):
    return [n * risk / n, n * variance * (1 / n) ** 2]


def chebyshev_bound(variance, n, epsilon):
    return moments(0, variance, n)[1] * epsilon**-2


def rows_needed(variance, epsilon, delta):
    variance, epsilon, delta = (Fraction(one.p, one.q) for one in (variance, epsilon, delta))
    too_few, enough = 0, 10**18
    while enough - too_few > 1:
        n = (too_few + enough) // 2
        if variance <= delta * n * epsilon**2:
            enough = n
        else:
            too_few = n
    return enough


def coin_flip_risks(n, rules, trials, rng):
    labels = rng.integers(2, size=(trials, 1, n))
    guesses = rng.integers(2, size=(trials, rules, n))
    return (1 - (guesses == labels).mean(axis=2)).tolist()


def failure_rates(empirical, risks, epsilon):
    fixed = picked = 0
    for row in empirical.tolist():
        best = row.index(min(row))
        fixed += int(abs(row[0] - risks[0]) > epsilon)
        picked += int(abs(row[best] - risks[best]) > epsilon)
    return [fixed / len(empirical), picked / len(empirical)]


def true_statements():
    return "DC"
