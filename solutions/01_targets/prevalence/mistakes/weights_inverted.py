"""The weights are upside down. If positives are commoner at the destination than at the source,
should a positive row count for more, or for less?
"""


def class_weights(source, target):
    return source / target, (1 - source) / (1 - target)
