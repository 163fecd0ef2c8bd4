"""Unscheduled operators, as TOPI and Relax legalization produce them."""

from functools import partial

import numpy as np
import tvm
from tvm import te, tirx, topi
from tvm.relax import op as rx

from .case import (
    BFLOAT,
    DOUBLE,
    EXACT,
    HALF,
    Case,
    Kernel,
    as_module,
    between,
    f16,
    f32,
    make_case,
    one_of,
    relax_kernel,
    te_kernel,
    tensor,
    window,
)


def matmul(a: te.Tensor, b: te.Tensor, dtype: str = "float32") -> te.Tensor:
    """`a @ b`, accumulated in `dtype`, in a block named "C"."""
    k = te.reduce_axis((0, a.shape[1]), "k")
    return te.compute(
        (a.shape[0], b.shape[1]),
        lambda i, j: te.sum(a[i, k].astype(dtype) * b[k, j].astype(dtype), k),
        name="C",
    )


def dense(a: te.Tensor, b: te.Tensor, dtype: str = "float32") -> te.Tensor:
    """`a @ b.T`, accumulated in `dtype`, in a block named "C"."""
    k = te.reduce_axis((0, a.shape[1]), "k")
    return te.compute(
        (a.shape[0], b.shape[0]),
        lambda i, j: te.sum(a[i, k].astype(dtype) * b[j, k].astype(dtype), k),
        name="C",
    )


def row_sum(a: te.Tensor) -> te.Tensor:
    k = te.reduce_axis((0, a.shape[1]), "k")
    return te.compute((a.shape[0],), lambda i: te.sum(a[i, k], k), name="C")


def row_argmax(a: te.Tensor) -> list[te.Tensor]:
    """Each row's first maximal position and its value, by one tuple reducer."""

    def combine(x: list[tirx.Var], y: list[tirx.Var]) -> tuple[tirx.Expr, tirx.Expr]:
        keep = tirx.any(x[1] > y[1], tirx.all(x[1] == y[1], x[0] < y[0]))
        return tirx.Select(keep, x[0], y[0]), tirx.Select(x[1] > y[1], x[1], y[1])

    reducer = te.comm_reducer(
        combine, lambda t0, t1: (tirx.const(-1, t0), te.min_value(t1)), name="argmax"
    )
    k = te.reduce_axis((0, a.shape[1]), "k")
    return list(te.compute((a.shape[0],), lambda i: reducer((k, a[i, k]), k), name="C"))


def dequantize_int4(packed: te.Tensor, scale: te.Tensor) -> te.Tensor:
    """Unpack eight 4-bit weights per uint32, with one scale per 32 weights."""

    def weight(i: tirx.Var, j: tirx.Var) -> tirx.Expr:
        shift = (j % 8 * 4).astype("uint32")
        nibble = (packed[i, j // 8] >> shift) & tirx.const(15, "uint32")
        zero = tirx.const(7, scale.dtype)
        return (nibble.astype(scale.dtype) - zero) * scale[i, j // 32]

    return te.compute((packed.shape[0], packed.shape[1] * 8), weight, name="dequantize")


def _requantize(x: te.Tensor) -> te.Tensor:
    scaled = topi.fixed_point_multiply(x, 1395864371, -2)
    return topi.cast(topi.clip(scaled + 128, 0, 255), "uint8")


def _divisions(a: te.Tensor, b: te.Tensor) -> list[te.Tensor]:
    ops = (topi.floor_divide, topi.floor_mod, topi.divide, topi.mod)
    return [op(a, b) for op in ops]


def _hash(x: te.Tensor) -> te.Tensor:
    def mix(i: tirx.Var) -> tirx.Expr:
        const = partial(tirx.const, dtype="uint32")
        h = (x[i] ^ (x[i] >> const(15))) * const(0x9E3779B1)
        return tirx.max(h // const(7), ~h % const(1000003)) + tirx.popcount(h)

    return te.compute(x.shape, mix, name="hash")


def _axpby() -> tvm.IRModule:
    n, alpha = te.var("n", "int32"), te.var("alpha", "float32")
    shift = te.var("shift", "int64")
    x, y = te.placeholder((n,), name="x"), te.placeholder((n,), name="y")
    out = te.compute((n,), lambda i: alpha * x[i] + y[i] + shift.astype("float32"))
    return as_module(te.create_prim_func([x, y, alpha, shift, out]))


def _strided_transpose() -> tvm.IRModule:
    from tvm.script import tirx as T

    @T.prim_func(s_tir=True)
    def main(a: T.handle, b: T.handle):
        m, n, lda, ldb = T.int64(), T.int64(), T.int64(), T.int64()
        A = T.match_buffer(a, (m, n), "float32", strides=(lda, T.int64(1)))
        B = T.match_buffer(b, (n, m), "float32", strides=(ldb, T.int64(1)))
        for i, j in T.grid(m, n):
            with T.sblock("B"):
                vi, vj = T.axis.remap("SS", [i, j])
                B[vj, vi] = A[vi, vj] * T.float32(2)

    return as_module(main)


def cases() -> list[Case]:
    case = partial(make_case, "ops", "llvm")
    positive = between(0.1, 4.0)
    image = f32(1, 3, 9, 11)
    special = one_of(np.nan, np.inf, -np.inf, -0.0, 0.5, 1.5, -2.5, 1e-40)
    return [
        case("broadcast_add", te_kernel(topi.add, f32(5, 1, 7), f32(3, 1)), tol=EXACT),
        case(
            "transcendentals",
            te_kernel(
                lambda x, p: [
                    topi.exp(x),
                    topi.tanh(x),
                    topi.sigmoid(x),
                    topi.sin(x) + topi.cos(x),
                    topi.atan(x),
                    topi.log(p) * topi.rsqrt(p),
                    topi.power(p, x),
                ],
                f32(67, fill=between(-6, 6)),
                f32(67, fill=positive),
            ),
        ),
        case(
            "special_values",
            te_kernel(
                lambda x: [
                    op(x) for op in (topi.isnan, topi.isinf, topi.round, topi.floor, topi.abs)
                ],
                f32(61, fill=special),
            ),
            tol=EXACT,
        ),
        case(
            "integer_division",
            te_kernel(
                _divisions,
                tensor("int32", 97),
                tensor("int32", 97, fill=one_of(-7, -2, -1, 1, 3, 16)),
            ),
        ),
        case(
            "hash_uint32",
            te_kernel(_hash, tensor("uint32", 53, fill=between(0, 2**32))),
        ),
        case(
            "sum_to_scalar",
            relax_kernel(rx.sum, f32(7, 13)),
        ),
        case("max_two_axes", te_kernel(lambda x: topi.max(x, (0, 2)), f32(3, 5, 7))),
        case(
            "argmax_ties",
            relax_kernel(lambda x: rx.argmax(x, 1), f32(6, 19, fill=one_of(-1, 2, 3))),
        ),
        case("matmul", te_kernel(matmul, f32(13, 17), f32(17, 11))),
        case("batch_matmul", relax_kernel(rx.matmul, f32(2, 3, 5, 7), f32(3, 7, 6))),
        case(
            "conv2d_strided",
            relax_kernel(
                lambda x, w: rx.nn.conv2d(x, w, strides=2, padding=1),
                image,
                f32(4, 3, 3, 3),
            ),
        ),
        case(
            "conv2d_transpose",
            relax_kernel(
                lambda x, w: rx.nn.conv2d_transpose(x, w, strides=2, padding=1),
                f32(1, 3, 5, 4),
                f32(3, 2, 3, 3),
            ),
        ),
        case(
            "depthwise_conv2d",
            te_kernel(
                lambda x, w: topi.nn.depthwise_conv2d_nchw(x, w, 1, 1, 1),
                image,
                f32(3, 2, 3, 3),
            ),
        ),
        case(
            "max_pool",
            relax_kernel(lambda x: rx.nn.max_pool2d(x, 3, 2, 1, ceil_mode=True), image),
            tol=EXACT,
        ),
        case(
            "adaptive_avg_pool",
            relax_kernel(lambda x: rx.nn.adaptive_avg_pool2d(x, (4, 3)), image),
        ),
        case(
            "pad",
            te_kernel(lambda x: topi.nn.pad(x, (1, 2), (3, 0), -1.5), f32(5, 6)),
            tol=EXACT,
        ),
        case("softmax", relax_kernel(rx.nn.softmax, f32(5, 37, fill=between(-90, 90)))),
        case(
            "layer_norm",
            relax_kernel(
                lambda x, g, b: rx.nn.layer_norm(x, g, b, -1),
                f32(2, 5, 24),
                f32(24),
                f32(24),
            ),
        ),
        case(
            "rms_norm_float16",
            relax_kernel(rx.nn.rms_norm, f16(5, 40), f16(40)),
            tol=HALF,
        ),
        case("gelu", relax_kernel(rx.nn.gelu, f32(7, 33, fill=between(-4, 4)))),
        case(
            "take",
            relax_kernel(
                lambda x, i: rx.take(x, i, 0),
                f32(23, 6),
                tensor("int32", 2, 5, fill=between(0, 23)),
            ),
            tol=EXACT,
        ),
        case(
            "gather",
            te_kernel(
                lambda x, i: topi.gather(x, 1, i),
                f32(4, 9),
                tensor("int64", 4, 5, fill=between(0, 9)),
            ),
            tol=EXACT,
        ),
        case(
            "scatter_add",
            te_kernel(
                lambda x, i, u: topi.scatter_elements(x, i, u, 1, "add"),
                f32(4, 9),
                tensor("int64", 4, 6, fill=between(-9, 9)),
                f32(4, 6),
            ),
        ),
        case("cumsum", te_kernel(lambda x: topi.cumsum(x, 1), f32(3, 17, 2))),
        case(
            "resize_bilinear",
            relax_kernel(lambda x: rx.image.resize2d(x, (14, 7)), image),
        ),
        case(
            "concat_transpose",
            relax_kernel(
                lambda a, b, c: rx.permute_dims(rx.concat([a, b, c], 1), [2, 0, 1]),
                f32(2, 3, 5),
                f32(2, 1, 5),
                f32(2, 4, 5),
            ),
            tol=EXACT,
        ),
        case(
            "split",
            te_kernel(lambda x: topi.split(x, [2, 7], 1), f32(3, 11)),
            tol=EXACT,
        ),
        case(
            "dense_uint8_int8",
            te_kernel(
                partial(dense, dtype="int32"),
                tensor("uint8", 5, 37),
                tensor("int8", 9, 37),
            ),
        ),
        case("requantize", te_kernel(_requantize, tensor("int32", 7, 19))),
        case(
            "dequantize_int4",
            te_kernel(
                dequantize_int4,
                tensor("uint32", 6, 8, fill=between(0, 2**32)),
                f16(6, 2),
            ),
            tol=HALF,
        ),
        case(
            "matmul_bfloat16",
            te_kernel(
                lambda a, b: topi.cast(matmul(a, b), "bfloat16"),
                tensor("bfloat16", 6, 20),
                tensor("bfloat16", 20, 7),
            ),
            tol=BFLOAT,
        ),
        case(
            "log_softmax_float64",
            relax_kernel(rx.nn.log_softmax, tensor("float64", 4, 21)),
            tol=DOUBLE,
        ),
        case(
            "bool_mask",
            te_kernel(
                lambda m, x, y: [
                    topi.where(topi.logical_xor(m, topi.less(x, y)), x, y),
                    topi.all(topi.logical_or(m, topi.greater(x, y)), 1),
                ],
                tensor("bool", 17, 3),
                f32(17, 3),
                f32(17, 3),
            ),
            tol=EXACT,
        ),
        case(
            "symbolic_matmul",
            relax_kernel(rx.matmul, f32("m", "k"), f32("k", "n"), m=7, k=19, n=5),
        ),
        case(
            "symbolic_softmax",
            relax_kernel(rx.nn.softmax, f32("b", 3, "n"), b=2, n=29),
        ),
        case(
            "symbolic_concat",
            te_kernel(
                lambda a, b: topi.concatenate([a, b]),
                f32("m", 4),
                f32("n", 4),
                m=5,
                n=2,
            ),
            tol=EXACT,
        ),
        case(
            "strided_transpose",
            Kernel(
                _strided_transpose,
                {0: window(0, 3), 1: window(0, 5)},
                {"m": 6, "n": 9},
            ),
            tol=EXACT,
        ),
        case(
            "scalar_params",
            Kernel(_axpby, values={"n": 21, "alpha": 0.75, "shift": -3}),
        ),
    ]
