"""You move every point to the edge of the ball. Which point of the ball is nearest to one that
is already inside it?
"""


def project(w, radius):
    length = np.linalg.norm(w)
    return w * radius / length if length else w
