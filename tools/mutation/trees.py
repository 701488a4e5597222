"""The errors that can be planted in an expression of `fmtheory.notation`, each with its kind."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from typing import Any

from fmtheory.notation import inverse
from fmtheory.notation import tree as t
from fmtheory.notation.tree import Index, Node, NotationError

KINDS = ("sign", "factor", "transpose", "index", "limit", "precision")
PRECISION = re.compile(r"P|(tau|lambda|Lambda|sigma).*")
OFF_BY_ONE = {">": ">=", ">=": ">", "<": "<=", "<=": "<", "!=": ">"}
Build = Callable[[], Node]  # it raises NotationError if the shapes no longer fit


def errors(node: Node, indices: list[Index]) -> Iterator[tuple[str, Build]]:
    """Each way to get one part wrong, in definitions too. `indices` may be mistaken for others."""
    with suppress(NotationError):  # the name of an array with three axes has no shape
        yield from _here(node, indices)
    if isinstance(node, t.Add):
        for place, (_, term) in enumerate(node.terms):
            for kind, build in errors(term, indices):
                yield kind, partial(_with_term, node, place, 1, build)
    elif isinstance(node, t.Operation):
        for field in fields(node):  # type: ignore[arg-type]
            if isinstance(child := getattr(node, field.name), Node):
                for kind, build in errors(child, indices):
                    yield kind, partial(_with_child, node, field.name, build)


def _with_term(node: t.Add, place: int, flip: int, build: Build) -> Node:
    changed = (flip * node.terms[place][0], build())
    return t.Add((*node.terms[:place], changed, *node.terms[place + 1 :]))


def _with_child(node: Any, field: str, build: Build) -> Node:
    return replace(node, **{field: build()})


def _here(node: Node, indices: list[Index]) -> Iterator[tuple[str, Build]]:
    match node:
        case t.Add(terms):
            for place, (_, term) in enumerate(terms):
                yield "sign", partial(_with_term, node, place, -1, partial(t.as_node, term))
        case t.Number(value):
            yield "factor", partial(t.Number, value + 1)
        case t.Product(left, right) | t.Dot(left, right):
            yield "sign", node.__neg__
            yield "factor", partial(t.Product, t.as_node(2), node)
            if t.SCALAR not in (left.shape, right.shape) and isinstance(node, t.Product):
                yield "transpose", partial(t.Product, right, left)
        case t.Sum(over):
            wrong = t.Range(over.index, ">", 1)
            if over.relation:
                wrong = replace(over, relation=OFF_BY_ONE[over.relation])
            yield "limit", partial(replace, node, over=wrong)
        case t.Call("inverse", matrix):
            yield "precision", lambda: matrix
        case t.Entry(name) | t.Named(name):
            yield from _subscripts(node, indices)
            if PRECISION.fullmatch(name):
                yield "precision", lambda: inverse(node) if node.shape[0] else 1 / node
    if node.shape[0] and node.shape[0] == node.shape[1]:
        yield "transpose", lambda: node.T


def _subscripts(node: Any, indices: list[Index]) -> Iterator[tuple[str, Build]]:
    field, own = "indices" if isinstance(node, t.Entry) else "arguments", node.indices
    for place, index in enumerate(own):
        for other in indices if isinstance(index, Index) else []:
            if other.size == index.size and other is not index and other.name != index.name:
                changed = (*own[:place], other, *own[place + 1 :])
                yield "index", partial(replace, node, **{field: changed})
    if len(own) == 2 and len({getattr(index, "size", index) for index in own}) == 1:
        yield "transpose", partial(replace, node, **{field: own[::-1]})
