"""A hypothesis space restricts the function from inputs to outputs. Does any of these classes
restrict how the inputs themselves are distributed?
"""


def inductive_biases():
    return {"linear": "e", "tree": "d", "convolution": "a", "polynomial": "c"}
