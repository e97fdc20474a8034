import heapq
import statistics

import numpy as np


def usable_features():
    return ["F", "C", "B"]


def encode(train_numbers, train_wards, numbers, wards):
    scales = [(statistics.fmean(c), statistics.pstdev(c) or 1) for c in train_numbers.T.tolist()]
    return [
        [(value - mean) / spread for value, (mean, spread) in zip(row, scales, strict=True)]
        + [ward == seen for seen in sorted(set(train_wards))]
        for row, ward in zip(numbers, wards, strict=True)
    ]


def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2


def fit(X, y, penalty):
    A = np.insert(X, 0, 1, axis=1)
    ridge = len(y) * penalty * np.diag(np.arange(A.shape[1]) > 0)
    theta = np.zeros(A.shape[1])
    for _ in range(8):
        p = sigmoid(A @ theta)
        curvature = A.T @ np.diag(p * (1 - p)) @ A + ridge
        theta += np.linalg.solve(curvature, A.T @ (y - p) - ridge @ theta)
    return list(theta)


def shortlist(theta, X, k):
    risks = sigmoid(theta[0] + X @ theta[1:])
    return heapq.nlargest(k, range(len(X)), key=lambda row: risks[row])


def report(chosen, y):
    listed, readmitted = set(chosen), set(np.flatnonzero(y))
    found = len(listed & readmitted)
    precision = found / len(listed) if listed else 0
    return [1 - len(listed ^ readmitted) / len(y), precision, found / len(readmitted)]


def formulation():
    return "A, D, F and G"
