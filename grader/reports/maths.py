"""Markdown and LaTeX, typeset as MathML so that a page needs no network and no script."""

import html
import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache, partial
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.reports import line_breaks
from grader.reports.colours import coloured

MAX_LATEX = 3000  # characters of one formula of a student's
# A macro could multiply itself without end.
_DEFINES_MACRO = re.compile(r"\\(?:[egx]?def|let|(?:re)?new\w+|Declare\w+)(?![a-z])")
# The converter needs braces around a font's letter.
_BARE_FONT = re.compile(r"(\\math(?:cal|bb|bf|frak|scr|rm|sf)) +([A-Za-z0-9])")
_BARE_BINOMIAL = re.compile(r"(\\[dt]?binom) *(\d) *(\d)")  # it would take both for one number
# It knows the lines of only some environments.
_LINED = re.compile(r"(\\(?:begin|end))\{(?:aligned|gathered|gather|eqnarray|multline)\*?\}")
_TEX_WORD = re.compile(r"\\(?:begin|end)\{[^}]*\}(?:\{[lcr| ]*\})?|\\[A-Za-z]+")
_MARKDOWN_WORD = re.compile(r"(?m)^[ >]*\d+[.)] |^ *```\w*|&\w+;")
# The stars of `w*x`, `w^*` and `x**2` begin no emphasis, and `A\(B)` has a set's minus.
_DIFFERENCE = re.compile(r"\\(?=[(){}])")
_PRODUCT = re.compile(r"(?<=[\w)\]|])\*\*?(?=[-+.]?[\w(]|\|\w)|(?<=\^)\*")
_SET_APART = re.compile(r"(`[^`\n]+`|\$\$[^$]+\$\$|(?<![\w$])\$(?!\s)[^$]+(?<!\s)\$(?!\w))")
_SCRIPT_CAPITALS = {*"ℬℰℱℋℐℒℳℛ", *map(chr, range(0x1D49C, 0x1D4B6))}
_RULED = {"mover": "overline", "munder": "underline"}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "form", "accent", "movablelimits"),
    *("stretchy", "fence", "separator", "lspace", "rspace", "minsize", "maxsize", "width"),
    *("linethickness", "columnalign", "columnspacing", "rowspacing"),
}


def _tree(latex: str, display: str) -> ElementTree.Element:
    """The converter's own serialiser lets markup inside \\text{} through, so it is not used."""
    latex = _LINED.sub(r"\1{align*}", _BARE_FONT.sub(r"\1{\2}", latex))
    latex = _BARE_BINOMIAL.sub(r"\1{\2}{\3}", latex)
    if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
        latex = f"\\begin{{align*}}{latex}\\end{{align*}}"
    tree = convert_to_element(latex, display=display)
    for node in tree.iter():
        # Browsers draw neither, so the formula would say something else.
        is_struck = "strike" in node.get("notation", "")
        if is_struck or node.get("linebreak") == "newline":
            raise ValueError("it cannot be typeset")
        node.text = html.unescape(node.text or "").replace("⧵", "∖")  # few fonts have the first
        node.attrib = {name: value for name, value in node.attrib.items() if name in _ATTRIBUTES}
    for parent in list(tree.iter()):
        _join_negations(parent)
        _group_base(parent)
    return tree


def _group_base(node: ElementTree.Element) -> None:
    """The converter leaves a matrix and its brackets loose under a power or an index."""
    scripts = {"msup": 1, "msub": 1, "msubsup": 2}.get(node.tag)
    if scripts and len(node) > scripts + 1:
        base = ElementTree.Element("mrow")
        base.extend(node[:-scripts])
        node[:-scripts] = [base]


def _join_negations(parent: ElementTree.Element) -> None:
    """The converter's stroke for \\not is in few fonts. Unicode has signs that are struck."""
    for index, node in reversed(list(enumerate(parent))):
        if node.tag == "mpadded" and "".join(node.itertext()) == "⧸":
            sign = parent[index + 1]
            struck = unicodedata.normalize("NFC", f"{sign.text}\u0338")
            if not sign.text or len(struck) > 1:
                raise ValueError("it cannot be typeset")
            sign.tag, sign.text = "mo", struck
            parent.remove(node)


def _as_in_a_book(tree: ElementTree.Element) -> ElementTree.Element:
    """The converter leaves these to a browser, which sets them badly."""
    for parent in list(tree.iter()):
        for index, node in reversed(list(enumerate(parent))):
            text = node.text or ""
            if node.tag == "mo" and text in ("|", "‖", "/", "∞"):
                node.attrib.update(lspace="0", rspace="0", form="prefix")
            elif node.tag == "mo" and text == "^" and parent.tag == "mover":
                node.text = "\u02c6"
            elif node.tag == "mo" and text == "¯" and len(parent[0]) <= 1:
                node.text = "\u02c9"
                node.attrib["stretchy"] = "false"
            elif node.tag in _RULED and node[-1].text == "―":  # few fonts can stretch this sign
                node.tag, node.attrib = "mrow", {"class": _RULED[node.tag]}
                del node[-1]
            elif node.tag == "msup" and node[-1].text == "′":  # the sign is raised already
                node.tag = "mrow"
            elif node.tag == "mi" and text in _SCRIPT_CAPITALS:
                node.text = text + "\ufe00"  # the calligraphic form, and not the roundhand one
            is_scripted = node.tag in ("msub", "msup", "msubsup", "munder") and len(node)
            if _is_name(node[0] if is_scripted else node) and parent.tag in ("mrow", "mtd"):
                _space_around(parent, index)
            if _is_name(node):
                node.attrib.update({"lspace": "0", "rspace": "0"} if node.tag == "mo" else {})
    return tree


def _is_name(node: ElementTree.Element) -> bool:
    """Of a function, such as ln or Var."""
    text = node.text or ""
    return node.tag in ("mi", "mo") and len(text) > 1 and text.isascii() and text.isalpha()


def _space_around(parent: ElementTree.Element, index: int) -> None:
    """A thin space parts it from a letter or a number, but not from a bracket or an operator."""
    for place, neighbour in ((index + 1, index + 1), (index, index - 1)):
        if 0 <= neighbour < len(parent):
            other = parent[neighbour]
            is_closing = neighbour < index and other.text in (")", "]")
            if other.tag not in ("mo", "mspace") or is_closing:
                parent.insert(place, ElementTree.Element("mspace", width="0.167em"))


@lru_cache(maxsize=1024)
def mathml(latex: str, display: str = "inline") -> Markup:
    try:
        parts = line_breaks.parts(_as_in_a_book(_tree(latex, display)))
        return Markup("<wbr>".join(ElementTree.tostring(one, encoding="unicode") for one in parts))
    except Exception:  # the converter has no common class for its errors
        return Markup("<code>{}</code>").format(latex)


def _guarded(latex: str, display: str) -> Markup:
    if len(latex) > MAX_LATEX or _DEFINES_MACRO.search(latex):
        return Markup("<code>{}</code>").format(latex)
    return mathml(re.sub(r"(?<!\\)%", r"\\%", latex), display)  # a student means per cent


def _as_text(pattern: re.Pattern[str], state: StateInline, silent: bool) -> bool:
    found = pattern.match(state.src, state.pos)
    if found and not silent:
        state.pending += found[0]
    state.pos = found.end() if found else state.pos
    return bool(found)


def _keep_minus_signs(state: StateCore) -> None:
    """A line that begins with "- " may go on with a sum, so its bullet stays a dash."""
    for token in state.tokens:
        if token.type == "bullet_list_open" and token.markup == "-":
            token.attrSet("class", "dashes")


def _keep_numbers(state: StateCore) -> None:
    """Markdown would count on from the first, though a student may have skipped a part."""
    for token in state.tokens:
        if token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)


@cache
def _markdown(*, trusted: bool = True) -> MarkdownIt:
    def typeset(latex: str, how: dict[str, bool]) -> str:
        return str(
            (mathml if trusted else _guarded)(latex, "block" if how["display_mode"] else "inline")
        )

    options = {"html": False, "highlight": lambda code, language, _: str(coloured(code, language))}
    parser = MarkdownIt("commonmark", options).enable("table")
    # "$1 and $3" is no formula, since a digit follows what would be its end.
    parser.use(
        dollarmath_plugin,
        double_inline=True,
        allow_labels=False,
        allow_digits=trusted,
        renderer=typeset,
    )
    parser.use(amsmath_plugin, renderer=lambda latex: typeset(latex, {"display_mode": True}))
    parser.inline.ruler.before("emphasis", "product", partial(_as_text, _PRODUCT))
    if not trusted:
        parser.inline.ruler.before("escape", "difference", partial(_as_text, _DIFFERENCE))
        parser.core.ruler.push("minus", _keep_minus_signs)
        parser.core.ruler.push("numbers", _keep_numbers)
        return parser.disable(["image", "link", "autolink", "reference", "blockquote", "lheading"])
    is_safe = parser.validateLink  # as a picture, an SVG runs nothing
    vars(parser)["validateLink"] = lambda url: url.startswith("data:image/svg+xml;") or is_safe(url)
    return parser


def markdown(text: str) -> Markup:
    return Markup(_markdown().render(text))


@lru_cache(maxsize=1024)
def inline_markdown(text: str) -> Markup:
    return Markup(_markdown().renderInline(text))


@lru_cache(maxsize=64)
def untrusted_markdown(text: str) -> Markup:
    """Without links or images, so that it loads nothing and leads nowhere.

    Where typesetting would lose a letter, a digit or a plus, as a table with a cell too many does,
    it is shown as it was typed.
    """
    typeset = Markup(_markdown(trusted=False).render(text))
    words = _MARKDOWN_WORD.sub("", _TEX_WORD.sub("", text))
    is_whole = _letters(words) <= _letters(typeset.striptags())
    return typeset if is_whole else Markup("<pre>{}</pre>").format(text)


def _letters(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKC", text)
    return Counter(one for one in plain if one.isalnum() or one == "+")


def as_typed(text: str) -> Markup:
    """A marker's words. Only `code` and $maths$ are set apart."""
    pieces = _SET_APART.split(text)
    for index in range(1, len(pieces), 2):
        sign, inside = pieces[index][0], pieces[index].strip("`$")
        is_code = sign == "`"
        pieces[index] = (
            Markup("<code>{}</code>").format(inside) if is_code else _guarded(inside, "inline")
        )
    return Markup().join(pieces)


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
