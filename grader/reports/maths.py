"""Markdown and LaTeX, typeset as MathML so that a page needs no network and no script."""

import html
import re
from functools import cache, lru_cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _tree(latex: str, display: str) -> ElementTree.Element:
    """The converter's own serialiser lets markup inside \\text{} through, so it is not used."""
    tree = convert_to_element(latex, display=display)
    for node in tree.iter():
        node.text = html.unescape(node.text or "")
        for name in ("href", "style", "xmlns"):
            node.attrib.pop(name, None)
    return tree


@lru_cache(maxsize=1024)
def mathml(latex: str, display: str = "inline") -> Markup:
    try:
        return Markup(ElementTree.tostring(_tree(latex, display), encoding="unicode"))
    except Exception:  # the converter has no common class for its errors
        return Markup("<code>{}</code>").format(latex)


@cache
def _markdown() -> MarkdownIt:
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .use(
            dollarmath_plugin,
            double_inline=True,
            renderer=lambda latex, how: str(
                mathml(latex, "block" if how["display_mode"] else "inline")
            ),
        )
    )


def markdown(text: str) -> Markup:
    return Markup(_markdown().render(text))


@lru_cache(maxsize=1024)
def inline_markdown(text: str) -> Markup:
    return Markup(_markdown().renderInline(text))


def linear(latex: str) -> str:
    """A formula in Unicode on one line, for a terminal."""
    try:
        text = " ".join(_linear(_tree(latex, "inline")).split())
        return re.sub(r" (?=[,.)\]])|(?<=[(\[]) |(?<=[(\[=,] −) |(?<=^−) ", "", text)
    except Exception:
        return latex


def _linear(node: ElementTree.Element) -> str:
    parts = [re.sub("^− ", "−", _linear(child).strip(" ")) for child in node]
    grouped = [part if part.isalnum() or len(part) == 1 else f"({part})" for part in parts]
    match node.tag:
        case "mfrac" if node.get("linethickness") == "0":
            return f"{parts[0]} choose {parts[1]}"
        case "mfrac":
            return f" {grouped[0]}/{grouped[1]} "
        case "msqrt":
            return f"√({''.join(parts)})"
        case "mover" if len(parts[1]) == 1:
            return parts[0] + {"^": "\u0302", "~": "\u0303"}.get(parts[1], "\u0304")
        case "msub" | "munder":
            return f"{parts[0]}_{grouped[1]} "
        case "msup" | "mover":
            return parts[0] + {"2": "²", "3": "³", "′": "′"}.get(parts[1], f"^{grouped[1]} ")
        case "msubsup" | "munderover":
            return f"{parts[0]}_{grouped[1]}^{grouped[2]} "
        case "mtable":
            return "; ".join(parts)
        case "mtr" | "mspace":
            return " ".join(parts) + " "
        case "mo" if node.text and node.text in "=<>≤≥≠≈+−×∈∼~→∣":
            return f" {node.text} "
        case "mi" | "mo" if node.text and (len(node.text) > 1 or node.text == ","):
            return f"{node.text} "
    return (node.text or "") + "".join(map(_linear, node))
