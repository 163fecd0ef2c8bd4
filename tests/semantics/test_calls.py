"""Calls between a module's functions, calls of C functions, and names that clash."""

import math

import numpy as np
import pytest
import tvm
from tvm.script import ir as I
from tvm.script import tirx as T

from .elementwise import ints, same


def test_recursion(build_both_ways):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def fibonacci(n: T.int32) -> T.int64:
            if n < 2:
                return T.Cast("int64", n)
            return Module.fibonacci(n - 1) + Module.fibonacci(n - 2)

        @T.prim_func(s_tir=True)
        def main(n: T.int32) -> T.int64:
            return Module.fibonacci(n)

    assert build_both_ways(Module)(20) == 6765


def test_tile_passed_to_a_private_function(build_both_ways):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def negate(a: T.handle):
            n, m, stride = T.int32(), T.int32(), T.int32()
            A = T.match_buffer(a, (n, m), "int32", strides=(stride, 1))
            for i, j in T.grid(n, m):
                A[i, j] = -A[i, j]

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((6, 8), "int32")):
            with T.sblock("tile"):
                T.reads(A[1:4, 2:7])
                T.writes(A[1:4, 2:7])
                tile = T.match_buffer(A[1:4, 2:7], (3, 5), "int32", offset_factor=1)
                Module.negate(tile)

    a, expected = ints(6, 8), ints(6, 8)
    build_both_ways(Module)(a)
    expected[1:4, 2:7] *= -1
    same(a, expected)


def test_parallel_loop_inside_a_task_does_not_grow_the_stack(build_both_ways):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def count(Row: T.Buffer((4000,), "int32")):
            for i in T.parallel(4000):
                B = T.alloc_buffer((10000,), "int32")
                B[Row[i]] = i
                Row[i] = B[Row[i] % 10000]

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((2, 4000), "int32")):
            for i in T.parallel(2):
                Module.count(T.address_of(A[i, 0]))

    build_both_ways(Module)(a := np.zeros((2, 4000), "int32"))
    same(a, [np.arange(4000)] * 2)


@pytest.mark.parametrize("name", ["erff", "expf", "free", "memset", "größe", "a.b"])
def test_name_of_the_function_does_not_matter(build, name):
    @T.prim_func(s_tir=True)
    def function(A: T.Buffer((1,), "float32"), n: T.int32):
        B = T.alloc_buffer((n,), "float32")
        for i in range(n):
            B[i] = 0
        A[0] = T.erf(A[0]) + T.exp(B[n // 2])

    module = tvm.IRModule({name: function.with_attr("global_symbol", name)})
    build(module)[name](a := np.ones(1, "float32"), 1000)
    assert a[0] == pytest.approx(math.erf(1) + 1)


def test_c_functions_that_the_compiler_calls_too(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((2,), "float64"), n: T.int32):
        B = T.alloc_buffer((n,), "float64")
        memory: T.let = T.call_extern("handle", "aligned_alloc", T.int64(64), T.int64(64))
        C = T.decl_buffer((8,), "float64", data=memory)
        B[n - 1] = T.erf(A[0]) + T.asinh(A[0])
        C[7] = T.call_pure_extern("float64", "erf", A[0]) + T.call_extern("float64", "asinh", A[0])
        T.call_extern("handle", "memcpy", A.data, T.address_of(C[7]), T.int64(8))
        A[1] = B[n - 1]
        T.call_extern("int32", "free", memory)

    build_both_ways(main)(a := np.ones(2), 3)
    np.testing.assert_allclose(a, math.erf(1) + math.asinh(1))


def test_narrow_argument_of_a_c_function_is_extended(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(x: T.int32) -> T.int32:
        signed: T.let = T.call_extern("int32", "toascii", T.Cast("bool", x))
        return T.call_extern("int32", "ffs", T.Cast("uint8", x)) + signed

    assert build_both_ways(main)(0x100) == 1
