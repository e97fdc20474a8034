"""You limit each weight by itself, which keeps `w` in a box. The corners of that box lie outside
the ball. What does the radius limit?
"""


def project(w, radius):
    return np.clip(w, -radius, radius)
