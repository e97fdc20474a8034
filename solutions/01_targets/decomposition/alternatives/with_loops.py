def conditional_risk(g, m, v):
    return g**2 - 2 * g * m + (v + m**2)


def conditional_mean(joint, y_values):
    return [sum(p * y for p, y in zip(row, y_values, strict=True)) / sum(row) for row in joint]


def population_risk(joint, y_values, g):
    cells = ((i, j) for i in range(len(g)) for j in range(len(y_values)))
    return sum(joint[i][j] * (g[i] - y_values[j]) ** 2 for i, j in cells)


def decompose(joint, y_values, g):
    irreducible = population_risk(joint, y_values, conditional_mean(joint, y_values))
    return [population_risk(joint, y_values, g) - irreducible, irreducible]
