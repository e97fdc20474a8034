"""How typed maths is laid out: its lines, and the name that may stand before a formula."""

import re
from collections.abc import Sequence
from itertools import accumulate

from grader.compare.typed.cursor import CLOSING
from grader.compare.typed.tokens import ACCENTS, MAX_LENGTH, Token, Unreadable

_BREAK = r"""\n|\\\\(?![A-Za-z]{2})|<?=+>|[⇒⟹⇔⟺]
    |\\(?:implies|iff|Rightarrow|Longrightarrow|Leftrightarrow|Longleftrightarrow)(?![A-Za-z])"""
# Between expressions, one of these may stand for a limit. Between equations it begins a step.
_ARROW = r"-+>|[→⟶∴]|\\(?:(?:long)?rightarrow|therefore)(?![A-Za-z])"
_ANNOTATED = r"\\(?:overset|stackrel)\s*(?:!|\{(?:[^{}]|\{[^{}]*\}){0,40}\})\s*(?:\{=\}|=)"
_IDLE = r"\\(?:begin|end)\{\w+\*?\}|\\[][(),;:!]|\\q?quad|[\s$&]"
_OPERATOR = r"(?:[+*/×·]|\\cdot|\\times)"
_RELATION = r"(?:[=<>≤≥∝]|\\[lg]eq?(?![A-Za-z])|\\propto)"
_BOXED = re.compile(r"[$& ]*\\(?:boxed|mathbf|boldsymbol)\{(.*)\}[$ .]*")
_TWO_IN_A_LINE = re.compile(rf"=[^=]*[\w}})] *(\\q?quad) *(?!{_RELATION}|{_OPERATOR})[\w\\][^=]*=")
_ABOUT_EVENTS = re.compile(
    r"(?:[<>≤≥]|\\[lg]eq?\b)[^\n<>]{0,200}(?:<=>|[⇔⟺]|\\iff|\\Leftrightarrow)"
)

# Of tokens, where `w` is a word or a number, `a` an accent, and `g` a group in brackets.
_NAME = r"(?:a*w|a+g)a*(?:'|[_^][wg*])*g?"
_LABEL = re.compile(rf"(?:∇(?:_[wg])?|fgg)?{_NAME}|∂?{_NAME}/∂?{_NAME}|fgg")


def lines_of(text: str) -> list[str]:
    """Those that hold anything. One that was plainly wrapped is whole again."""
    lines: list[str] = []
    open_braces = 0
    for line in re.split(_BREAK, text[: 100 * MAX_LENGTH], flags=re.VERBOSE):
        is_wrapped = lines and (
            re.match(_OPERATOR, _bare(line)) or re.search(f"(?:{_OPERATOR}|-)$", _bare(lines[-1]))
        )
        if open_braces > 0 or is_wrapped:
            lines[-1] += f" {line}"
        elif _bare(line):
            lines.append(line)
        open_braces = max(0, open_braces + line.count("{") - line.count("}"))
    return [line.strip() for line in lines]


def steps_of(text: str, *, are_statements: bool) -> list[str]:
    """The lines of a working. Raises Unreadable."""
    steps: list[str] = []
    plain = re.sub(_ANNOTATED, "=", text[: 100 * MAX_LENGTH])
    plain = re.sub(_ARROW, "\n", plain) if are_statements else plain
    lines = list(map(_unboxed, lines_of(plain)))
    if not are_statements and (remark := _ABOUT_EVENTS.search(text[: 100 * MAX_LENGTH])):
        reason = "This working is a chain of expressions. Leave out the remark on two inequalities."
        raise Unreadable(reason, remark[0], 0)
    is_listed = len(lines) > 1 and all(line.startswith("- ") for line in lines)
    for line in lines:
        before = _bare(steps[-1]) if steps else ""
        is_unfinished = bool(re.search(f"{_RELATION}$", before))
        is_minus = _bare(line).startswith(("-", "−")) and not is_unfinished
        may_go_on = is_minus and re.search(_RELATION, before) and not re.search(_RELATION, line)
        if is_listed or may_go_on:
            reason = (
                "This may be a step of its own, or not. Keep a step on one line, after its `=`."
            )
            raise Unreadable(reason, line, 0)
        if apart := _TWO_IN_A_LINE.search(line[:MAX_LENGTH]):
            raise Unreadable("This may be two steps. Give each a line.", line, apart.start(1))
        is_left_side = are_statements and before and not re.search(_RELATION, before)
        if is_unfinished or (is_left_side and re.match(_RELATION, _bare(line))):
            steps[-1] += f" {line}"
        else:
            steps.append(line)
    return steps


def one_line(text: str) -> str:
    """Of one formula, which may be wrapped. Raises Unreadable if there seem to be several."""
    whole, *later = lines_of(text) or [""]
    for line in later:
        is_open = whole.count("(") > whole.count(")") or _bare(whole).endswith(("=", ","))
        if not (is_open or _bare(line).startswith(("=", "-", "−", ")"))):
            raise Unreadable("One formula is needed, and here another begins.", line, 0)
        whole += f" {line}"
    if re.match(r"[$ ]*\([a-h]\) +[\w\\$]", whole):
        raise Unreadable("This may be the letter of a part, or a factor.", whole, 0)
    return " ".join(_unboxed(whole).split())


def _unboxed(line: str) -> str:
    """Without a box or bold type around a whole equation or inequality."""
    boxed = _BOXED.fullmatch(line)
    if not (boxed and re.search(_RELATION, boxed[1])):
        return line
    depths = accumulate((sign == "{") - (sign == "}") for sign in boxed[1])
    return boxed[1] if min(depths) >= 0 else line


def label_length(tokens: Sequence[Token]) -> int:
    """The number of tokens in a label such as `Var(X) =` or `dL/dw =` at the start, or 0."""
    depth, shape = 0, ""
    for place, token in enumerate(tokens):
        if depth == 0 and token.text in ("=", "propto", "leftarrow"):
            has_d = any(one.text.startswith(("d", "partial")) for one in tokens[:place])
            is_label = _LABEL.fullmatch(shape) and (has_d or not {"f", "/"} & set(shape))
            # `1/lambda = mean` is an equation that is yet to be solved, however it is written.
            is_inverted = re.search(r"\^[{(]?-", "".join(one.text for one in tokens[:place]))
            return place + 1 if (is_label and not is_inverted) or not shape else 0
        shape += _kind(token) if depth == 0 else ""
        depth += (token.text in CLOSING) - (token.text in CLOSING.values())
    return 0


def _kind(token: Token) -> str:
    if token.text in CLOSING:
        return "g"
    if token.kind == "accent" or (token.kind == "command" and token.text in ACCENTS):
        return "a"
    if token.kind == "command":
        return {"nabla": "∇", "partial": "∂", "frac": "f"}.get(token.text, "w")
    return token.text if token.kind == "sign" else "w"


def _bare(line: str) -> str:
    return re.sub(_IDLE, "", line[:MAX_LENGTH])
