"""What otter's markers mean inside one cell. Each function raises ValueError for a broken one."""

import ast
import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import yaml

from grader.importing.master import without_regions
from grader.submissions.magics import as_python
from grader.submissions.reads import Reads

_UNSHOWN = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED", "#SEED")
_SOLUTION = re.compile(r"# ?SOLUTION")
_MARKED = re.compile(r"# ?(?:SOLUTION|SEED\s*$)")
_SEED_CALL = re.compile(
    r"(?m)^[ \t]*(?:\w+ *= *)?[\w.]*(?:seed|default_rng|RandomState|Random)\(.*\)"
    r"[ \t]*# ?SEED[ \t]*$\n?"
)
_BEGIN_SOLUTION = re.compile(r"\s*#+ *BEGIN SOLUTION")
_END_SOLUTION = re.compile(r"# *END SOLUTION")
_MISSPELT = re.compile(
    r"(?i)[^#\s] *# *solution(?: no prompt)? *(?::.*)?$|^\s*#+ *begin solution *$"
)
_LAST_WORD = re.compile(r"[^#\s] *# *([A-Z]{6,10}) *$")
_ASSIGNED = re.compile(r"""\s*[\w.]+(?:\[[^=#]*\]|, *[\w.]+|\.\w+)*\s*=(?!=)""")
_TEST_CONFIG = re.compile(
    r"\A[^\n]*# BEGIN TEST CONFIG[^\n]*\n(.*?)^[^\n]*# END TEST CONFIG[^\n]*$",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_HIDDEN = re.compile(r"(?i)\bhidden\b")
_HIDDEN_LINE = re.compile(r"(?im)^[ \t]*#+ *HIDDEN(?: TESTS?\b.*|[ #]*)(?:\n|\Z)")
_HIDDEN_REMARK = re.compile(r"(?m)#+ *(?:HIDDEN\b.*|(?i:hidden(?: test)? *(?::.*)?))$")
_LONG_FLOAT = re.compile(r"-?(?=[\d.]{18})\d+\.\d+(?:e[+-]\d+)?")
_PREDICATES = """all any allclose isclose array_equal equals equivalent isinstance issubclass
    callable hasattr"""


def repeated_rubric_item(text: str) -> str:
    """YAML would keep only the last of two with the same words."""
    top = yaml.compose(text)
    for key, value in top.value if isinstance(top, yaml.MappingNode) else ():
        if key.value == "rubric" and isinstance(value, yaml.MappingNode):
            items = [str(item.value) for item, _ in value.value]
            return next((item for item in items if items.count(item) > 1), "")
    return ""


def settings(text: str) -> dict[str, Any]:
    try:
        found = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", None) or "it is not YAML"
        raise ValueError(f"its settings cannot be read ({problem}). Mend them.") from None
    if not isinstance(found, dict):
        raise ValueError("its settings are not lines such as `name: q1`. Mend them.")
    return found


def without_ignored(source: str) -> str:
    source = re.sub(r"(?im)^[ \t]*#[ \t]*BEGIN[ \t]*IGNORE.*", "# BEGIN IGNORE", source)
    source = without_regions(source, "# BEGIN IGNORE", "# END IGNORE")
    if re.search(r"(?m)^[ \t#]*# IGNORE[ \t]*$", source):
        raise ValueError("otter drops a cell only if `# IGNORE` is its first line. Move it there.")
    return "\n".join(line for line in source.split("\n") if not line.rstrip().endswith("# IGNORE"))


def without_seed_calls(source: str) -> str:
    """Students do not get them, so the solution must pass its tests without them."""
    return _SEED_CALL.sub("", source)


def without_plugins(source: str) -> str:
    return without_regions(source, "# BEGIN PLUGIN", "# END PLUGIN")


def has_code(source: str) -> bool:
    """More than comments, and the dots that stand for an answer."""
    lines = (line.partition("#")[0].strip() for line in source.split("\n"))
    return any(line and not line.endswith("...") for line in lines)


def without_solutions(source: str) -> str:
    """As in otter, a `# BEGIN SOLUTION` that follows code on its line begins nothing."""
    lines, is_inside = [], False
    for line in _with_marked_statements_joined(source):
        if _BEGIN_SOLUTION.match(line):
            if is_inside:
                raise ValueError(
                    "`# BEGIN SOLUTION` stands twice with no `# END SOLUTION` between. Add one."
                )
            is_inside = True
            if "NO PROMPT" not in line:
                lines.append(_indent(line) + "...")
        elif _END_SOLUTION.search(line):
            if not is_inside:
                raise ValueError("`# END SOLUTION` has no `# BEGIN SOLUTION` above it. Add one.")
            is_inside = False
        elif not is_inside and not line.rstrip().endswith(_UNSHOWN):
            lines.append(_blanked(line))
    if is_inside:
        raise ValueError("`# BEGIN SOLUTION` has no `# END SOLUTION` below it. Add one.")
    return "\n".join(lines)


def _with_marked_statements_joined(source: str) -> list[str]:
    """A marker at either end of a statement of several lines is meant for all of it."""
    lines = source.split("\n")
    try:
        nodes = list(ast.walk(ast.parse("\n".join(as_python(source)))))
    except (SyntaxError, ValueError, RecursionError):
        return lines
    simple = (node for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body"))
    spans = [(node.lineno, node.end_lineno or 0) for node in simple]
    spans += [
        (node.lineno, (node.iter if isinstance(node, ast.For) else node.test).end_lineno or 0)
        for node in nodes
        if isinstance(node, ast.For | ast.If | ast.While)
    ]
    spans += [
        (node.lineno, node.items[-1].context_expr.end_lineno or 0)
        for node in nodes
        if isinstance(node, ast.With)
    ]
    for first, last in sorted(spans, reverse=True):
        if last < len(lines) and lines[last].lstrip().startswith("):"):
            last += 1  # the bracket around a condition is no part of it
        searched = ((n, _MARKED.search(lines[n - 1])) for n in range(first, last + 1))
        markers = {number: found for number, found in searched if found}
        marked = list(markers)
        # Below its last line of code there may be one that only closes its bracket.
        ends = {
            first,
            last,
            last - (lines[last - 1].strip() == ")" and _is_a_chain(lines[first - 1])),
        }
        is_partly_marked = 0 < len(marked) <= last - first and ends & set(marked)
        if is_partly_marked and "BEGIN PROMPT" not in lines[first - 1]:
            marker = lines[marked[0] - 1][markers[marked[0]].start() :]
            lines[first - 1 : last] = [f"{lines[first - 1].partition('#')[0]} {marker}"]
    return lines


def _is_a_chain(first_line: str) -> bool:
    """As in `result = (`, and not a call, of which only the last argument may be asked for."""
    return bool(re.match(r"\s*(?:[^=(]*=|return)\s*\(", first_line))


def misspelt_marker(source: str) -> str:
    """A line that seems meant as a solution, and that otter would hand out."""
    lines = without_solutions(source).split("\n")
    return next((line.strip() for line in lines if _is_misspelt(line)), "")


def _is_misspelt(line: str) -> bool:
    word = _LAST_WORD.search(line)
    return bool(
        _MISSPELT.search(line) or (word and get_close_matches(word[1], ["SOLUTION"], cutoff=0.8))
    )


def below_a_lone_marker(source: str) -> str:
    """A `# SOLUTION` on a line of its own hides only itself, and not the code that it heads."""
    kept = without_solutions(source).split("\n")
    lines = [line for line in source.split("\n") if has_code(line) or _SOLUTION.search(line)]
    for marker, line in pairwise(lines):
        is_inside = _indent(line).startswith(_indent(marker))
        if re.match(r"#+ ?SOLUTION", marker.strip()) and is_inside and line in kept:
            return line.strip()
    return ""


def body_below_a_marked_head(source: str) -> str:
    """A `# SOLUTION` after `for ...:` hides that line, and not the lines that it governs."""
    kept = without_solutions(source).split("\n")
    for head, line in pairwise(filter(has_code, source.split("\n"))):
        is_head = _SOLUTION.search(head) and head.partition("#")[0].rstrip().endswith(":")
        if is_head and line in kept and len(_indent(line)) > len(_indent(head)):
            return line.strip()
    return ""


def idle_condition(source: str, above: Iterable[str]) -> str:
    """One whose value nothing looks at, since it is not the test's last line."""
    body = _parse(source)
    known = [*body, *(node for code in above for node in _parse(code))]
    helpers = [one.name for one in known if isinstance(one, ast.FunctionDef) and _is_a_test(one)]
    for node in (node for statement in body for node in ast.walk(statement)):
        if not isinstance(node, ast.Expr) or node is body[-1]:
            continue
        if _is_condition(node.value) or ast.unparse(node).partition("(")[0] in helpers:
            return ast.unparse(node)
    return ""


def _is_a_test(function: ast.FunctionDef) -> bool:
    """Whether it ends by returning a condition."""
    last = function.body[-1]
    return isinstance(last, ast.Return) and bool(last.value and _is_condition(last.value))


def tests_for_equality(source: str) -> bool:
    return any(
        re.search(r"==|close\(|equals?\(", ast.unparse(last)) for last in _parse(source)[-1:]
    )


def _is_condition(value: ast.expr) -> bool:
    match value:
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in _PREDICATES.split()
        case ast.Attribute(attr=name):
            return name.startswith("is_")
    return False


def has_solution(source: str) -> bool:
    lines = source.split("\n")
    return any(_BEGIN_SOLUTION.match(line) or _SOLUTION.search(line) for line in lines)


def _blanked(line: str) -> str:
    if not _SOLUTION.search(line):
        return line
    assigned = _ASSIGNED.match(line)
    return f"{assigned[0]} ..." if assigned else _indent(line) + "..."


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def split_test(source: str) -> tuple[dict[str, Any], str]:
    """A test cell's settings, and its code."""
    about, code = _as_otter_splits_it(source)
    code, markers = _HIDDEN_LINE.subn("", code)
    code, remarks = _HIDDEN_REMARK.subn("", code)
    return about | ({"hidden": True} if markers or remarks else {}), code


def _as_otter_splits_it(source: str) -> tuple[dict[str, Any], str]:
    first, _, rest = source.partition("\n")
    if found := _TEST_CONFIG.match(source):
        return settings(found[1]), source[found.end() :]
    if "BEGIN TEST CONFIG" in first.upper():
        raise ValueError("`# BEGIN TEST CONFIG` has no `# END TEST CONFIG` below it. Add one.")
    if "BEGIN TEST CONFIG" in rest.upper():
        raise ValueError("otter reads `# BEGIN TEST CONFIG` only on the first line. Move it there.")
    if first.lstrip().startswith("#") and _HIDDEN.search(first):
        return {"hidden": True}, rest
    return {}, rest if re.fullmatch(r"(?i)[#\s]*test[#\s]*", first) else source


def is_hidden_test(source: str) -> bool:
    return bool(_HIDDEN_LINE.match(source.lstrip()) or _HIDDEN_REMARK.match(source.lstrip()))


def is_hidden_by_a_word(source: str) -> bool:
    """otter hides a test whose first line only mentions, say, a hidden layer."""
    first = source.partition("\n")[0]
    return bool(
        first.lstrip().startswith("#")
        and _HIDDEN.search(first)
        and len(re.findall(r"\w+", first)) > 3
    )


def is_uncalled(source: str) -> bool:
    """Whether it never calls a test function that it defines, so that any answer would pass."""
    return any(function.name.startswith("test") for function in _uncalled(source))


def _uncalled(source: str) -> list[ast.FunctionDef]:
    body = _parse(source)
    used = {node.id for one in body for node in ast.walk(one) if isinstance(node, ast.Name)}
    return [one for one in body if isinstance(one, ast.FunctionDef) and one.name not in used]


def with_ignored_calls(source: str, whole: str) -> str:
    """Its author's own calls were marked to be ignored. Other such lines may hold the answer."""
    uncalled = {function.name for function in _uncalled(source)}
    own = {ast.unparse(node) for node in _parse(source)}
    ignored = [node for node in _parse(whole) if ast.unparse(node) not in own]
    needed = []
    wanted: set[str] = set()
    for node in reversed(ignored):
        reads = Reads([node])
        if (reads.now & uncalled) or (reads.bound & wanted):
            needed.append(ast.unparse(node))
            wanted |= reads.now
    return "\n".join([source, *reversed(needed)])


def with_its_call(source: str) -> str:
    """A test in the exception format is a function, whose parameters are the notebook's names."""
    functions = [node for node in _parse(source) if isinstance(node, ast.FunctionDef)]
    tests = [one for one in functions if one.name.startswith("test")] or functions[:1]
    calls = []
    for function in tests:
        names = ("globals()" if one.arg == "env" else one.arg for one in function.args.args)
        calls.append(f"{function.name}({', '.join(names)})")
    own = {function.name for function in tests}
    kept = [
        one
        for one in _parse(source)
        if isinstance(one, ast.FunctionDef) or own.isdisjoint(re.findall(r"\w+", ast.unparse(one)))
    ]
    python = "\n".join(as_python(source))
    return (
        "\n".join([*(ast.get_source_segment(python, one) or "" for one in kept), *calls])
        if tests
        else source
    )


def saved_output(cell: dict[str, Any], source: str) -> str:
    """What the test showed its author. If it was never run, a condition should be true."""
    texts = [
        output.get("text", "")
        if output.get("name") == "stdout"
        else ""
        if output.get("output_type") != "execute_result"
        else output.get("data", {}).get("text/plain", "")
        for output in cell.get("outputs", [])
    ]
    if shown := "".join(map("".join, texts)):
        # Old versions of numpy showed 0.17 as 0.17000000000000001.
        return repr(float(shown)) if _LONG_FLOAT.fullmatch(shown) else shown
    match _parse(source)[-1:]:
        case [ast.Expr(value)] if _is_condition(value):
            return "True"
    return ""


def _parse(source: str) -> list[ast.stmt]:
    try:
        return ast.parse("\n".join(as_python(source))).body
    except SyntaxError as error:
        raise ValueError(f"Python cannot read this test ({error.msg}). Mend it.") from None
