"""You force the estimate to lie between 0 and 1. The risk does lie there, but what does moving
some of the estimates do to their average?
"""


def estimate_risk(flags_a, flags_b, share_a, share_b, prevalence):
    weight_a, weight_b = risk_weights(share_a, share_b, prevalence)
    return np.clip(prevalence + weight_a * flags_a.mean() + weight_b * flags_b.mean(), 0, 1)
