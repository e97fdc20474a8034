"""Your second term is the variance of Y over the whole population. Part of that is explained by X,
and a good predictor removes it. Around which mean should each row vary?
"""


def decompose(joint, y_values, g):
    m = joint @ y_values / joint.sum(axis=1)
    p_y = joint.sum(axis=0)
    return joint.sum(axis=1) @ (g - m) ** 2, p_y @ (y_values - p_y @ y_values) ** 2
