"""Your design effect is right, but your effective rows start from the number of prompts. With no
correlation at all, how many independent rows are there?
"""


def design_effect(prompts, m, rho):
    return 1 + (m - 1) * rho, prompts / (1 + (m - 1) * rho)
