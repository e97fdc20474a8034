"""Ways a student hides a copied Python function while keeping what it does."""

import ast
import builtins
import re
from collections.abc import Callable
from random import Random

Block = list[ast.stmt]
Disguise = Callable[[ast.Module, Random], None]
Rule = Callable[[Block, ast.Module, Random], Block | None]

ASKED = {
    "search",
    "unique_day",
    "unique_month",
    "contains_unique_day",
    "remove_extras",
    "sort_age",
    "top_k",
}
NAMES = [
    "a",
    "b",
    "c",
    "j",
    "m",
    "n",
    "p",
    "t",
    "v",
    "y",
    "ans",
    "res",
    "result",
    "out",
    "temp",
    "val",
    "item",
    "elem",
    "cur",
    "data",
    "arr",
    "num",
    "pos",
    "idx",
    "thing",
    "entry",
    "current",
    "my_list",
    "values",
    "stuff",
    "final",
    "holder",
    "each",
    "first",
    "target",
]
HELPERS = [
    "helper",
    "solve",
    "compute",
    "do_work",
    "process",
    "get_answer",
    "inner",
    "aux",
    "work_out",
]
NOTES = [
    "check each case",
    "main part",
    "my solution",
    "this works",
    "do the next step",
    "handle this first",
    "keep track of it",
    "from the lecture",
    "work out the answer",
]
MIRROR: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}
OPPOSITE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Lt: ast.GtE,
    ast.GtE: ast.Lt,
    ast.Gt: ast.LtE,
    ast.LtE: ast.Gt,
}  # assumes a total order
EXITS = (ast.Return, ast.Continue, ast.Break, ast.Raise)
DISGUISES: dict[str, Disguise] = {}
text = ast.unparse


def code(source: str) -> Block:
    return ast.parse(source).body


def words(*nodes: ast.AST) -> set[str]:
    return {word for node in nodes for word in re.findall(r"\w+", text(node))}


def has(kinds: tuple[type[ast.AST], ...], *nodes: ast.AST) -> bool:
    return any(isinstance(part, kinds) for node in nodes for part in ast.walk(node))


def bound(*nodes: ast.AST) -> set[str]:
    parts = [part for node in nodes for part in ast.walk(node)]
    return {p.arg for p in parts if isinstance(p, ast.arg)} | {
        p.id for p in parts if isinstance(p, ast.Name) and not isinstance(p.ctx, ast.Load)
    }


def pure(*nodes: ast.AST) -> bool:
    """True if nothing is called that could change a value."""
    safe = {"len", "range", "max", "min", "abs"}
    return not has((ast.NamedExpr, ast.Yield), *nodes) and all(
        text(part.func) in safe or text(part.func).endswith((".count", ".index"))
        for node in nodes
        for part in ast.walk(node)
        if isinstance(part, ast.Call)
    )


def fresh(scope: ast.AST, chance: Random, pool: list[str] = NAMES) -> str:
    taken = words(scope)
    name = chance.choice([word for word in pool if word not in taken] or pool)
    while name in taken:
        name += str(chance.randint(1, 9))
    return name


def functions(module: ast.Module) -> list[ast.FunctionDef]:
    return [node for node in module.body if isinstance(node, ast.FunctionDef)]


def negate(test: ast.expr) -> ast.expr:
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return inner
        case ast.Compare(left, [op], right) if type(op) in OPPOSITE:
            return ast.Compare(left, [OPPOSITE[type(op)]()], right)
    return ast.UnaryOp(ast.Not(), test)


def rename(scope: ast.AST, old: str, new: str) -> None:
    for node in ast.walk(scope):
        if isinstance(node, ast.Name) and node.id == old:
            node.id = new
        elif isinstance(node, ast.arg) and node.arg == old:
            node.arg = new
        elif isinstance(node, ast.FunctionDef) and node.name == old:
            node.name = new
        elif isinstance(node, ast.Nonlocal | ast.Global):
            node.names = [new if name == old else name for name in node.names]


def whole(change: Disguise) -> Disguise:
    DISGUISES[change.__name__] = change
    return change


def local(rule: Rule) -> Rule:
    """Register a rule that is given the rest of a block and may return a new rest."""

    def change(module: ast.Module, chance: Random) -> None:
        blocks = [
            getattr(node, field, None)
            for function in functions(module)
            for node in ast.walk(function)
            for field in ("body", "orelse")
        ]
        done = False
        for block in reversed([b for b in blocks if isinstance(b, list)]):  # inner ones first
            for at in reversed(range(len(block))):
                if done and chance.random() < 0.3:  # students miss some places
                    continue
                if (new := rule(block[at:], module, chance)) is not None:
                    block[at:], done = new, True
                    ast.fix_missing_locations(module)

    DISGUISES[rule.__name__] = change
    return rule


@whole
def rename_variables(module: ast.Module, chance: Random) -> None:
    keep = {node.arg or "" for node in ast.walk(module) if isinstance(node, ast.keyword)}
    keep |= words(*(n for n in ast.walk(module) if isinstance(n, ast.Global | ast.alias)))
    keep |= set(dir(builtins)) | {function.name for function in functions(module)}
    outer = bound(*(node for node in module.body if not isinstance(node, ast.FunctionDef)))
    for function in functions(module):
        for old in sorted(bound(function) - keep - (outer - bound(function.args))):
            if old not in words(*function.args.defaults):
                rename(function, old, fresh(module, chance))


@whole
def rename_helpers(module: ast.Module, chance: Random) -> None:
    keep = {function.name for function in functions(module)}
    keep = (ASKED if keep & ASKED else keep) | set(dir(builtins)) | bound(module)
    found = {
        node.name
        for function in functions(module)
        for node in ast.walk(function)
        if isinstance(node, ast.FunctionDef)
    }
    for old in sorted(found - keep):
        rename(module, old, fresh(module, chance, HELPERS))


@whole
def reorder_functions(module: ast.Module, chance: Random) -> None:
    for at in list(range(len(module.body) - 1)) * 3:
        match module.body[at : at + 2]:
            case [ast.FunctionDef() as a, ast.FunctionDef() as b] if a.name != b.name:
                if not (b.decorator_list or b.args.defaults) and chance.random() < 0.6:
                    module.body[at : at + 2] = [b, a]


@whole
def change_docstrings(module: ast.Module, chance: Random) -> None:
    for function in functions(module):
        if ast.get_docstring(function) is None:
            function.body[:0] = code(repr(chance.choice(NOTES).capitalize() + "."))
        else:
            function.body = function.body[1:] or [ast.Pass()]


@whole
def add_dead_code(module: ast.Module, chance: Random) -> None:
    for function in functions(module):
        for _ in range(chance.randint(1, 2)):
            name = fresh(module, chance)
            line = chance.choice(
                [
                    f"{name} = 0",
                    f"{name} = []",
                    f"{name} = None",
                    "pass",
                    f"{name} = 0\n{name} += 1",
                    "if False:\n print('debug')",
                ]
            )
            at = chance.randint(ast.get_docstring(function) is not None, len(function.body))
            function.body[at:at] = code(line)


@whole
def add_unused_function(module: ast.Module, chance: Random) -> None:
    rest = chance.choice(
        [
            "(s):\n return len(s) == 0",
            "(s):\n for e in s:\n  print(e)",
            "(a, b):\n if a > b:\n  return a\n return b",
        ]
    )
    at = chance.choice([0, len(module.body)])
    module.body[at:at] = code(f"def {fresh(module, chance, HELPERS)}{rest}")


@whole
def move_into_helper(module: ast.Module, chance: Random) -> None:
    plain = [f for f in functions(module) if re.fullmatch(r"[\w, ]*", text(f.args))]
    if plain:
        function, name = chance.choice(plain), fresh(module, chance, HELPERS)
        call = f"{name}({text(function.args)})"
        helper = code(f"def {call}: pass")[0]
        assert isinstance(helper, ast.FunctionDef)
        helper.body, function.body = function.body, code(f"return {call}")
        module.body.insert(module.body.index(function), helper)


@whole
def mirror_comparisons(module: ast.Module, chance: Random) -> None:
    for node in ast.walk(module):
        match node:
            case ast.Compare(left, [op], [right]) if type(op) in MIRROR and pure(node):
                node.left, node.ops, node.comparators = right, [MIRROR[type(op)]()], [left]


@whole
def respell_defaults(module: ast.Module, chance: Random) -> None:
    hidden = bound(module) | {function.name for function in functions(module)}
    for node in ast.walk(module):
        match node:
            case ast.Call(ast.Name("range"), [stop]) if not isinstance(stop, ast.Starred):
                node.args = [ast.Constant(0), stop]
            case ast.Call(ast.Name("range"), [ast.Constant(0), stop]):
                node.args = [stop]
            case ast.Slice(None, _, None):
                node.lower = ast.Constant(0)
            case ast.Assign(_, ast.List([]) | ast.Tuple([]) as empty):
                if (kind := type(empty).__name__.lower()) not in hidden:
                    node.value = ast.Call(ast.Name(kind, ast.Load()), [], [])


@local
def swap_statements(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest:
        case [ast.Assign([ast.Name()]) as a, ast.Assign([ast.Name()]) as b, *after]:
            if pure(a, b) and not (bound(a) & words(b) or bound(b) & words(a)):
                return [b, a, *after]
    return None


@local
def swap_branches(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest[0]:
        case ast.If(test, body, [_, *_] as other):
            return [ast.If(negate(test), other, body), *rest[1:]]
    return None


@local
def add_or_drop_else(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest:
        case [ast.If(test, body, other), *after] if isinstance(body[-1], EXITS):
            if other or after:
                return (
                    [ast.If(test, body, []), *other, *after]
                    if other
                    else [ast.If(test, body, after)]
                )
    return None


@local
def nest_conditions(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest[0]:
        case ast.If(ast.BoolOp(ast.And(), [a, b]), body, []):
            return [ast.If(a, [ast.If(b, body, [])], []), *rest[1:]]
        case ast.If(a, [ast.If(b, body, [])], []):
            return [ast.If(ast.BoolOp(ast.And(), [a, b]), body, []), *rest[1:]]
    return None


@local
def skip_with_continue(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest[0]:
        case ast.For(body=[*_, ast.If(test, body, [])]) as loop:
            loop.body[-1:] = [ast.If(negate(test), [ast.Continue()], []), *body]
            return rest
    return None


@local
def respell_updates(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest[0]:  # constants and tuples only: += changes a list in place
        case ast.AugAssign(ast.Name(name), op, ast.Constant() | ast.Tuple() as step):
            value = ast.BinOp(ast.Name(name, ast.Load()), op, step)
            return code(f"{name} = {text(value)}") + rest[1:]
        case ast.Assign([ast.Name(a) as name], ast.BinOp(ast.Name(b), op, ast.Constant() as step)):
            return [ast.AugAssign(name, op, step), *rest[1:]] if a == b else None
        case ast.Expr(ast.Call(ast.Attribute(owner, "append"), [item])):
            return code(f"({text(owner)}).extend([{text(item)}])") + rest[1:]
    return None


@local
def name_a_step(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest[0]:
        case ast.Return(value) if value and not isinstance(value, ast.Name | ast.Constant):
            name = fresh(module, chance)
            return code(f"{name} = ({text(value)})\nreturn {name}") + rest[1:]
        case ast.If(test, body, other) if chance.random() < 0.4:
            name = fresh(module, chance)
            branch = ast.If(ast.Name(name, ast.Load()), body, other)
            return [*code(f"{name} = ({text(test)})"), branch, *rest[1:]]
    return None


@local
def respell_returns(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest:
        case [ast.Return(ast.Compare() as test), *_]:
            return code(f"if {text(test)}:\n return True\nelse:\n return False")
        case [ast.If(test, [ast.Return(a)], [ast.Return(b)]), *_] | [
            ast.If(test, [ast.Return(a)], []),
            ast.Return(b),
            *_,
        ] if a and b:
            direct = isinstance(test, ast.Compare) and (text(a), text(b)) == ("True", "False")
            return [ast.Return(test if direct else ast.IfExp(test, a, b))]
    return None


@local
def for_to_while(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest[0]:
        case ast.For(ast.Name(i), ast.Call(ast.Name("range"), [_] | [_, _] as ends), body, []):
            if has((ast.Continue,), *body) or not pure(*ends):
                return None
            start = text(ends[0]) if len(ends) == 2 else "0"
            stop, setup = text(ends[-1]), ""
            fixed = pure(*body) and not has((ast.AugAssign, ast.Delete, ast.Assign), *body)
            if not fixed or words(ends[-1]) & bound(rest[0]):
                name = fresh(module, chance)
                stop, setup = name, f"{name} = {stop}\n"
            home = next(f for f in functions(module) if rest[0] in ast.walk(f))
            inside = set(ast.walk(rest[0]))
            if i in bound(*body) or any(
                isinstance(n, ast.Name) and n.id == i for n in set(ast.walk(home)) - inside
            ):
                return None
            test = ast.parse(f"{i} < ({stop})", mode="eval").body
            loop = ast.While(test, body + code(f"{i} += 1"), [])
            return [*code(f"{setup}{i} = {start}"), loop, *rest[1:]]
    return None


@local
def loop_to_comprehension(rest: Block, module: ast.Module, chance: Random) -> Block | None:
    match rest:
        case [ast.Assign([ast.Name(name)], ast.List([])), ast.For(var, source, [step], []), *tail]:
            tests = []
            if isinstance(step, ast.If) and len(step.body) == 1 and not step.orelse:
                tests, step = [step.test], step.body[0]
            match step:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "append"), [item])):
                    if owner == name and name not in words(item, source, *tests):
                        new = ast.ListComp(item, [ast.comprehension(var, source, tests, 0)])
                        if not bound(var) & words(*tail):
                            return code(f"{name} = {text(new)}") + tail
    return None


def restyle(source: str, chance: Random) -> str:
    """Change the indent and add comments and blank lines, never inside a string."""
    indent, chatty = chance.choice(["    ", "    ", "  ", "\t"]), chance.choice([0, 0.15, 0.35])
    inside = {
        at
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant | ast.JoinedStr)
        for at in range(node.lineno, node.end_lineno or 0)
    }
    lines = source.split("\n")
    for at, line in enumerate(lines):
        if line and at not in inside:
            pad = indent * ((len(line) - len(line.lstrip(" "))) // 4)
            note = f"{pad}# {chance.choice(NOTES)}\n" if chance.random() < chatty else ""
            lines[at] = "\n" * (chance.random() < 0.1) + note + pad + line.lstrip(" ")
    return "\n".join(lines) + "\n"


def disguise(source: str, chance: Random, count: int) -> str:
    """Apply `count` different disguises that change the program (fewer if too few do)."""
    current = text(ast.parse(source))
    for name in chance.sample(list(DISGUISES), len(DISGUISES)):
        if count > 0:
            module = ast.parse(current)
            DISGUISES[name](module, chance)
            before, current = current, text(ast.fix_missing_locations(module))
            count -= current != before
    return restyle(current, chance)
