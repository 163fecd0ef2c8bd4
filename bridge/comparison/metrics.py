"""What a stage's TIR declares, allocates, waits for and vectorizes."""

import math
from typing import Any

import tvm
import tvm_ffi
from tvm import s_tir, tirx

from .report import Metrics


def _bytes(buffer: Any) -> int | None:
    type_ = buffer.ty
    # With strides, the first axis spans the allocation.
    factors = [type_.shape[0], type_.strides[0]] if type_.strides else list(type_.shape)
    if not all(isinstance(factor, tirx.IntImm) for factor in factors):
        return None
    dtype = tvm_ffi.dtype(str(type_.dtype))
    bits = math.prod(int(factor.value) for factor in factors) * max(dtype.bits * dtype.lanes, 1)
    return int(-(-bits // 8))


def measure(module: Any) -> Metrics:
    declarations: list[Any] = []
    allocations: list[Any] = []
    barriers: list[Any] = []
    accessed: list[Any] = []

    def visit_call(call: Any) -> None:
        name = getattr(call.op, "name", None)
        if name == "tirx.tvm_storage_sync":
            barriers.append(call)
        elif name in ("tirx.masked_load", "tirx.masked_store"):
            accessed.append(call.args[-1].ty)

    tvm_ffi.structural_walk(
        [function.body for function in module.functions.values()],
        [
            (tirx.DeclBuffer, declarations.append),
            (tirx.AllocBuffer, lambda node: allocations.append(node.buffer)),
            (s_tir.SBlock, lambda node: allocations.extend(node.alloc_buffers)),
            (tirx.BufferStore, lambda node: accessed.append(node.value.ty)),
            (tvm.ir.TensorLoad, lambda node: accessed.append(node.ty)),
            (tvm.ir.Call, visit_call),
        ],
    )
    sizes = [_bytes(buffer) for buffer in allocations]
    dtypes = {str(type_.dtype) for type_ in accessed}
    widths = {int(dtype.rpartition("x")[2]) for dtype in dtypes if "x" in dtype}
    return Metrics(
        len(declarations),
        sum(filter(None, sizes)),
        sizes.count(None),
        len(barriers),
        (*sorted(widths),),
    )
