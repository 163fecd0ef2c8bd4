"""CPU kernels at realistic sizes, for comparing run times with TVM's llvm back end.

Compile for the host's processor, and give both sides the same number of threads: the
scheduled kernels have parallel loops.
"""

from functools import partial

from tvm import s_tir, te, topi
from tvm.relax import op as rx

from .case import (
    Case,
    Kernel,
    Schedule,
    between,
    f32,
    make_case,
    relax_kernel,
    te_kernel,
)
from .ops import matmul, row_sum
from .scheduled import conv3x3, conv_rows, register_tile, vectorize_last

LANES = 8


def _batch_matmul(a: te.Tensor, b: te.Tensor) -> te.Tensor:
    k = te.reduce_axis((0, a.shape[2]), "k")
    shape = (a.shape[0], a.shape[1], b.shape[2])
    return te.compute(shape, lambda n, i, j: te.sum(a[n, i, k] * b[n, k, j], k), name="C")


def _column_sum(a: te.Tensor) -> te.Tensor:
    k = te.reduce_axis((0, a.shape[0]), "k")
    return te.compute((a.shape[1],), lambda j: te.sum(a[k, j], k), name="C")


def _layer_norm(x: te.Tensor, gain: te.Tensor, bias: te.Tensor) -> te.Tensor:
    rows, n = x.shape[0], int(x.shape[1])
    k, r = te.reduce_axis((0, n), "k"), te.reduce_axis((0, n), "r")
    total = te.compute((rows,), lambda i: te.sum(x[i, k], k), name="total")
    squares = te.compute((rows,), lambda i: te.sum(x[i, r] * x[i, r], r), name="squares")
    mean = te.compute((rows,), lambda i: total[i] / n, name="mean")
    scale = te.compute(
        (rows,),
        lambda i: te.rsqrt(squares[i] / n - mean[i] * mean[i] + 1e-5),
        name="scale",
    )
    return te.compute(
        x.shape,
        lambda i, j: (x[i, j] - mean[i]) * scale[i] * gain[j] + bias[j],
        name="C",
    )


def _packed_matmul(sch: s_tir.Schedule) -> None:
    packed = sch.cache_read("C", 1, "global")
    sch.transform_layout(packed, ("write", 0), lambda k, j: (j // 16, k, j % 16))
    k, j = sch.get_loops(packed)
    jo, ji = sch.split(j, [None, 16])
    sch.reorder(jo, k, ji)
    sch.vectorize(ji)
    sch.parallel(jo)
    register_tile(sch, 4, 16)


def _by_rows(sch: s_tir.Schedule) -> None:
    """Do all of a row's work together, keeping reductions in vector accumulators."""
    for block in sch.get_child_blocks(sch.get_sblock("root")):
        if sch.get(block).init is not None:
            _, lane = sch.split(sch.get_loops(block)[1], [None, 4 * LANES])
            sch.rfactor(lane, 1)
    *stages, output = sch.get_child_blocks(sch.get_sblock("root"))
    row = sch.get_loops(output)[0]
    for block in reversed(stages):
        sch.compute_at(block, row)
    sch.parallel(row)
    for block in (*stages, output):
        node, loops = sch.get(block), sch.get_loops(block)
        if node.name_hint.endswith("_rf"):
            _, lane, step = loops
            sch.reorder(step, lane)
            sch.vectorize(lane)
            sch.decompose_reduction(block, step)
        elif node.init is None and len(loops) == 2:
            sch.vectorize(sch.split(loops[1], [None, LANES])[1])


def _by_columns(sch: s_tir.Schedule) -> None:
    j, k = sch.get_loops("C")
    strip, vector, lane = sch.split(j, [None, 64, LANES])
    sch.reorder(strip, k, vector, lane)
    sch.parallel(strip)
    sch.vectorize(lane)
    sch.decompose_reduction("C", k)


def _blocked_transpose(sch: s_tir.Schedule) -> None:
    i, j = sch.get_loops(sch.get_output_blocks("root")[0])
    io, ii = sch.split(i, [None, 16])
    jo, ji = sch.split(j, [None, LANES])
    sch.reorder(io, jo, ii, ji)
    sch.parallel(io)
    sch.vectorize(ji)


def _inline_and_vectorize(sch: s_tir.Schedule) -> None:
    for block in sch.get_child_blocks(sch.get_sblock("root"))[:-1]:
        sch.compute_inline(block)
    vectorize_last(sch, LANES)


def benchmarks() -> list[Case]:
    """Each kernel twice: in the families "unscheduled" and "scheduled"."""
    rows = f32(512, 1024, fill=between(-4, 4))
    table: dict[str, tuple[Kernel, Schedule]] = {
        "matmul": (te_kernel(matmul, f32(512, 512), f32(512, 512)), _packed_matmul),
        "batch_matmul": (
            te_kernel(_batch_matmul, f32(12, 128, 64), f32(12, 64, 128)),
            partial(register_tile, rows=4, cols=16),
        ),
        "conv2d": (
            te_kernel(conv3x3, f32(1, 56, 56, 64), f32(3, 3, 64, 64)),
            partial(conv_rows, cols=4, lanes=16),
        ),
        "softmax": (te_kernel(topi.nn.softmax, rows), _by_rows),
        "layer_norm": (
            te_kernel(_layer_norm, f32(2048, 1024), f32(1024), f32(1024)),
            _by_rows,
        ),
        "gelu": (relax_kernel(rx.nn.gelu, rows), _inline_and_vectorize),
        "row_sum": (te_kernel(row_sum, f32(2048, 2048)), _by_rows),
        "column_sum": (te_kernel(_column_sum, f32(2048, 2048)), _by_columns),
        "transpose": (te_kernel(topi.transpose, f32(1000, 1200)), _blocked_transpose),
    }
    long_sums = {"matmul", "conv2d", "row_sum", "column_sum"}
    return [
        make_case(
            family,
            "llvm",
            f"bench_{name}",
            kernel,
            schedule if family == "scheduled" else None,
            tol=(1e-4, 1e-3 if name in long_sums else 1e-5),
        )
        for family in ("unscheduled", "scheduled")
        for name, (kernel, schedule) in table.items()
    ]
