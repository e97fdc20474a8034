import numpy as np
import sympy


def moments(risk, variance, n):
    # The sum of the losses has mean n R and, by independence, variance n sigma^2. Dividing it by n
    # divides its variance by n^2.
    return risk, variance / n


def chebyshev_bound(variance, n, epsilon):
    return variance / n / epsilon**2


def rows_needed(variance, epsilon, delta):
    # The bound is at most delta exactly when n is at least this ratio.
    return int(sympy.ceiling(variance / (delta * epsilon**2)))


def coin_flip_risks(n, rules, trials, rng):
    return rng.binomial(n, 0.5, (trials, rules)) / n


def failure_rates(empirical, risks, epsilon):
    fails = np.abs(empirical - risks) > epsilon
    picked = empirical.argmin(axis=1)
    return fails[:, 0].mean(), fails[np.arange(len(fails)), picked].mean()


def true_statements():
    # c: on the sample the picked rule does no worse than the truly best rule, whose empirical risk
    # is unbiased; in the population it does no better.
    # d: fresh rows had no part in the choice, so for them the rule is a fixed one.
    return ["c", "d"]
