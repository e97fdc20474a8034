"""Your variance can be negative, as one of the weights is. What does multiplying a random
quantity by a number do to its variance?
"""


def estimate_variance(rate_a, rate_b, n_a, n_b, share_a, share_b, prevalence):
    weight_a, weight_b = risk_weights(share_a, share_b, prevalence)
    return weight_a * rate_a * (1 - rate_a) / n_a + weight_b * rate_b * (1 - rate_b) / n_b
