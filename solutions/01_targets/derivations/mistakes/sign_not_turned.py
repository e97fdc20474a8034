"""You divided by something negative. What does that do to the direction of an inequality?"""


def threshold_working(eta, c_fp, c_fn):
    return [
        c_fp - c_fp * eta < c_fn * eta,
        -(c_fp + c_fn) * eta < -c_fp,
        eta < c_fp / (c_fp + c_fn),
    ]
