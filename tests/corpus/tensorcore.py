"""CUDA kernels with wmma, mma, software pipelines and asynchronous copies.

TVM emits `cp.async` for the asynchronous cases only when the pass context sets
"tirx.use_async_copy".
"""

from functools import partial
from typing import Any

from tvm import s_tir
from tvm.relax import op as rx

from .case import (
    CUDA_TARGET,
    Case,
    f16,
    f32,
    make_case,
    relax_kernel,
    te_kernel,
)
from .gpu import dlight
from .ops import dense, matmul
from .scheduled import sampled

TENSOR_CORE = (1e-3, 1e-3)


def _stage_tiles(sch: s_tir.Schedule, scope: str) -> tuple[Any, Any, Any, Any]:
    """Give each warp a 16x16 tile, staging both operands through shared memory."""
    i, j, k = sch.get_loops("C")
    by, warp, ii = sch.split(i, [None, 2, 16])
    bx, ji = sch.split(j, [None, 16])
    ko, km, ki = sch.split(k, [None, 2, 16])
    sch.reorder(by, bx, warp, ko, km, ii, ji, ki)
    sch.bind(by, "blockIdx.y")
    sch.bind(bx, "blockIdx.x")
    sch.bind(warp, "threadIdx.y")
    for operand in (0, 1):
        load = sch.cache_read("C", operand, scope)
        sch.compute_at(load, ko)
        fused = sch.fuse(*sch.get_loops(load)[-2:])
        _, y, x, lane = sch.split(fused, [None, 2, 32, 8])
        sch.bind(y, "threadIdx.y")
        sch.bind(x, "threadIdx.x")
        sch.vectorize(lane)
        sch.storage_align(load, 0, -2, 32, 8)
    return warp, ko, km, ii


def warp_tiles(
    sch: s_tir.Schedule,
    kind: str,
    scope: str = "shared",
    transposed: bool = False,
    stages: int = 0,
) -> None:
    """Tensorize block "C" with "wmma" or "mma", prefetching `stages` tiles ahead."""
    from tvm.s_tir.tensor_intrin import cuda  # slow: it parses every intrinsic

    if kind == "wmma":
        group = cuda.get_wmma_intrin_group(scope, "global", "float16", "float32", transposed)
        scopes = ["wmma.matrix_a", "wmma.matrix_b", "wmma.accumulator"]
    else:
        group = cuda.get_mma_intrin_group(
            scope, "global", "float16", "float32", False, transposed, False
        )
        scopes = ["warp"] * 3
    warp, ko, km, tile = _stage_tiles(sch, scope)
    a, b = (sch.cache_read("C", operand, scopes[operand]) for operand in (0, 1))
    sch.compute_at(a, km)
    sch.compute_at(b, km)
    store = sch.cache_write("C", 0, scopes[2])
    sch.reverse_compute_at(store, warp)
    init = sch.decompose_reduction("C", ko)
    if kind == "mma":

        def layout(i: Any, j: Any) -> tuple[Any, ...]:
            within = cuda.shared_16x16_to_ldmatrix_32x8_layout(i % 16, j % 16)
            return (i // 16, j // 16, *within)

        for block, buffer in ((a, "write"), (b, "write"), (store, "read")):
            sch.transform_layout(block, (buffer, 0), layout)
    for block, role in ((a, "load_a"), (b, "load_b"), (init, "init"), (store, "store")):
        sch.tensorize(sch.get_loops(block)[-2], group[role])
    sch.tensorize(tile, group["compute"])
    if stages:
        sch.annotate(ko, "software_pipeline_stage", [0, 0, stages])
        sch.annotate(ko, "software_pipeline_order", [0, 1, 2])
        sch.annotate(ko, "software_pipeline_async_stages", [0])


def dlight_tensorized(sch: s_tir.Schedule) -> s_tir.Schedule | None:
    """dlight's Matmul rule, which picks wmma for large float16 operands."""
    return dlight("Matmul")(sch)


def cases() -> list[Case]:
    case = partial(make_case, "tensorcore", "cuda", tol=TENSOR_CORE)
    product = te_kernel(matmul, f16(64, 128), f16(128, 48))
    return [
        case("wmma", product, partial(warp_tiles, kind="wmma")),
        case("mma_ldmatrix", product, partial(warp_tiles, kind="mma")),
        case(
            "mma_async_pipeline",
            product,
            partial(warp_tiles, kind="mma", scope="shared.dyn", stages=2),
        ),
        case(
            "dlight_wmma_symbolic",
            relax_kernel(
                lambda x, w: rx.matmul(x, w, out_dtype="float32"),
                f16(1, "n", 128),
                f16(128, 128),
                n=70,
            ),
            dlight_tensorized,
        ),
        case(
            "sampled_async_pipeline",
            te_kernel(dense, f32(32, 96), f32(48, 96)),
            sampled(10, CUDA_TARGET, pipelined=True),
        ),
    ]
