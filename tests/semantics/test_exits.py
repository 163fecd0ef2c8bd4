"""`break`, `continue`, `return` and failed assertions, in every nesting."""

import numpy as np
import pytest
from tvm.script import ir as I
from tvm.script import tirx as T

from .elementwise import ints, same


def test_exits_of_nested_loops(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((6, 8), "int32"), Out: T.Buffer((6,), "int32"), n: T.int32) -> T.int32:
        for i in range(6):
            B = T.alloc_buffer((n,), "int32")
            j = -1
            while j < 7:
                j = j + 1
                if A[i, j] % 3 == 0:
                    continue
                with T.sblock("steps"):
                    for k in T.unroll(4):
                        if k > A[i, j] % 4:
                            break
                        B[j] = k
                        Out[i] = Out[i] + B[j]
                if A[i, j] > 35:
                    break
                if i == 4 and j >= 3:
                    return j
            if Out[i] % 2 == 0:
                continue
            Out[i] = -Out[i]
        return -1

    def model(a, out):
        for i in range(6):
            for j in range(8):
                if a[i, j] % 3:
                    out[i] += sum(range(a[i, j] % 4 + 1))
                    if a[i, j] > 35:
                        break
                    if i == 4 and j >= 3:
                        return j
            out[i] *= -1 if out[i] % 2 else 1
        return -1

    kernel = build_both_ways(main)
    for a in (ints(6, 8), ints(6, 8) // 2, ints(6, 8) * 3):
        out, expected = np.zeros((2, 6), "int32")
        assert kernel(a, out, 8) == model(a, expected)
        same(out, expected)


def test_exits_in_parallel_and_vectorized_loops(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((9, 8), "int32"), Out: T.Buffer((9, 8), "int32")):
        for i in T.parallel(9):
            if i % 3 == 1:
                continue
            for j in T.vectorized(8):
                if A[i, j] > 30:
                    break
                Out[i, j] = 1

    a, out = ints(9, 8), np.zeros((9, 8), "int32")
    build_both_ways(main)(a, out)
    same(out, (a <= 30).cumprod(axis=1) * (np.arange(9) % 3 != 1)[:, None])


@pytest.mark.parametrize(
    ("dtype", "first", "second"),
    [
        ("bool", True, False),
        ("int8", -128, 5),
        ("uint16", 65535, 5),
        ("uint32", 2**32 - 1, 5),
        ("int64", -(2**62), 5),
        ("float16", -1.5, 0.25),
        ("bfloat16", -1.5, 0.25),
        ("float64", 0.1, -0.3),
    ],
)
def test_early_return_of_each_type(build, dtype, first, second):
    scalar = getattr(T, dtype)

    @T.prim_func(s_tir=True)
    def main(n: T.int32, a: scalar, b: scalar):
        for i in range(n):
            if i == 3:
                return a
        return b

    kernel = build(main)
    assert (kernel(9, first, second), kernel(2, first, second)) == (first, second)


@pytest.mark.tvm_wrong("it cannot compile a returned string")
def test_returned_string(build):
    @T.prim_func(s_tir=True)
    def main(n: T.int32):
        assert n >= 0, "negative"
        if n == 1:
            return "größer als ein kurzer Text"
        if n == 2:
            return ""

    kernel = build(main)
    assert [kernel(n) for n in range(3)] == [None, "größer als ein kurzer Text", ""]
    with pytest.raises(RuntimeError, match="negative"):
        kernel(-1)


def test_narrow_and_unsigned_loop_variables(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((3, 256), "int32"), n: T.uint32):
        for i in T.serial(T.int8(-100), T.int8(20)):
            Out[0, T.Cast("int32", i) + 100] = T.Cast("int32", i // T.int8(7))
        for i in T.parallel(T.uint8(100), T.uint8(255)):
            Out[1, i] = T.Cast("int32", i + i)
        for i in T.serial(n):
            if i == T.uint32(200):
                break
            Out[2, i] = 1

    out, expected = np.zeros((2, 3, 256), "int32")
    build_both_ways(main)(out, 2**32 - 1)
    expected[0, :120] = np.arange(-100, 20) // 7
    expected[1, 100:255] = np.arange(100, 255) * 2 % 256
    expected[2, :200] = 1
    same(out, expected)


def test_assertion_of_a_function_called_from_a_parallel_loop(build_both_ways):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def halve(x: T.int32) -> T.int32:
            assert x % 2 == 0, ("ValueError", ["odd → 100%"])
            return x // 2

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((64,), "int32"), n: T.int32):
            for i in T.parallel(64):
                B = T.alloc_buffer((n,), "int32")
                B[i] = A[i]
                A[i] = Module.halve(B[i])

    kernel = build_both_ways(Module)
    for odd in (0, 63):
        with pytest.raises(ValueError, match="odd → 100%"):
            kernel((np.arange(64) == odd).astype("int32"), 64)
    kernel(a := ints(64) * 2, 64)
    same(a, ints(64))
