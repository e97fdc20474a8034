"""Your second variance has lost the noise. Holding the raters fixed freezes their own effects, but
does a new prompt get the same noise as an old one?
"""


def crossed_variance(var_prompt, var_rater, var_noise, prompts, raters):
    total = var_prompt / prompts + var_rater / raters + var_noise / (prompts * raters)
    return total, var_prompt / prompts
