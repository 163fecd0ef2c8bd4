"""What the exporter knows while it is inside one function: variables, types and spans."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import tvm
import tvm_ffi
from mlir import ir
from tvm import tirx

from ..dialect import tir
from ..dialect.native import Op
from ..importer import marks
from ..passes.core import attributes, query, types
from ..passes.errors import source_position
from .placement import Placement

VOID_TYPES = {
    "tuple": tvm.ir.TupleType([]),
    "prim": tvm.ir.PrimType("void"),
    "missing": tvm.ir.Type.missing(),
}


def mark(op: Op, name: str, default: Any = None) -> Any:
    return attributes.decode(op.attributes[name]) if name in op.attributes else default


def span_of(op: Op) -> Any:
    if (position := source_position(op.location)) is None:
        return None
    file, line, column = position.rsplit(":", 2)
    return tvm.ir.Span(tvm.ir.SourceName(file), int(line), int(line), int(column), int(column))


@dataclass
class ModuleScope:
    functions: dict[str, Any]
    """The `GlobalVar` of each function."""
    types: dict[ir.Type, Any] = field(default_factory=dict)
    shared: dict[int, Any] = field(default_factory=dict)
    """The variables that the source defined more than once, by their number."""
    let_values: dict[Any, Any] = field(default_factory=dict)


@dataclass
class _Isolation:
    """A block with axes. TIR forbids it to name the variables of the loops around it."""

    block: Op
    copies: dict[ir.Value, Any] = field(default_factory=dict)
    bindings: list[Any] = field(default_factory=list)


class Scope:
    def __init__(self, function: Op, module: ModuleScope) -> None:
        self.module, self.placement = module, Placement(function)
        self._variables: dict[ir.Value, Any] = {}
        self._visible: set[Any] = set()
        self._loop_depths: dict[ir.Value, int] = {}
        self._isolations: list[_Isolation] = []

    def define(self, value: ir.Value, var: Any = None, *, may_share: bool = True) -> Any:
        """Make `var`, or a new variable, stand for `value` until the scope ends."""
        if var is None:
            var = tvm.ir.Var(query.name_of(value) or "v", self.type(value.type))
        if may_share:
            var = self._shared(value, var)
        self._variables[value] = var
        self._visible.add(var.__chandle__())
        if isinstance(query.definer(value), tir.ForOp):
            self._loop_depths[value] = len(self._isolations)
        return var

    def _shared(self, value: ir.Value, var: Any) -> Any:
        op = query.definer(value)
        position = query.position(value) if isinstance(value.owner, ir.Block) else 0
        numbers = mark(op, marks.SHARED_VARIABLES, [])
        if position >= len(numbers) or numbers[position] < 0:
            return var
        earlier = self.module.shared.setdefault(numbers[position], var)
        # A launch inside a launch of the same axis has the same index; all else would hide it.
        hides = earlier.__chandle__() in self._visible and not isinstance(op, tir.LaunchThreadOp)
        return earlier if not hides and tvm_ffi.structural_equal(earlier.ty, var.ty) else var

    def lookup(self, value: ir.Value) -> Any:
        """The variable that stands for `value` here, else None."""
        var = self._variables.get(value)
        depth = self._loop_depths.get(value, len(self._isolations))
        if var is None or depth >= len(self._isolations):
            return var
        isolation = self._isolations[depth]
        if value not in isolation.copies:
            isolation.copies[value] = tvm.ir.Var(var.name, var.ty)
            isolation.bindings.append(tirx.Bind(isolation.copies[value], var))
        return isolation.copies[value]

    @contextmanager
    def nested(self) -> Iterator[None]:
        count = len(self._variables)
        try:
            yield
        finally:
            while len(self._variables) > count:
                self._visible.discard(self._variables.popitem()[1].__chandle__())

    @contextmanager
    def inside_block(self, block: Op) -> Iterator[list[Any]]:
        """Gives the statements that must come before the block, once it has been exported."""
        isolation = _Isolation(block)
        isolates = len(block.bindings) and marks.VERBATIM not in block.attributes
        self._isolations += [isolation] * bool(isolates)
        with self.nested():
            yield isolation.bindings
        if isolates:
            self._isolations.pop()

    def type(self, type_: ir.Type) -> Any:
        if (known := self.module.types.get(type_)) is None:
            known = self.module.types[type_] = _export_type(type_)
        return known

    def result_type(self, op: Op, void: str = "prim") -> Any:
        if len(op.results):
            return self.type(op.results[0].type)
        return VOID_TYPES[mark(op, marks.VOID, void)]


def _export_type(type_: ir.Type) -> Any:
    if types.is_number(type_):
        return tvm.ir.PrimType(types.to_dtype(type_))
    if types.is_string(type_):
        return tvm.ir.StringType()
    pointer = types.Pointer() if types.is_tensor(type_) else types.Pointer.of(type_)
    element = VOID_TYPES["prim"] if pointer.element is None else _export_type(pointer.element)
    return tvm.ir.PointerType(element, pointer.scope)
