def rivals(N, K, x, y):
    tables = [[(point + shift) % K for point in range(N)] for shift in (1, 0)]
    for point, label in zip(x, y, strict=True):
        tables[0][point] = tables[1][point] = label
    return tables


def count_fitting(N, K, n):
    # Each labelled point keeps one function in K.
    return K**N / K**n


def all_fitting(N, K, x, y):
    tables = ([number // K**point % K for point in range(N)] for number in range(K**N))
    return [h for h in tables if [h[point] for point in x] == list(y)]


def off_sample_errors(learner, targets, x):
    errors = []
    for target in targets:
        h = learner(list(x), [target[point] for point in x])
        unseen = set(range(len(target))) - set(x)
        errors.append(sum(h[point] != target[point] for point in unseen) / len(unseen))
    return errors


def nemesis(learner, N, K, x, y):
    h, seen = learner(x, y), dict(zip(x, y, strict=True))
    return [seen.get(point, max(set(range(K)) - {h[point]})) for point in range(N)]


def true_statements():
    return ["D", "A"]
