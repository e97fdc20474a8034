def recover(s, c):
    return [s / c, (1 - c) / c * s / (1 - s)]


def feature_twins(p, gap):
    return [
        [[mass * (1 - eta), mass * eta] for mass in p] for eta in (0.5 - gap / 2, 0.5 + gap / 2)
    ]


def labelling_twins(s):
    stretch = min(1 / share for share in s if share > 0)
    return [1, list(s), 1 / stretch, [share * stretch for share in s]]


def moved_population(source, decisions, prevalence, gap):
    rows = list(zip(source, decisions, strict=True))
    sensitivity = sum(row[1] for row, d in rows if d) / sum(row[1] for row in source)
    specificity = sum(row[0] for row, d in rows if not d) / sum(row[0] for row in source)
    error = 1 - prevalence * sensitivity - (1 - prevalence) * specificity + gap
    # Miss positives for as long as there are any, and only then raise false alarms.
    misses = min(error, prevalence)
    false_alarms = error - misses
    table = [[0, 0] for _ in source]
    table[list(decisions).index(0)] = [1 - prevalence - false_alarms, misses]
    table[list(decisions).index(1)] = [false_alarms, prevalence - misses]
    return table


def obstacles():
    cases = {"Identification": "BD", "Estimation": "C", "Optimisation": "AE"}
    return {letter: word for word, letters in cases.items() for letter in letters}
