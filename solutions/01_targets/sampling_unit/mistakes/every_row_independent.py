"""You divide every variance by the number of rows, as if each row had a prompt and a rater of its
own. How many different prompt effects does the mean average over, and how many rater effects?
"""


def crossed_variance(var_prompt, var_rater, var_noise, prompts, raters):
    rows = prompts * raters
    return (var_prompt + var_rater + var_noise) / rows, (var_prompt + var_noise) / rows
