"""These are numbers of errors, which grow with the sample. An empirical risk is a loss per row."""


def coin_flip_risks(n, rules, trials, rng):
    return rng.binomial(n, 0.5, (trials, rules))
