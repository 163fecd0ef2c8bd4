"""A block's buffer may move and shrink only where no value is lost."""

import numpy as np
from tvm.script import tirx as T

from .elementwise import ints, same


def test_values_carried_between_iterations(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((16,), "int32"), Out: T.Buffer((5, 16), "int32")):
        scan = T.sblock_alloc_buffer((16,), "int32")
        latest = T.sblock_alloc_buffer((1,), "int32")
        ring = T.sblock_alloc_buffer((3,), "int32")
        skipped = T.sblock_alloc_buffer((16,), "int32")
        rolled = T.sblock_alloc_buffer((18,), "int32")
        for i in range(16):
            with T.sblock("scan"):
                v = T.axis.scan(16, i)
                scan[v] = T.if_then_else(v == 0, 0, scan[v - 1]) + A[v]
                Out[0, v] = scan[v]
        for i in range(16):
            if i == 0 or A[i] > 0:
                latest[0] = A[i]
            Out[1, i] = latest[0]
        for i in range(16):
            ring[i % 3] = A[i]
            Out[2, i] = T.if_then_else(i >= 2, ring[(i + 1) % 3], 0)
        for i in range(16):
            for j in range(16):
                if i > 0:
                    break
                skipped[j] = A[j]
            Out[3, i] = skipped[15 - i]
        for i in range(16):
            for j in range(3):
                with T.sblock("roll"):
                    v = T.axis.spatial(18, i + j)
                    T.where(i == 0 or j == 2)
                    rolled[v] = A[v % 16]
            with T.sblock("window"):
                v = T.axis.spatial(16, i)
                Out[4, v] = rolled[v] + rolled[v + 1] + rolled[v + 2]

    a, out = ints(16), np.zeros((5, 16), "int32")
    build_both_ways(main)(a, out)
    latest = np.maximum.accumulate(np.where(a > 0, np.arange(16), 0))
    window = a + np.roll(a, -1) + np.roll(a, -2)
    same(out, [a.cumsum(), a[latest], [0, 0, *a[:-2]], a[::-1], window])


def test_windows_that_run_backwards_or_start_anywhere(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(a: T.handle, out: T.handle, start: T.int32):
        n = T.int32()
        A = T.match_buffer(a, (n,), "int32")
        Out = T.match_buffer(out, (n,), "int32")
        B = T.sblock_alloc_buffer((n,), "int32")
        for i in range(T.ceildiv(n - start, 4)):
            for j in range(4):
                if start + i * 4 + j < n:
                    B[n - 1 - (start + i * 4 + j)] = A[start + i * 4 + j]
            for j in range(T.min(4, n - start - i * 4)):
                Out[n - 1 - start - i * 4 - j] = B[n - 1 - start - i * 4 - j] * 2

    a, out = ints(13), np.zeros(13, "int32")
    build_both_ways(main)(a, out, 2)
    same(out, [*a[:1:-1] * 2, 0, 0])


def test_buffer_indexed_by_narrow_data(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(At: T.Buffer((8,), "int8"), Out: T.Buffer((8,), "int32")):
        B = T.sblock_alloc_buffer((1000,), "int32")
        for i in range(100):
            B[i] = i * 3
        for i in range(8):
            Out[i] = B[At[i]]

    at, out = np.arange(0, 96, 12, dtype="int8"), np.zeros(8, "int32")
    build_both_ways(main)(at, out)
    same(out, at.astype("int32") * 3)


def test_nested_matches_with_a_symbolic_layout(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(a: T.handle, Layout: T.Buffer((3,), "int32")):
        n, m = T.int32(), T.int32()
        A = T.match_buffer(a, (n, m), "int32")
        for i in range(n // 2):
            with T.sblock("outer"):
                v = T.axis.spatial(n // 2, i)
                width, stride, offset = T.int32(), T.int32(), T.int32()
                tile = T.match_buffer(
                    A[v * 2 : v * 2 + 2, 1:m], (2, width), "int32", strides=(stride, 1)
                )
                with T.sblock("inner"):
                    T.reads(tile[1, 1:width])
                    T.writes(tile[1, 1:width], Layout[0:3])
                    row = T.match_buffer(
                        tile[1, 1:width], (width - 1,), "int32", elem_offset=offset
                    )
                    alias = T.decl_buffer((1,), "int32", data=row.data, elem_offset=offset)
                    for j in range(width - 1):
                        row[j] = row[j] + 100
                    alias[0] = -1
                    Layout[0] = width
                    Layout[1] = stride
                    Layout[2] = offset

    a, layout = ints(4, 6), np.zeros(3, "int32")
    expected = a.copy()
    expected[1::2, 2:] += 100
    expected[1::2, 2] = -1
    build_both_ways(main)(a, layout)
    same(a, expected)
    same(layout, [5, 6, 20])


def test_large_buffer_with_a_strict_alignment(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((2,), "uint64")):
        B = T.alloc_buffer((100000,), "uint64", align=4096)
        for i in range(100000):
            B[i] = T.Cast("uint64", i)
        Out[0] = T.reinterpret("uint64", B.data) % T.uint64(4096)
        Out[1] = B[Out[1]]

    out = np.array([1, 99999], "uint64")
    build_both_ways(main)(out)
    same(out, [0, 99999])


def test_virtual_threads_on_a_cpu(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((16,), "int32"), Out: T.Buffer((16,), "int32")):
        for t in T.thread_binding(2, thread="vthread.x"):
            for i in range(8):
                with T.sblock("double"):
                    v = T.axis.spatial(16, t * 8 + i)
                    Out[v] = A[v] * 2

    a, out = ints(16), np.zeros(16, "int32")
    build_both_ways(main)(a, out)
    same(out, a * 2)


def test_scratch_buffer_of_a_parallel_loop_under_a_serial_one(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((2, 999, 8), "int32"), Order: T.Buffer((8,), "int32")):
        T.func_attr({"tirx.noalias": True})
        scratch = T.sblock_alloc_buffer((8,), "int32")
        sums = T.sblock_alloc_buffer((999,), "int32")
        for batch in range(2):
            for i in T.parallel(999):
                for j in range(8):
                    scratch[Order[j]] = A[batch, i, j]
                sums[i] = T.if_then_else(batch == 0, 0, sums[i]) + scratch[0]
                for j in range(8):
                    A[batch, i, j] = scratch[j] + sums[i]

    a, shuffled = ints(2, 999, 8), ints(2, 999, 8)[..., ::-1]
    build_both_ways(main)(a, np.arange(7, -1, -1, dtype="int32"))
    same(a, shuffled + shuffled[..., :1].cumsum(axis=0))
