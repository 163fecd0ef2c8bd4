"""CUDA's built-in functions: their values in the emulator, and their instructions in PTX."""

import math

import numpy as np
import pytest
from tvm.script import ir as I
from tvm.script import tirx as T

import tirbridge
from corpus.case import CUDA_TARGET, aligned, call

ALL = 0xFFFFFFFF


def run(program, *arrays):
    """The arrays after an emulated call, and the PTX."""
    arrays = [aligned(array) for array in arrays]
    call(tirbridge.compile(program, target=CUDA_TARGET, emulate=True), arrays)
    return arrays, tirbridge.compile(program, target=CUDA_TARGET).inspect_source("ptx")


@pytest.mark.parametrize(
    ("dtype", "width", "threads"),
    [
        ("float32", 32, 64),
        ("float64", 8, 64),
        ("float16", 16, 16),
        ("bfloat16", 4, 32),
        ("int8", 32, 32),
        ("uint64", 8, 8),
    ],
)
def test_shuffles(dtype, width, threads):
    lanes = ALL if threads >= 32 else (1 << threads) - 1

    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((threads,), dtype), B: T.Buffer((4, threads), dtype)):
        for x in T.thread_binding(threads, "threadIdx.x"):
            B[0, x] = T.tvm_warp_shuffle(T.uint32(lanes), A[x], 34, width, 32)
            B[1, x] = T.tvm_warp_shuffle_up(T.uint32(lanes), A[x], 3, width, 32)
            B[2, x] = T.tvm_warp_shuffle_down(T.uint32(lanes), A[x], 3, width, 32)
            B[3, x] = T.tvm_warp_shuffle_xor(T.uint32(lanes), A[x], 4, width, 32)

    x = np.arange(threads)
    (a, b), ptx = run(main, (x + 1).astype(dtype), np.zeros((4, threads), dtype))
    sources = [
        x - x % width + 2,
        np.where(x % width >= 3, x - 3, x),
        np.where(x % width + 3 < width, x + 3, x),
        np.where((x ^ 4) // width <= x // width, x ^ 4, x),
    ]
    np.testing.assert_array_equal(b.astype("f8"), a[np.array(sources)].astype("f8"))
    assert all(f"shfl.sync.{mode}" in ptx for mode in ("idx", "up", "down", "bfly"))


def test_atomics():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((64,), "int32"), Counts: T.Buffer((3,), "int32"), Sum: T.Buffer((1,))):
        for block in T.thread_binding(2, "blockIdx.x"):
            for x in T.thread_binding(32, "threadIdx.x"):
                T.evaluate(T.cuda.atomic_add(T.address_of(Sum[0]), T.float32(0.5)))
                T.evaluate(T.call_extern("int32", "atomicMin", T.address_of(Counts[0]), A[x]))
                T.cuda.thread_fence()
                if T.cuda.atomic_cas(T.address_of(Counts[1]), 0, 7) == 0:
                    T.evaluate(T.call_extern("int32", "atomicAdd", T.address_of(Counts[2]), 1))

    arrays = np.arange(-5, 59, dtype="int32"), np.zeros(3, "int32"), np.zeros(1, "float32")
    (_, counts, total), ptx = run(main, *arrays)
    assert (list(counts), total[0]) == ([-5, 7, 1], 32)
    assert all(name in ptx for name in (".add.f32", ".min.s32", ".cas.b32"))


def test_math_and_warp_functions():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((32,), "float32"), B: T.Buffer((7, 32), "float32")):
        for x in T.thread_binding(32, "threadIdx.x"):
            B[0, x] = T.call_pure_extern("float32", "__expf", A[x])
            B[1, x] = T.call_pure_extern("float32", "erff", A[x])
            B[2, x] = T.log1p(A[x])
            B[3, x] = T.cuda.warp_reduce(A[x], "max", 8)
            B[4, x] = T.cuda.fdividef(A[x], T.float32(4))
            B[5, x] = T.cuda.uint_as_float(T.cuda.float_as_uint(A[x]))
            B[6, x] = T.Cast("float32", T.cuda.thread_rank() + T.cuda.ffs_u32(T.uint32(8)))

    (a, b), ptx = run(main, np.linspace(0, 1, 32, dtype="float32"), np.zeros((7, 32), "float32"))
    expected = [np.exp(a), [*map(math.erf, a)], np.log1p(a), a[7::8].repeat(8), a / 4, a]
    np.testing.assert_allclose(b, [*expected, np.arange(32) + 4], rtol=1e-5)
    assert "ex2.approx" in ptx


def test_dot_product_of_bytes():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "int8"), B: T.Buffer((1,), "int32")):
        for x in T.thread_binding(1, "threadIdx.x"):
            B[x] = T.call_pure_extern(
                "int32", "__dp4a", A[T.ramp(0, 1, 4)], A[T.ramp(4, 1, 4)], B[x]
            )

    (_, b), ptx = run(main, np.array([1, -2, 3, -128, 5, 6, -7, -128], "int8"), np.ones(1, "int32"))
    assert b[0] == 5 - 12 - 21 + 128 * 128 + 1
    assert "dp4a.s32.s32" in ptx


def test_a_device_function_and_a_retyped_view_of_shared_memory():
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def negate(bits: T.uint32) -> T.uint32:
            return bits ^ T.uint32(1 << 31)

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((32,), "float32")):
            for x in T.thread_binding(32, "threadIdx.x"):
                Staged = T.alloc_buffer((32,), "float32", scope="shared")
                Bits = T.decl_buffer((32,), "uint32", data=Staged.data, scope="shared")
                Staged[x] = A[x]
                Bits[31 - x] = Module.negate(Bits[31 - x])
                A[x] = Staged[x]

    (a,), ptx = run(Module, np.arange(32, dtype="float32"))
    np.testing.assert_array_equal(a, -np.arange(32))
    assert "ld.shared" in ptx and "call.uni" not in ptx


def test_votes_printing_and_assertions_build():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((32,), "uint32")):
        for x in T.thread_binding(32, "threadIdx.x"):
            assert A[x] < T.uint32(9), "too large"
            T.cuda.printf("%u\n", A[x])
            A[x] = T.cuda.ballot_sync(T.uint32(ALL), A[x] > T.uint32(0))

    ptx = tirbridge.compile(main, target=CUDA_TARGET).inspect_source("ptx")
    assert all(name in ptx for name in ("__assertfail", "vprintf", "vote.sync.ballot"))
