"""Variances from shared and private parts, and resampling with plain lists."""


def design_effect(prompts, m, rho):
    variance_of_mean = rho / prompts + (1 - rho) / (prompts * m)
    return [variance_of_mean * prompts * m, 1 / variance_of_mean]


def crossed_variance(var_prompt, var_rater, var_noise, prompts, raters):
    def variance(shared_by_rater):
        one_row = var_prompt + shared_by_rater + var_noise
        with_others = (raters - 1) * var_prompt + (prompts - 1) * shared_by_rater
        return (one_row + with_others) / prompts / raters

    return [variance(var_rater), variance(0)]


def split_by_prompt(prompt, n_test, rng):
    tickets = {label: rng.random() for label in dict.fromkeys(prompt)}
    test = set(sorted(tickets, key=tickets.get)[:n_test])
    return [int(label in test) for label in prompt]


def bootstrap_means(prompt, ratings, replications, rng):
    groups = {}
    for label, rating in zip(prompt, ratings, strict=True):
        groups.setdefault(label, []).append(float(rating))
    means = []
    for _ in range(replications):
        times = rng.multinomial(len(groups), [1 / len(groups)] * len(groups))
        rows = [x for group, k in zip(groups.values(), times, strict=True) for x in group * k]
        means.append(sum(x / len(rows) for x in rows))
    return means


def true_statements():
    return "fda"
