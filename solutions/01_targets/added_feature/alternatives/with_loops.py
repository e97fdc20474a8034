def gain(p, m0, m1):
    return p * (1 - p) * (m1 - m0) ** 2


def coarsen(joint):
    return [[sum(column) for column in zip(*block, strict=True)] for block in joint]


def moment(row, y_values, power):
    return sum(p * y**power for p, y in zip(row, y_values, strict=True))


def targets(joint, y_values):
    def means(rows):
        return [moment(row, y_values, 1) / sum(row) for row in rows]

    return [means(coarsen(joint)), [means(block) for block in joint]]


def irreducible_errors(joint, y_values):
    def error(rows):
        return sum(moment(r, y_values, 2) - moment(r, y_values, 1) ** 2 / sum(r) for r in rows)

    return [error(coarsen(joint)), sum(error(block) for block in joint)]


def useless_alone(fall):
    # X2 settles Y at X1 = 0, and pushes it weakly the other way at X1 = 1.
    # The masses are chosen so that the two effects cancel.
    weak = 4 * fall
    mass = weak / (1 + weak)
    low, high = (1 - mass) * (1 - weak) / 4, (1 - mass) * (1 + weak) / 4
    return [[[mass / 2, 0], [0, mass / 2]], [[low, high], [high, low]]]


def true_statements():
    return "EB"
