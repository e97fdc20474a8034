"""You count a rating as correlated with all m ratings of its prompt, on top of its own variance.
What should the design effect be when each prompt is rated just once?
"""


def design_effect(prompts, m, rho):
    return 1 + m * rho, prompts * m / (1 + m * rho)
