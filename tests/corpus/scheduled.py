"""CPU kernels after hand schedules and after MetaSchedule sampling."""

# TVMScript writes parameter types as calls.
# mypy: disable-error-code="valid-type"

from functools import cache, partial
from typing import Any

import tvm
from tvm import s_tir, te, topi
from tvm.relax import op as rx
from tvm.s_tir import meta_schedule as ms
from tvm.script import tirx as T

from .case import (
    EXACT,
    HALF,
    LONG_SUM,
    Case,
    Schedule,
    f16,
    f32,
    make_case,
    relax_kernel,
    te_kernel,
    tensor,
)
from .ops import dense, matmul, row_argmax, row_sum

CPU_TARGET = {"kind": "llvm", "num-cores": 4}
"""Names no processor, so that sampling gives the same schedule on every host."""


def sampled(seed: int, target: dict[str, Any] = CPU_TARGET, pipelined: bool = False) -> Schedule:
    """Draw one schedule, post-processed, from MetaSchedule's design space.

    `pipelined` chooses between the spaces with a software pipeline and those without.
    The first draw in a process is slow, as TVM then parses all its tensor intrinsics.
    """

    def schedule(start: s_tir.Schedule) -> s_tir.Schedule:
        context = ms.TuneContext(
            start.mod,
            target=tvm.target.Target(target),
            space_generator="post-order-apply",
            rand_state=seed,
            num_threads=1,
        )
        spaces = [
            space
            for space in context.generate_design_space()
            if ("software_pipeline" in str(space.trace)) == pipelined
        ]
        for attempt in range(200):
            sch = s_tir.Schedule(start.mod, seed=seed * 1000 + attempt)
            undecided = s_tir.Trace(spaces[(seed + attempt) % len(spaces)].trace.insts, {})
            undecided.apply_to_schedule(sch, remove_postproc=True)
            sch.enter_postproc()
            if all(step.apply(sch) for step in context.space_generator.postprocs):
                return sch
        raise RuntimeError(f"seed {seed} gave no valid schedule")

    return schedule


def scale_shift(x: te.Tensor, y: te.Tensor) -> te.Tensor:
    return te.compute(x.shape, lambda *i: x[i] * y[i] + x[i], name="C")


def blur(x: te.Tensor) -> te.Tensor:
    """A separable three-point stencil in blocks "B" and "C"."""
    rows, cols = x.shape
    b = te.compute((rows, cols - 2), lambda i, j: x[i, j] + x[i, j + 1] + x[i, j + 2], name="B")
    return te.compute(
        (rows - 2, cols - 2), lambda i, j: b[i, j] + b[i + 1, j] + b[i + 2, j], name="C"
    )


def conv3x3(x: te.Tensor, w: te.Tensor) -> te.Tensor:
    """A same-size NHWC convolution in blocks "pad" and "C"."""
    pad = topi.nn.pad(x, (0, 1, 1, 0), name="pad")
    r, s = te.reduce_axis((0, 3), "r"), te.reduce_axis((0, 3), "s")
    c = te.reduce_axis((0, x.shape[3]), "c")
    return te.compute(
        (*x.shape[:3], w.shape[3]),
        lambda n, h, v, o: te.sum(pad[n, h + r, v + s, c] * w[r, s, c, o], [r, s, c]),
        name="C",
    )


def vectorize_last(sch: s_tir.Schedule, lanes: int = 8) -> None:
    """Vectorize the last loop of the output and run the first in parallel."""
    (block,) = sch.get_output_blocks("root")
    _, inner = sch.split(sch.get_loops(block)[-1], [None, lanes])
    sch.vectorize(inner)
    sch.parallel(sch.get_loops(block)[0])


def register_tile(sch: s_tir.Schedule, rows: int = 4, cols: int = 8) -> None:
    """Accumulate a tile of a matmul in a local buffer."""
    *batch, i, j, k = sch.get_loops("C")
    io, ii = sch.split(i, [None, rows])
    jo, ji = sch.split(j, [None, cols])
    sch.reorder(jo, io, k, ii, ji)
    store = sch.cache_write("C", 0, "local")
    sch.reverse_compute_at(store, io)
    sch.vectorize(sch.get_loops(store)[-1])
    sch.unroll(ii)
    sch.vectorize(ji)
    sch.parallel(sch.fuse(*batch, jo))
    sch.decompose_reduction("C", k)


def _tile(sch: s_tir.Schedule) -> None:
    i, j, k = sch.get_loops("C")
    io, ii = sch.split(i, [None, 4])
    jo, ji = sch.split(j, [None, 8])
    ko, ki = sch.split(k, [None, 3])
    sch.reorder(io, jo, ko, ii, ki, ji)
    sch.unroll(ki)


def _pack_b(sch: s_tir.Schedule) -> None:
    packed = sch.cache_read("C", 1, "global")
    sch.transform_layout(packed, ("write", 0), lambda k, j: (j // 8, k, j % 8))
    register_tile(sch)


def _padded_layout(sch: s_tir.Schedule) -> None:
    sch.transform_layout("B", ("write", 0), lambda i, j: (j // 4, i, j % 4), pad_value=0.0)


def _aligned_cache(sch: s_tir.Schedule) -> None:
    i, _, _ = sch.get_loops("C")
    io, _ = sch.split(i, [None, 4])
    cached = sch.cache_read("C", 0, "local")
    sch.compute_at(cached, io)
    sch.storage_align(cached, 0, 0, 16, 1)


def _overlapped_tiles(sch: s_tir.Schedule) -> None:
    i, j = sch.get_loops("C")
    io, ii = sch.split(i, [None, 4])
    jo, ji = sch.split(j, [None, 8])
    sch.reorder(io, jo, ii, ji)
    sch.compute_at("B", jo)
    sch.vectorize(ji)
    sch.parallel(sch.fuse(io, jo))


def _rolling(sch: s_tir.Schedule) -> None:
    io, _ = sch.split(sch.get_loops("C")[0], [None, 4])
    sch.compute_at("B", io)
    sch.rolling_buffer("B", 0)


def _rfactor(sch: s_tir.Schedule, vectorize: bool) -> None:
    ko, ki = sch.split(sch.get_loops("C")[1], [None, 8])
    partial_sums = sch.rfactor(ki if vectorize else ko, 1)
    _, outer, inner = sch.get_loops(partial_sums)
    if vectorize:
        sch.vectorize(inner)
    else:
        sch.parallel(outer)


def conv_rows(sch: s_tir.Schedule, cols: int = 3, lanes: int = 8) -> None:
    """Compute `conv3x3` a row at a time, with a register tile of outputs."""
    n, h, w, o, r, s, c = sch.get_loops("C")
    wo, wi = sch.split(w, [None, cols])
    oo, oi = sch.split(o, [None, lanes])
    sch.reorder(n, h, oo, wo, r, s, c, wi, oi)
    store = sch.cache_write("C", 0, "local")
    sch.reverse_compute_at(store, wo)
    sch.vectorize(sch.get_loops(store)[-1])
    sch.compute_at("pad", h)
    sch.vectorize(sch.split(sch.get_loops("pad")[-1], [None, 4])[1])
    sch.unroll(wi)
    sch.vectorize(oi)
    sch.parallel(sch.fuse(n, h))
    sch.decompose_reduction("C", r)


def _pad_einsum(sch: s_tir.Schedule) -> None:
    sch.pad_einsum("C", [4, 8, 4])
    _tile(sch)


@cache
def _outer_product_intrinsic() -> str:
    @T.prim_func(s_tir=True)
    def description(
        A: T.Buffer((4, 4), "float32", offset_factor=1),
        B: T.Buffer((4, 8), "float32", offset_factor=1),
        C: T.Buffer((4, 8), "float32", offset_factor=1),
    ):
        with T.sblock("root"):
            T.reads(C[0:4, 0:8], A[0:4, 0:4], B[0:4, 0:8])
            T.writes(C[0:4, 0:8])
            for i, j, k in T.grid(4, 8, 4):
                with T.sblock("update"):
                    vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                    C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

    @T.prim_func(s_tir=True)
    def implementation(a: T.handle, b: T.handle, c: T.handle):
        lda, ldb, ldc = T.int32(), T.int32(), T.int32()
        A = T.match_buffer(a, (4, 4), "float32", offset_factor=1, strides=(lda, 1))
        B = T.match_buffer(b, (4, 8), "float32", offset_factor=1, strides=(ldb, 1))
        C = T.match_buffer(c, (4, 8), "float32", offset_factor=1, strides=(ldc, 1))
        with T.sblock("root"):
            T.reads(C[0:4, 0:8], A[0:4, 0:4], B[0:4, 0:8])
            T.writes(C[0:4, 0:8])
            for k in T.unroll(4):
                for i in T.unroll(4):
                    C[i, T.ramp(0, 1, 8)] += T.broadcast(A[i, k], 8) * B[k, T.ramp(0, 1, 8)]

    name = "corpus_outer_product_4x8x4"
    s_tir.TensorIntrin.register(name, description, implementation, override=True)
    return name


def _tensorize(sch: s_tir.Schedule) -> None:
    i, j, k = sch.get_loops("C")
    io, ii = sch.split(i, [None, 4])
    jo, ji = sch.split(j, [None, 8])
    ko, ki = sch.split(k, [None, 4])
    sch.reorder(io, jo, ko, ii, ji, ki)
    sch.decompose_reduction("C", ko)
    sch.tensorize(ii, _outer_product_intrinsic())


def cases() -> list[Case]:
    case = partial(make_case, "scheduled", "llvm")
    even = te_kernel(matmul, f32(16, 20), f32(20, 24))
    ragged = te_kernel(matmul, f32(13, 17), f32(17, 19))
    stencil = te_kernel(blur, f32(18, 23))
    conv = te_kernel(conv3x3, f32(1, 7, 9, 4), f32(3, 3, 4, 16))
    return [
        case(
            "vectorize_tail",
            te_kernel(scale_shift, f32(5, 37), f32(5, 37)),
            vectorize_last,
        ),
        case(
            "vectorize_symbolic_float16",
            te_kernel(scale_shift, f16("m", "n"), f16("m", "n"), m=3, n=29),
            vectorize_last,
            tol=HALF,
        ),
        case(
            "vectorize_math",
            te_kernel(topi.tanh, f32(6, 32)),
            vectorize_last,
        ),
        case(
            "vectorize_transpose",
            te_kernel(topi.transpose, tensor("int16", 24, 7)),
            vectorize_last,
            tol=EXACT,
        ),
        case("tile_ragged", ragged, _tile),
        case("register_tile", even, register_tile),
        case("register_tile_ragged", ragged, register_tile),
        case("packed_layout", even, _pack_b),
        case("padded_layout", stencil, _padded_layout),
        case("storage_align", ragged, _aligned_cache),
        case("pad_einsum", ragged, _pad_einsum),
        case("compute_at_overlap", stencil, _overlapped_tiles),
        case("rolling_buffer", stencil, _rolling),
        case(
            "rfactor_sum",
            te_kernel(row_sum, f32(5, 100)),
            partial(_rfactor, vectorize=True),
        ),
        case(
            "rfactor_argmax",
            te_kernel(row_argmax, f32(5, 64)),
            partial(_rfactor, vectorize=False),
            tol=EXACT,
        ),
        case("conv_rows", conv, conv_rows),
        case("tensorize", even, _tensorize),
        case(
            "sampled_matmul_bias_relu",
            relax_kernel(
                lambda a, b, c: rx.nn.relu(rx.matmul(a, b) + c),
                f32(24, 36),
                f32(36, 40),
                f32(40),
            ),
            sampled(1),
        ),
        case(
            "sampled_dense_int8",
            te_kernel(
                partial(dense, dtype="int32"),
                tensor("int8", 12, 48),
                tensor("int8", 32, 48),
            ),
            sampled(2),
        ),
        case(
            "sampled_conv2d",
            relax_kernel(
                lambda x, w: rx.nn.conv2d(x, w, padding=1),
                f32(1, 4, 12, 12),
                f32(8, 4, 3, 3),
            ),
            sampled(3),
        ),
        case("sampled_softmax", relax_kernel(rx.nn.softmax, f32(12, 96)), sampled(4)),
        case(
            "sampled_norm",
            te_kernel(lambda x: topi.sqrt(topi.sum(x * x, (1, 2))), f32(2, 24, 32)),
            sampled(5),
            tol=LONG_SUM,
        ),
    ]
