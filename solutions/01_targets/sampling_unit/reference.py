import numpy as np


def design_effect(prompts, m, rho):
    # In units of one rating's variance, a prompt's total has m variances of 1 and m(m - 1)
    # covariances of rho. Independent ratings would have only the former.
    effect = (m + m * (m - 1) * rho) / m
    return effect, prompts * m / effect


def crossed_variance(var_prompt, var_rater, var_noise, prompts, raters):
    # The mean rating is mu plus three independent averages, each over its own number of draws.
    same_raters = var_prompt / prompts + var_noise / (prompts * raters)
    return same_raters + var_rater / raters, same_raters


def split_by_prompt(prompt, n_test, rng):
    return np.isin(prompt, rng.choice(np.unique(prompt), n_test, replace=False))


def bootstrap_means(prompt, ratings, replications, rng):
    _, group, sizes = np.unique(prompt, return_inverse=True, return_counts=True)
    totals = np.bincount(group, weights=ratings)
    drawn = rng.integers(len(sizes), size=(replications, len(sizes)))
    return totals[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)


def true_statements():
    # The derivations use only covariances (b). Neither more prompts (c) nor a split by prompt (g)
    # brings in a new rater, and more rows do not make the rows independent (e).
    return ["a", "d", "f"]
