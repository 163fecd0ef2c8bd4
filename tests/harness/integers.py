"""Evaluates the dialect's integer expressions and loops by brute force, on NumPy arrays."""

import numpy as np

from tirbridge.dialect import tir
from tirbridge.passes.core import query


def _truncated(a, b):
    return np.sign(a) * np.sign(b) * (np.abs(a) // np.abs(b))


_OPERATIONS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "floordiv": np.floor_divide,
    "floormod": np.mod,
    "div": _truncated,
    "mod": np.fmod,
    "min": np.minimum,
    "max": np.maximum,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "bitand": np.bitwise_and,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "cast": lambda a: a,
    "select": np.where,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
}


def evaluate(value, points):
    """`points` maps each variable, or its name, to its values, and a buffer's name to a reader."""
    for key in (value, query.name_of(value)):
        if key in points:
            return points[key]
    op = value.owner
    if isinstance(op, tir.ConstantOp):
        return np.int64(query.constant(value))
    if isinstance(op, tir.LoadOp):
        return points[query.name_of(op.buffer)](*(evaluate(i, points) for i in op.indices))
    name = op.predicate.value if isinstance(op, tir.CmpOp) else op.operation.name[4:]
    return _OPERATIONS[name](*(evaluate(operand, points) for operand in op.operands))


def iterations(op, points):
    """The number of iterations of the loops around `op`, and `points` at each of them."""
    count = max((np.size(values) for values in points.values()), default=1)
    for loop in reversed([k for k in query.ancestors(op) if isinstance(k, tir.ForOp)]):
        extents = np.broadcast_to(np.maximum(evaluate(loop.extent, points), 0), count)
        points = {
            k: v if callable(v) else np.repeat(np.broadcast_to(v, count), extents)
            for k, v in points.items()
        }
        count = int(extents.sum())
        counters = np.arange(count) - np.repeat(np.cumsum(extents) - extents, extents)
        points[query.variable(loop)] = evaluate(loop.min, points) + counters
    return count, points
