"""One spelling for code that can be written in several. The result is compared, and never run."""

import ast
from typing import Any

_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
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
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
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

    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        if len(node.ops) == 1 and (mirrored := _MIRRORED.get(type(node.ops[0]))):
            return ast.Compare(node.comparators[0], [mirrored()], [node.left])
        return node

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


def names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _is_one(step: list[ast.expr]) -> bool:
    return all(isinstance(one, ast.Constant) and one.value == 1 for one in step)
