"""How often `grader.equivalent` is right on labelled pairs of formulas, beside sympy's `simplify`.

Each line of the file is a JSON object with `answer`, `reference`, `equal` and `symbols`, which maps
a name to real, positive, integer, probability or above_two. The formulas are evaluated as Python.
"""

import json
import signal
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import sympy

from grader import equivalent

SECONDS = 5
KINDS = {
    "real": ({"real": True}, sympy.Reals),
    "positive": ({"positive": True}, sympy.Interval.open(0, sympy.oo)),
    "integer": ({"integer": True}, sympy.Integers),
    "probability": ({"positive": True}, sympy.Interval.open(0, 1)),
    "above_two": ({"positive": True}, sympy.Interval.open(2, sympy.oo)),
}


def by_simplify(answer: Any, reference: Any, _domain: object) -> bool | None:
    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS)
    try:
        if isinstance(answer, sympy.Expr) and isinstance(reference, sympy.Expr):
            return bool(sympy.simplify(answer - reference) == 0)
        return bool(sympy.simplify(answer) == sympy.simplify(reference))
    except Exception:
        return None
    finally:
        signal.alarm(0)


def measure(name: str, method: Callable[..., bool | None], rows: list[Any], verbose: bool) -> None:
    counts: Counter[str] = Counter()
    times = []
    for row in rows:
        kinds = {symbol: KINDS[kind] for symbol, kind in row["symbols"].items()}
        symbols = {symbol: sympy.Symbol(symbol, **kinds[symbol][0]) for symbol in kinds}
        sides = [sympy.parse_expr(row[side], symbols) for side in ("answer", "reference")]
        start = time.perf_counter()
        verdict = method(*sides, {symbol: kinds[symbol][1] for symbol in kinds})
        times.append(1000 * (time.perf_counter() - start))
        wrong = {True: "wrongly accepted", False: "wrongly rejected", None: "undecided"}
        counts[outcome := "right" if verdict is row["equal"] else wrong[verdict]] += 1
        if verbose and outcome != "right":
            print(f"  {outcome}: {row['answer']}  |  {row['reference']}")
    outcomes = ("right", "wrongly accepted", "wrongly rejected", "undecided")
    print(
        f"{name}: {', '.join(f'{counts[one]} {one}' for one in outcomes)}; "
        f"median {statistics.median(times):.1f} ms, slowest {max(times):.0f} ms"
    )


@click.command(help=__doc__)
@click.argument("pairs", type=click.Path(exists=True, path_type=Path))
def main(pairs: Path) -> None:
    rows = [json.loads(line) for line in pairs.read_text("utf-8").splitlines()]
    measure("equivalent", equivalent, rows, verbose=True)
    measure("simplify", by_simplify, rows, verbose=False)


if __name__ == "__main__":
    main()
