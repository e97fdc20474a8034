"""Your smallest labelling rate pushes η above 1 somewhere. Which x runs out of room first?"""


def labelling_twins(s):
    return 1.0, s, s[s > 0].min(), s / s[s > 0].min()
