"""Distributions built up one row and one rule at a time. Ties are broken at random."""

import random

import numpy as np


def expected_best(errors, n):
    values = np.arange(n + 1)
    smaller = np.minimum.outer(values, values).ravel()
    best = np.eye(n + 1)[n]
    for error in errors:
        count = [1.0]
        for _ in range(n):
            count = np.convolve(count, [1 - error, error])
        best = np.bincount(smaller, np.outer(best, count).ravel())
    return best @ values / n


def simulate(errors, n, replications, rng):
    results = []
    for _ in range(replications):
        fresh, reused = 1 - (rng.random((2, n, len(errors))) > errors).mean(axis=1)
        winner = np.argmin(reused + rng.random(len(errors)) / (2 * n))
        results.append((winner, reused[winner], fresh[winner]))
    return list(zip(*results, strict=True))


def split(n_fit, n_tune, n_assess, rng):
    jobs = ["assess"] * n_assess + ["tune"] * n_tune + ["fit"] * n_fit
    rng.shuffle(jobs)
    return [[i for i, job in enumerate(jobs) if job == one] for one in ("fit", "tune", "assess")]


def select_and_assess(losses, tune, assess):
    totals = [sum(row[i] for i in tune) for row in losses]
    chosen = random.choice([g for g, total in enumerate(totals) if total == min(totals)])
    return [chosen, sum(losses[chosen][i] for i in assess) / len(assess)]


def true_statements():
    return {"e", "c", "b"}
