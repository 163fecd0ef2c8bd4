"""What the importer knows while it is inside one function: variables, types and locations."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tvm
from mlir import ir

from ..passes.core import types
from ..passes.errors import Error, error_at, source_position


def location_of(node: Any) -> ir.Location:
    """Where `node` was written; without a span, where its parent was."""
    span = getattr(node, "span", None)
    if isinstance(span, tvm.ir.SequentialSpan):
        span = span.spans[-1] if span.spans else None
    if span is None or span.source_name is None:
        return ir.Location.current or ir.Location.unknown()
    return ir.Location.file(str(span.source_name.name), max(span.line, 0), max(span.column, 0))


def unsupported(message: str) -> Error:
    """An error about the node that is being imported."""
    if position := source_position(ir.Location.current or ir.Location.unknown()):
        return Error(f"{position}: error: {message}")
    return error_at(ir.InsertionPoint.current.block.owner, message)


class Scope:
    def __init__(self) -> None:
        self._values: dict[int, ir.Value] = {}
        self._defined: list[tuple[int, ir.Value | None]] = []
        self._types: dict[str, ir.Type] = {}
        # A variable is known by its address, which stays unique only while it is alive.
        self._alive: list[Any] = []

    def define(self, var: Any, value: ir.Value) -> None:
        key = var.__chandle__()
        self._alive.append(var)
        self._defined.append((key, self._values.get(key)))
        self._values[key] = value

    def knows(self, var: Any) -> bool:
        return var.__chandle__() in self._values

    def lookup(self, var: Any) -> ir.Value:
        if (value := self._values.get(var.__chandle__())) is not None:
            return value
        if tvm.tirx.is_buffer_var(var):
            raise unsupported(f"buffer `{var.name}` is used where it is not declared")
        raise unsupported(f"variable `{var.name}` is used where it is not defined")

    @contextmanager
    def nested(self, block: ir.Block | None = None) -> Iterator[None]:
        """A scope for definitions, in which ops go to the end of `block`."""
        mark = len(self._defined)
        with ir.InsertionPoint.current if block is None else ir.InsertionPoint(block):
            yield
        while len(self._defined) > mark:
            key, shadowed = self._defined.pop()
            if shadowed is None:
                del self._values[key]
            else:
                self._values[key] = shadowed

    def result_types(self, ty: Any) -> list[ir.Type]:
        """No type for TIR's ways to say "void", else one."""
        is_void = (
            ty is None
            or (isinstance(ty, tvm.ir.TupleType) and not ty.fields)
            or (isinstance(ty, tvm.ir.PrimType) and str(ty.dtype) in ("", "void"))
            or type(ty) is tvm.ir.Type
        )
        return [] if is_void else [self.type(ty)]

    def type(self, ty: Any) -> ir.Type:
        if isinstance(ty, tvm.ir.PrimType):
            dtype = str(ty.dtype)
            if dtype not in self._types:
                if (known := types.from_dtype(dtype)) is None:
                    raise unsupported(f"the dtype `{dtype or 'void'}` is not supported here")
                self._types[dtype] = known
            return self._types[dtype]
        if isinstance(ty, tvm.ir.PointerType):
            element = self.result_types(ty.element_type)
            return types.Pointer(element[0] if element else None, str(ty.storage_scope)).get()
        if isinstance(ty, tvm.ir.StringType):
            return ir.Type.parse("!tir.string")
        raise unsupported(f"values of type `{type(ty).__name__}` are not supported")
