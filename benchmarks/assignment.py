"""The assignment on which graders are compared: three functions and twelve checks, half hidden."""

import random

IMPORTS = "import numpy as np\nimport sympy\n"
PARAMETERS = {"threshold": "a, b", "weights": "y, source, target", "decompose": "joint, ys, g"}
_MEANS = "p = joint.sum(axis=1); m = joint @ ys / p; "
_NOISE = "np.sum(joint * (ys - m[:, None]) ** 2)"
RIGHT = {
    "threshold": ["return a / (a + b)", "return 1 - b / (a + b)", "return 1 / (1 + b / a)"],
    "weights": [
        "return np.where(y == 1, target / source, (1 - target) / (1 - source))",
        "return y * target / source + (1 - y) * (1 - target) / (1 - source)",
    ],
    "decompose": [
        f"{_MEANS}return p @ (g - m) ** 2, {_NOISE}",
        f"{_MEANS}return np.sum(p * (g - m) ** 2), joint.sum(axis=0) @ ys**2 - p @ m**2",
    ],
}
WRONG = {
    "threshold": {"swapped": "return b / (a + b)", "odds": "return a / b"},
    "weights": {
        "inverted": "return np.where(y == 1, source / target, (1 - source) / (1 - target))",
        "negatives": "return np.where(y == 1, target / source, 1.0)",
    },
    "decompose": {
        "unweighted": f"{_MEANS}return np.mean((g - m) ** 2), {_NOISE}",
        "unsquared": f"{_MEANS}return p @ (g - m), {_NOISE}",
    },
}
_TABLE = "rng.dirichlet([1] * {0} * {1}).reshape({0}, {1}), rng.random({1}), rng.random({0})"
_EXAMPLE = "np.array([[0.1, 0.1], [0.2, 0.6]]), np.array([0.0, 4.0])"
# The function, its arguments, and for a public check the right value.
CHECKS = [
    ("threshold", "sympy.Integer(1), sympy.Integer(4)", "0.2"),
    ("threshold", "sympy.Integer(3), sympy.Integer(3)", "0.5"),
    ("weights", "np.array([1, 0, 0]), 0.2, 0.6", "[3, 0.5, 0.5]"),
    ("weights", "np.array([1, 0]), 0.3, 0.3", "[1.0, 1.0]"),
    ("decompose", f"{_EXAMPLE}, np.array([3.0, 1.0])", "(3.4, 3.2)"),
    ("decompose", f"{_EXAMPLE}, np.array([2.0, 3.0])", "(0.0, 3.2)"),
    ("threshold", "*sympy.symbols('a b', positive=True)", ""),
    ("threshold", "sympy.Integer(1), sympy.Symbol('k', positive=True)", ""),
    ("weights", "rng.permutation([0, 1] * 25), rng.uniform(0.1, 0.3), rng.uniform(0.5, 0.9)", ""),
    ("weights", "np.ones(5), rng.uniform(0.6, 0.9), rng.uniform(0.1, 0.4)", ""),
    ("decompose", _TABLE.format(4, 3), ""),
    ("decompose", _TABLE.format(7, 7), ""),
]


def functions(bodies: dict[str, str], prefix: str = "") -> str:
    return "".join(
        f"\ndef {prefix}{name}({PARAMETERS[name]}):\n    {body}\n" for name, body in bodies.items()
    )


def reference(prefix: str = "") -> str:
    return IMPORTS + functions({name: RIGHT[name][0] for name in RIGHT}, prefix)


def submissions(count: int) -> dict[str, str]:
    """About 60% are wrong somewhere, and no two have the same code."""
    chance, made = random.Random(0), {}
    for number in range(count):
        bodies = {
            name: f"mine_{number} = {chance.random()}; "
            + chance.choice([*WRONG[name].values()] if chance.random() < 0.27 else RIGHT[name])
            for name in RIGHT
        }
        made[f"s{number:04}"] = IMPORTS + functions(bodies)
    return made


def plain_checks(student: str) -> list[str]:
    """Each as one line of plain Python, for a grader that has `reference("right_")` at hand."""
    lines = []
    for name, arguments, value in CHECKS:
        got, right = f"{student}{name}(*args)", value or f"right_{name}(*args)"
        same = f"np.allclose(np.array({got}, dtype=float), {right})"
        if name == "threshold" and not value:
            same = f"sympy.simplify({got} - {right}) == 0"
        lines.append(f"rng = np.random.default_rng(0); args = ({arguments},); assert {same}")
    return lines


def course() -> dict[str, str]:
    """The same, as a statgrade course."""
    public = hidden = (
        f"{IMPORTS}import pytest\nfrom grader import assert_close, assert_equivalent\n"
    )
    for number, (name, arguments, value) in enumerate(CHECKS):
        if value:
            public += f"def test_{number}(student):\n"
            public += f"    assert_close(student.{name}({arguments}), {value})\n"
        else:
            compare = "assert_equivalent" if name == "threshold" else "assert_close"
            hidden += f"@pytest.mark.practice\ndef test_{number}(student, reference, rng):\n"
            hidden += f"    args = ({arguments},)\n"
            hidden += f"    {compare}(student.{name}(*args), reference.{name}(*args))\n"
    stub = functions(dict.fromkeys(RIGHT, "raise NotImplementedError"))
    mistakes = {
        f"solutions/one/work/mistakes/{id}.py": f'"""{id}"""' + functions({name: body})
        for name in WRONG
        for id, body in WRONG[name].items()
    }
    return mistakes | {
        "exercises/one/work.py": f'"""Work"""{stub}',
        "exercises/one/checks/test_work.py": public,
        "solutions/seed.txt": "benchmark",
        "solutions/one/work/reference.py": reference(),
        "solutions/one/work/test_work_hidden.py": hidden,
    }
