"""Two losses can agree on the best report. Have you checked what they say about two imperfect ones?
Try a report that is very sure of itself.
"""


def true_statements():
    return ["a", "c", "d", "f"]
