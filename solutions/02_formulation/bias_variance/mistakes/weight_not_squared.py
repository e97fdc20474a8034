"""Your variance would be negative for a negative weight. If every prediction is doubled, what
happens to their variance?
"""


def shrunk_mean_terms(w, mu, v, n):
    return (w * mu - mu) ** 2, w * v / n, v
