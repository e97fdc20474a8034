"""Half of the covariance is missing. When you expand the variance of a sum of two ratings, how
many times does their covariance appear?
"""


def design_effect(prompts, m, rho):
    effect = 1 + (m - 1) * rho / 2
    return effect, prompts * m / effect
