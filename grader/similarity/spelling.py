"""One spelling for code that can be written in several. The result is compared, and never run."""

import ast
from typing import Any

_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    **{ast.Eq: ast.NotEq, ast.In: ast.NotIn, ast.Is: ast.IsNot, ast.Lt: ast.GtE, ast.LtE: ast.Gt}
}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_NEGATIVE = (ast.NotEq, ast.NotIn, ast.IsNot, ast.LtE)
_EMPTY: dict[str, Any] = {"list": ast.List, "tuple": ast.Tuple}


class Respeller(ast.NodeTransformer):
    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        target = node.target
        read = ast.Name(target.id, ast.Load()) if isinstance(target, ast.Name) else target
        return ast.copy_location(ast.Assign([target], ast.BinOp(read, node.op, node.value)), node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.copy_location(ast.Pass(), node)
        return self.visit(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Assign(self, node: ast.Assign) -> Any:
        """`a, b = 0, 1` is two statements, but `a, b = b, a` is one."""
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                if not names_in(node.targets[0]) & names_in(node.value):
                    pairs = zip(targets, values, strict=True)
                    parts = (ast.Assign([target], value) for target, value in pairs)
                    return [self.generic_visit(ast.copy_location(one, node)) for one in parts]
            case ast.Assign(targets, ast.IfExp()):
                return self._branched(node, lambda value: ast.Assign(targets, value))
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> Any:
        if isinstance(node.value, ast.IfExp):
            return self._branched(node, ast.Return)
        return self.generic_visit(node)

    def _branched(self, node: Any, statement: Any) -> Any:
        choice = node.value
        yes, no = (ast.copy_location(statement(one), node) for one in (choice.body, choice.orelse))
        return self.visit(ast.copy_location(ast.If(choice.test, [yes], [no]), node))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        self.generic_visit(node)
        return negated(node.operand) if isinstance(node.op, ast.Not) else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [ast.Eq() | ast.Is()], [ast.Constant(bool(truth))]):
                return left if truth else negated(left)
            case ast.Compare(ast.Call(ast.Name("len"), [inner]), [sign], [ast.Constant(0)]):
                if isinstance(sign, ast.Eq | ast.NotEq | ast.Gt):
                    return negated(inner) if isinstance(sign, ast.Eq) else inner
        return _leftwards(node)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("range"), [ast.Constant(0), end, *step]) if _is_one(step):
                node.args = [end]
            case ast.Call(ast.Name("range"), [start, end, *step]) if _is_one(step):
                node.args = [start, end]
            case ast.Call(ast.Name(name), [], []) if name in _EMPTY:
                return _EMPTY[name]([], ast.Load())
        return node

    def visit_Slice(self, node: ast.Slice) -> Any:
        if isinstance(node.lower, ast.Constant) and node.lower.value == 0:
            node.lower = None
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        """`xs.append(x)` is `xs = xs + [x]`."""
        self.generic_visit(node)
        match node.value:
            case ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" as verb), [added]):
                more = ast.List([added], ast.Load()) if verb == "append" else added
                value = ast.BinOp(ast.Name(name, ast.Load()), ast.Add(), more)
                return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), node)
        return node


def negated(test: ast.expr) -> ast.expr:
    match test:
        case ast.UnaryOp(ast.Not(), inner):
            return inner
        case ast.Compare(left, [sign], right):
            return _leftwards(ast.Compare(left, [_OPPOSITES[type(sign)]()], right))
        case ast.BoolOp(word, parts):
            other = ast.Or() if isinstance(word, ast.And) else ast.And()
            return ast.BoolOp(other, [negated(part) for part in parts])
    return ast.UnaryOp(ast.Not(), test)


def is_negative(test: ast.expr) -> bool:
    """Of a condition and its opposite, this holds for just one."""
    match test:
        case ast.UnaryOp(ast.Not()) | ast.BoolOp(ast.Or()):
            return True
        case ast.Compare(_, [sign]):
            return isinstance(sign, _NEGATIVE)
    return False


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _leftwards(node: ast.Compare) -> ast.Compare:
    if len(node.ops) == 1 and (mirrored := _MIRRORED.get(type(node.ops[0]))):
        return ast.Compare(node.comparators[0], [mirrored()], [node.left])
    return node


def _is_one(step: list[ast.expr]) -> bool:
    return all(isinstance(one, ast.Constant) and one.value == 1 for one in step)
