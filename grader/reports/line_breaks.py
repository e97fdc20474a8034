"""A long formula in parts, between which a line may break. Browsers break none by themselves."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

# In ems.
SHORT = 5  # a part that is shorter is not ended at an operator
LONG = 13  # this fits the narrowest phone

_OPERATORS = "=<>≤≥≠≈∼→⇒⟹⟺∈+−±×·∣"


def parts(formula: Element) -> list[Element]:
    """One that cannot be broken, such as a long fraction, has its width, so that it can shrink."""
    if width(formula) <= LONG:
        return [formula]
    rows: list[list[Element]] = [[]]
    for node in _units(formula):
        if rows[-1] and _begins_a_part(node, rows[-1]):
            rows.append([])
            if node.tag == "mo" and (node.text or " ") in _OPERATORS:
                node.set("form", "infix")
        rows[-1].append(node)
    found = []
    for row in rows:
        part = Element("math", displaystyle=str(formula.get("display") == "block").lower())
        part.extend(row)
        if width(part) > LONG:
            part.set("style", f"--width: {width(part):.0f}")
        found.append(part)
    return found


def width(node: Element) -> float:
    """An estimate that errs towards more."""
    inner = [width(child) for child in node] or [0]
    match node.tag:
        case "mfrac" | "munder" | "mover" | "munderover":
            return max(inner) + 0.3
        case "msub" | "msup" | "msubsup":
            return inner[0] + 0.75 * max(inner[1:], default=0)
        case "mtable":
            columns = range(max(map(len, node), default=0))
            return sum(max(width(row[n]) for row in node if n < len(row)) + 0.8 for n in columns)
        case "msqrt" | "mroot":
            return sum(inner) + 1
        case "mspace":
            return 2 if node.get("width", "").startswith(("1", "2")) else 0.3
        case "mo" if node.text in ("∑", "∏", "∫"):
            return 1.7
        case "mo" if (node.text or " ") in _OPERATORS:
            return 1.35
    return sum(inner) + sum(map(_width_of_letter, node.text or ""))


def _width_of_letter(letter: str) -> float:
    if letter in "MWmw":
        return 1.1
    return 0.85 if letter.isupper() else 0.6


def _units(node: Element) -> Iterator[Element]:
    for child in node:
        if child.tag == "mrow" and width(child) > LONG:
            yield from _units(child)
        else:
            yield child


def _begins_a_part(node: Element, row: list[Element]) -> bool:
    filled, last = sum(map(width, row)), row[-1]
    is_after_operand = last.tag != "mo" or last.text in (")", "]", "}", "|", "‖", "⟩", "!")
    if node.tag == "mo":
        return (node.text or " ") in _OPERATORS and is_after_operand and filled > SHORT
    is_after_gap = last.tag == "mspace" and width(last) > 1
    return is_after_gap or (filled > 3 and filled + width(node) > LONG)
