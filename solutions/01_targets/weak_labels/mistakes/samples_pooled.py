"""You divide by the number of rows in both samples together. Each weight belongs to one
population's rate of flags. Which rows estimate that rate?
"""


def estimate_risk(flags_a, flags_b, share_a, share_b, prevalence):
    weight_a, weight_b = risk_weights(share_a, share_b, prevalence)
    return prevalence + np.concatenate([weight_a * flags_a, weight_b * flags_b]).mean()
