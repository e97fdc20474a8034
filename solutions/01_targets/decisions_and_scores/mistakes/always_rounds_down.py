"""Your price is right only while 0 is the better decision. What would be reported at η = 0.9?"""


def price_of_rounding(eta):
    return eta**2
