"""You always hold out the prompts with the lowest labels. Labels often follow topic or date, so
those prompts need not be like the rest.
"""


def split_by_prompt(prompt, n_test, rng):
    return np.isin(prompt, np.unique(prompt)[:n_test])
