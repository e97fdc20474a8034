"""Right verdicts, and their time, on labelled matrices, expectations, typed text and workings.

    python benchmarks/maths.py FOLDER

FOLDER has any of matrices.jsonl, expectations.jsonl, typed.jsonl and workings.jsonl. Their fields
are Python, which this runs, so give it only files that you trust.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sympy

from grader import assert_derivation, equivalent
from grader.compare.failure import Failure, Undecided

Row = dict[str, Any]
Trial = tuple[object, Callable[[], object]]  # what a row expects, and what gives the verdict


def names_of(row: Row) -> Row:
    names = {name: getattr(sympy, name) for name in sympy.__all__}
    names |= {name: sympy.Function(name) for name in ("E", "Var", "Cov")}
    exec(row["setup"], names)
    return names


def options_of(row: Row, names: Row) -> Row:
    options = {"facts": [eval(fact, names) for fact in row.get("facts", [])]}
    return options | {name: row[name] for name in ("random", "independent") if row.get(name)}


def formula(row: Row) -> Trial:
    names = names_of(row)
    reference, options = eval(row["reference"], names), options_of(row, names)
    try:
        answer = row["text"] if "text" in row else eval(row["answer"], names)
    except ValueError:  # sympy itself refuses shapes that do not fit
        return row["equal"], lambda: False

    def verdict() -> object:
        try:
            found = equivalent(answer, reference, **options)
        except ValueError:
            return None
        return "review" if found is None else found

    return row["equal"], verdict


def working(row: Row) -> Trial:
    names = names_of(row)
    lines, start = [eval(line, names) for line in row["lines"]], eval(row["start"], names)
    options = options_of(row, names) | {name: row[name] for name in ("solved_for", "in_terms_of")}

    def verdict() -> object:
        try:
            assert_derivation(lines, start, **options)
        except Undecided:
            return "review"
        except Failure as failure:
            fault = failure.working.fault if failure.working else None
            return fault + 1 if fault is not None else "part" if failure.credit else "zero"
        return True

    return {"full": True, "zero": "zero", "not full": row["bad_line"]}[row["expect"]], verdict


def measure(path: Path) -> None:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    right, accepted, times = 0, 0, []
    for row in rows:
        expected, verdict = (working if "lines" in row else formula)(row)
        began = time.perf_counter()
        found = verdict()
        times.append(1000 * (time.perf_counter() - began))
        if repr(found) == repr(expected):
            right += 1
        else:
            accepted += found is True
            print(f"  {row['id']}: {found}, and not {expected} ({row['why']})")
    print(
        f"{path.name}: {right} of {len(rows)} right, {accepted} wrongly accepted. "
        f"Median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms "
        f"({rows[times.index(max(times))]['id']})."
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for path in sorted(Path(sys.argv[1]).glob("*.jsonl")):
        measure(path)
