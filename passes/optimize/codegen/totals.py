"""What all forms of a reduction share."""

from mlir import ir

from ...analysis.linear import Atom
from ...core import build, types
from ..stages.expressions import Position
from ..stages.stage import Stage
from .loops import Code
from .values import Point

ACCUMULATORS = 4
LARGE_EXPRESSION = 12
IDENTITIES = {"tir.add": -0.0, "tir.mul": 1, "tir.bitxor": 0}
"""The other combiners are idempotent, so the initial value serves."""


def wrapping(type_: ir.Type) -> ir.Type:
    """A type for partial sums, which may overflow although the sum in its own order does not."""
    return ir.IntegerType.get_unsigned(type_.width) if types.is_index(type_) else type_


def combine(combiner: str, lhs: ir.Value, rhs: ir.Value) -> ir.Value:
    return build.value(combiner, [lhs, rhs], lhs.type)


def finish(
    code: Code, stage: Stage, position: Position, axis: Atom | None, total: ir.Value
) -> None:
    """Store what the stage makes of `total`, whose lanes go along `axis`."""
    known = {code.graph.total(types.scalar_of(total.type)): total}
    point = Point(code, position, axis, types.lanes(total.type), known)
    point.store(stage.target, point.vector(stage.value))
