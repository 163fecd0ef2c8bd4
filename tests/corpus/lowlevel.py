"""Hand-written TVMScript without blocks.

In TVMScript, `x: T.let = e` is an immutable Bind, whereas `x = e` allocates a mutable
one-element local buffer. Both occur here.
"""

# TVMScript writes parameter types as calls.
# mypy: disable-error-code="valid-type"

from functools import partial

import tvm
from tvm import topi
from tvm.script import ir as I
from tvm.script import tirx as T

from .case import (
    EXACT,
    Case,
    Kernel,
    as_module,
    between,
    f32,
    make_case,
    te_kernel,
    window,
)
from .ops import row_sum


def _reshape_view() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((60,), "float32"), B: T.Buffer((5, 3, 4), "float32")):
        cube = T.decl_buffer((3, 4, 5), "float32", data=A.data)
        for i, j, k in T.grid(3, 4, 5):
            B[k, i, j] = cube[i, j, k]

    return as_module(main)


def _offset_views() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8, 10), "float32"), B: T.Buffer((40,), "float32")):
        tile = T.decl_buffer((3, 4), "float32", data=A.data, strides=(10, 2), elem_offset=21)
        middle = T.decl_buffer((3, 4), "float32", data=B.data, elem_offset=16)
        for i, j in T.grid(3, 4):
            middle[i, j] = tile[i, j] + T.float32(1)

    return as_module(main)


def _view_per_iteration() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((36,), "float32"), B: T.Buffer((8,), "float32")):
        for i in range(8):
            row = T.decl_buffer((8,), "float32", data=A.data, elem_offset=i * (i + 1) // 2)
            B[i] = T.float32(0)
            for j in range(i + 1):
                B[i] = B[i] + row[j]

    return as_module(main)


def _overlapping_views() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((65,), "int32")):
        ahead = T.decl_buffer((64,), "int32", data=A.data, elem_offset=1)
        for i in range(64):
            ahead[i] = ahead[i] + A[i]

    return as_module(main)


def _retyped_views() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((12,), "float32"), B: T.Buffer((12,), "uint32")):
        source = T.decl_buffer((12, 4), "uint8", data=A.data)
        halves = T.decl_buffer((24,), "uint16", data=B.data)
        for i in range(12):
            halves[2 * i] = T.cast(source[i, 3], "uint16")
            halves[2 * i + 1] = T.cast(source[i, 0], "uint16")

    return as_module(main)


def _vector_elements() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((24,), "float32"), B: T.Buffer((24,), "float32")):
        quads = T.alloc_buffer((6,), "float32x4")
        for i in range(6):
            quads[i] = A[T.ramp(4 * i, 1, 4)]
        for i in range(6):
            B[T.ramp(4 * i, 1, 4)] = quads[5 - i] * T.broadcast(T.float32(3), 4)

    return as_module(main)


def _arena() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((16,), "float32"), B: T.Buffer((4, 4), "float32")):
        arena = T.alloc_buffer((32,), "float32")
        low = T.decl_buffer((4, 4), "float32", data=arena.data)
        high = T.decl_buffer((4, 4), "float32", data=arena.data, elem_offset=16)
        for i in range(16):
            arena[i] = A[i]
            arena[16 + i] = A[i] * A[i]
        for i, j in T.grid(4, 4):
            B[i, j] = low[j, i] - high[i, j]

    return as_module(main)


def _dynamic_scratch() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(a: T.handle, b: T.handle):
        n = T.int32()
        A = T.match_buffer(a, (6, n), "float32")
        B = T.match_buffer(b, (6, n), "float32")
        for i in T.parallel(6):
            scratch = T.alloc_buffer((n,), "float32")
            for j in range(n):
                scratch[n - 1 - j] = A[i, j]
            for j in range(n):
                B[i, j] = scratch[j] - A[i, j]

    return as_module(main)


def _collatz() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((20,), "int64"), Steps: T.Buffer((20,), "int32")):
        for i in range(20):
            x = A[i]
            Steps[i] = 0
            while x != T.int64(1):
                x = T.Select(x % 2 == 0, x // 2, 3 * x + 1)
                Steps[i] = Steps[i] + 1

    return as_module(main)


def _break_continue() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((9, 15), "float32"), B: T.Buffer((9,), "float32")):
        for i in range(9):
            B[i] = T.float32(0)
            for j in range(15):
                if A[i, j] < T.float32(0):
                    continue
                if B[i] > T.float32(1.5):
                    break
                B[i] = B[i] + A[i, j]

    return as_module(main)


def _bind_before_store() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((21,), "float32")):
        for i in range(10):
            mirror: T.let = 20 - i
            old: T.let = A[i]
            A[i] = A[mirror]
            A[mirror] = old * T.float32(2)

    return as_module(main)


def _guarded() -> tvm.IRModule:
    """The guards protect a division by zero and loads far out of bounds."""

    @T.prim_func(s_tir=True)
    def main(
        A: T.Buffer((16,), "int32"),
        Index: T.Buffer((40,), "int32"),
        B: T.Buffer((40,), "int32"),
    ):
        for i in range(40):
            far: T.let = T.Select(Index[i] < 2, Index[i] + 4, Index[i] << 28)
            B[i] = T.if_then_else(far < 16, A[far], -1) + T.if_then_else(
                Index[i] != 0, T.truncdiv(1000, Index[i]), 7
            )

    return as_module(main)


def _asserts() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((32,), "float32"), start: T.int32, stop: T.int32):
        assert start >= 0, "start must not be negative"
        assert stop <= 32, "stop is past the end"
        for i in range(start, stop, 3):
            A[i] = T.cast(i, "float32")

    return as_module(main)


def _ramp_shuffle() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((32,), "float32"), B: T.Buffer((32,), "float32")):
        for i in range(4):
            even: T.let = A[T.ramp(8 * i, 2, 4)]
            odd: T.let = A[T.ramp(8 * i + 1, 2, 4)] + T.broadcast(A[i], 4)
            B[T.ramp(8 * i, 1, 8)] = T.Shuffle([even, odd], [7, 0, 6, 1, 5, 2, 4, 3])

    return as_module(main)


def _private_calls() -> tvm.IRModule:
    @I.ir_module
    class Module:
        @T.prim_func(private=True, s_tir=True)
        def clamp(out: T.handle("float32"), x: T.float32, limit: T.float32):
            cell = T.decl_buffer((1,), "float32", data=out)
            cell[0] = T.max(T.min(x, limit), -limit)

        @T.prim_func(private=True, s_tir=True)
        def negate(data: T.handle("float32"), n: T.int32):
            view = T.decl_buffer((n,), "float32", data=data)
            for i in range(n):
                view[i] = -view[i]

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((19,), "float32"), B: T.Buffer((19,), "float32")):
            for i in range(19):
                Module.clamp(T.address_of(B[i]), A[i], T.float32(0.5))
            Module.negate(B.data, 7)

    return Module


def _libm() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(
        A: T.Buffer((15,), "float32"),
        B: T.Buffer((15,), "float64"),
        Exponent: T.Buffer((15,), "int32"),
    ):
        for i in range(15):
            root: T.let = T.call_pure_extern("float32", "cbrtf", A[i])
            B[i] = T.call_extern(
                "float64", "frexp", T.cast(root, "float64"), T.address_of(Exponent[i])
            )

    return as_module(main)


def _static_strides() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((5, 6), "float32", strides=(8, 1)), B: T.Buffer((6,), "float32")):
        for i, j in T.grid(5, 6):
            B[j] = B[j] + A[i, j]
            A[i, j] = B[j]

    return as_module(main)


def _warp_shuffle() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((5, 32), "float32"), B: T.Buffer((5,), "float32")):
        row = T.launch_thread("blockIdx.x", 5)
        lane = T.launch_thread("threadIdx.x", 32)
        total = T.alloc_buffer((1,), "float32", scope="local")
        total[0] = A[row, lane]
        for step in T.unroll(5):
            other: T.let = T.tvm_warp_shuffle_down(
                T.uint32(0xFFFFFFFF), total[0], 16 >> step, 32, 32
            )
            total[0] = total[0] + other
        if lane == 0:
            B[row] = total[0]

    return as_module(main)


def _shared_scan() -> tvm.IRModule:
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((3, 64), "float32"), B: T.Buffer((3, 64), "float32")):
        row = T.launch_thread("blockIdx.x", 3)
        storage = T.alloc_buffer((128,), "float32", scope="shared")
        sums = T.decl_buffer((2, 64), "float32", data=storage.data, scope="shared")
        t = T.launch_thread("threadIdx.x", 64)
        sums[0, t] = A[row, t]
        for step in range(6):
            T.tvm_storage_sync("shared")
            sums[(step + 1) % 2, t] = sums[step % 2, t] + T.if_then_else(
                t >= (1 << step), sums[step % 2, t - (1 << step)], T.float32(0)
            )
        B[row, t] = sums[0, t]

    return as_module(main)


def cases() -> list[Case]:
    case = partial(make_case, "lowlevel", "llvm", tol=(1e-6, 1e-6))
    cuda = partial(make_case, "lowlevel", "cuda")
    return [
        case("reshape_view", Kernel(_reshape_view), tol=EXACT),
        case("offset_views", Kernel(_offset_views), tol=EXACT),
        case("view_per_iteration", Kernel(_view_per_iteration)),
        case("overlapping_views", Kernel(_overlapping_views)),
        case("retyped_views", Kernel(_retyped_views)),
        case("vector_elements", Kernel(_vector_elements), tol=EXACT),
        case("arena", Kernel(_arena)),
        case("dynamic_scratch", Kernel(_dynamic_scratch, values={"n": 301}), tol=EXACT),
        case("while_collatz", Kernel(_collatz, {0: between(1, 200)})),
        case("break_continue", Kernel(_break_continue)),
        case("bind_before_store", Kernel(_bind_before_store), tol=EXACT),
        case("guarded", Kernel(_guarded, {1: between(-2, 5)})),
        case("asserts", Kernel(_asserts, values={"start": 2, "stop": 28}), tol=EXACT),
        case("ramp_shuffle", Kernel(_ramp_shuffle), tol=EXACT),
        case("private_calls", Kernel(_private_calls), tol=EXACT),
        case("libm", Kernel(_libm)),
        case("static_strides", Kernel(_static_strides, {0: window(0, 2)})),
        cuda("warp_shuffle", te_kernel(row_sum, f32(5, 32)), build=_warp_shuffle),
        cuda(
            "shared_scan",
            te_kernel(partial(topi.cumsum, axis=1), f32(3, 64)),
            build=_shared_scan,
        ),
    ]
