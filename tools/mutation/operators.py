"""The errors that can be planted at one node of Python source, each with its kind."""

import ast
import re
from collections.abc import Iterator
from copy import copy
from typing import Any

Change = tuple[str, ast.AST]

INVERSE = "planted_inverse"  # the name under which a mutated module finds `inverse_of`
PRECISION = re.compile(r"P|tau|(bias_)?precision|[Ll]ambda_?\w*|sigma\w*")
ARITHMETIC: dict[type, tuple[str, type]] = {
    ast.Add: ("sign", ast.Sub),
    ast.Sub: ("sign", ast.Add),
    ast.Mult: ("factor", ast.Div),
    ast.Div: ("factor", ast.Mult),
}
COMPARISONS: dict[type, tuple[str, type]] = {
    ast.Lt: ("limit", ast.LtE),
    ast.LtE: ("limit", ast.Lt),
    ast.Gt: ("limit", ast.GtE),
    ast.GtE: ("limit", ast.Gt),
    ast.Eq: ("condition", ast.NotEq),
    ast.NotEq: ("condition", ast.Eq),
}
# The printer and the prover hold signs and ranges as text.
SIGNS = {"+": "-", "-": "+", "+ ": "- ", "- ": "+ "}
RELATIONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
INDICES = {"i": "l", "l": "i", "j": "m", "m": "j", "t": "f", "f": "t", "a": "b", "b": "a"}


def changes(node: ast.AST, parent: ast.AST, names: set[str]) -> Iterator[Change]:
    """Each replacement for the node. `names` are the names in use around it."""
    yield from _arithmetic(node)
    yield from _transposes(node)
    yield from _indices(node, names)
    yield from _limits(node)
    yield from _precisions(node, parent)


def _with(node: Any, **fields: Any) -> Any:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _arithmetic(node: ast.AST) -> Iterator[Change]:
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in ARITHMETIC:
        kind, other = ARITHMETIC[type(node.op)]
        yield kind, _with(node, op=other())
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            yield "sign", operand
        case ast.Constant(str(text)) if text in SIGNS:
            yield "sign", ast.Constant(SIGNS[text])
        case ast.BinOp(left, ast.Mult(), right):
            yield from (("factor", left), ("factor", right))
    if isinstance(node, ast.BinOp):
        for side in "left", "right":
            match getattr(node, side):
                case ast.Constant(int(number) | float(number)):
                    yield "factor", _with(node, **{side: ast.Constant(number + 1)})


def _transposes(node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Attribute(value, "T"):
            yield "transpose", value
        case ast.BinOp(left, ast.MatMult(), right):
            yield "transpose", _with(node, left=right, right=left)
        case ast.Subscript(_, ast.Tuple([*front, a, b]) as key):
            yield "transpose", _with(node, slice=_with(key, elts=[*front, b, a]))


def _indices(node: ast.AST, names: set[str]) -> Iterator[Change]:
    match node:
        case ast.keyword("axis", ast.Constant(0 | 1 as axis)):
            yield "index", _with(node, value=ast.Constant(int(not axis)))
        case ast.Subscript(_, key):
            items = key.elts if isinstance(key, ast.Tuple) else [key]
            for place, item in enumerate(items):
                for kind, other in _other_subscripts(item, names):
                    new = [*items[:place], other, *items[place + 1 :]]
                    yield kind, _with(node, slice=_with(key, elts=new) if new[1:] else other)


def _other_subscripts(item: ast.expr, names: set[str]) -> Iterator[tuple[str, ast.expr]]:
    match item:
        case ast.Constant(int(number)):
            yield "index", ast.Constant(number - 1 if number else 1)
        case ast.Name(name) if name in INDICES:
            # An index is mistaken for one of the same size, or for its neighbour in the alphabet.
            for other in sorted(names & {INDICES[name], {"i": "j", "j": "i"}.get(name, "")}):
                yield "index", ast.Name(other, ast.Load())
        case ast.Slice():
            for end in "lower", "upper":
                if limit := getattr(item, end):
                    yield "limit", _with(item, **{end: _plus(limit, 1)})


def _plus(node: ast.expr, number: int) -> ast.expr:
    return ast.BinOp(node, ast.Add() if number > 0 else ast.Sub(), ast.Constant(abs(number)))


def _limits(node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Compare(_, [comparison]) if type(comparison) in COMPARISONS:
            kind, other = COMPARISONS[type(comparison)]
            yield kind, _with(node, ops=[other()])
        case ast.BoolOp(joint):
            yield "condition", _with(node, op=ast.Or() if isinstance(joint, ast.And) else ast.And())
        case ast.Constant(str(text)) if text in RELATIONS:
            yield "limit", ast.Constant(RELATIONS[text])
        case ast.Call(ast.Name("range"), [stop]):
            yield "limit", _with(node, args=[_plus(stop, -1)])
        case ast.Call(ast.Name("range"), [start, stop, *step]):
            yield "limit", _with(node, args=[_plus(start, 1), stop, *step])
        case ast.Call(ast.Name("sum_over" | "product_over"), [ast.Name() as index, *rest]):
            from_two = ast.Compare(index, [ast.Gt()], [ast.Constant(1)])
            yield "limit", _with(node, args=[from_two, *rest])


def _precisions(node: ast.AST, parent: ast.AST) -> Iterator[Change]:
    match node, parent:
        case ast.Call(ast.Name("inverse") | ast.Attribute(_, "inv"), [matrix]), _:
            yield "precision", matrix
        case ast.Name(name, ast.Load()) as used, ast.BinOp() | ast.AugAssign() | ast.Call():
            if PRECISION.fullmatch(name):
                yield "precision", ast.Call(ast.Name(INVERSE, ast.Load()), [used], [])
