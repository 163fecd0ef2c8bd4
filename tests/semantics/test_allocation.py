"""Where allocations live, and for how long."""

import numpy as np
import pytest
from tvm.script import tirx as T

from .elementwise import ints, same


@pytest.mark.parametrize("scope", ["local", "global"])
def test_allocation_in_a_long_loop_does_not_grow_the_stack(build, scope):
    @T.prim_func(s_tir=True)
    def main(At: T.Buffer((2,), "int32"), Out: T.Buffer((1,), "int64"), n: T.int32):
        for i in range(n):
            scratch = T.alloc_buffer((64,), "int32", scope=scope)
            for j in range(64):
                scratch[j] = i + j
            Out[0] = Out[0] + scratch[At[i % 2]]

    n, out = 1_000_000, np.zeros(1, "int64")
    build(main)(np.array([3, 60], "int32"), out, n)
    same(out, [n * (n - 1) // 2 + n // 2 * 63])


@pytest.mark.parametrize("scope", ["global", "local"])
def test_allocation_larger_than_the_stack(build, scope):
    n = 8 * 2**20  # 32 MiB

    @T.prim_func(s_tir=True)
    def main(At: T.Buffer((3,), "int32"), Out: T.Buffer((3,), "int32")):
        table = T.alloc_buffer((n,), "int32", scope=scope)
        for i in range(n):
            table[i] = i ^ 5
        for i in range(3):
            Out[i] = table[At[i]]

    at, out = np.array([0, n // 2, n - 1], "int32"), np.zeros(3, "int32")
    build(main)(at, out)
    same(out, at ^ 5)


@pytest.mark.tvm_wrong("its pool throws, and the size in bytes wraps around", run=False)
def test_impossible_allocation(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4,), "int32"), n: T.int64):
        for j in T.parallel(4):
            table = T.alloc_buffer((n,), "int32")
            for i in range(n):
                table[i] = j + T.Cast("int32", i)
            A[j] = table[A[j]]

    kernel, a = build(main), np.ones(4, "int32")
    for n in (2**58, 2**62, 2**62 + 2):
        with pytest.raises(MemoryError, match="out of memory for a temporary buffer"):
            kernel(a, n)
    kernel(a, 2)
    same(a, [1, 2, 3, 4])


@pytest.mark.parametrize("width", [16, 4096])
def test_buffer_in_a_parallel_loop_is_private(build, width):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((512, width), "int32"), Out: T.Buffer((512, width), "int32")):
        for i in T.parallel(512):
            running = T.alloc_buffer((width,), "int32")
            running[0] = A[i, 0]
            for j in range(1, width):
                running[j] = running[j - 1] + A[i, j]
            for j in range(width):
                Out[i, j] = running[width - 1 - j]

    a, kernel = ints(512, width), build(main)
    for _ in range(5):
        out = np.zeros_like(a)
        kernel(a, out)
        same(out, a.cumsum(axis=1)[:, ::-1])


def test_buffers_live_at_once_do_not_share_storage(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "int32"), Out: T.Buffer((8,), "int32")):
        first = T.alloc_buffer((8,), "int32")
        second = T.alloc_buffer((8,), "int32")
        third = T.alloc_buffer((8,), "int32")
        for i in range(8):
            first[i] = A[i] + 1
        for i in range(8):
            second[i] = first[7 - i] * 2
        for i in range(8):
            third[i] = second[(i + 3) % 8]
        for i in range(8):
            Out[i] = third[i] - second[i]

    a, out = ints(8), np.zeros(8, "int32")
    build(main)(a, out)
    second = (a + 1)[::-1] * 2
    same(out, np.roll(second, -3) - second)
