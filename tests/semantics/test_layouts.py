"""Parameters whose elements do not lie side by side from the data pointer on."""

import numpy as np
import tvm
from tvm.script import tirx as T

import tirbridge

from .elementwise import ints, same


def test_negative_and_zero_strides(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(a: T.handle, Out: T.Buffer((4, 8), "int32")):
        row, column = T.int32(), T.int32()
        A = T.match_buffer(a, (4, 8), "int32", strides=(row, column))
        for i in T.parallel(4):
            for j in T.vectorized(8):
                Out[i, j] = A[i, j]

    kernel, a = build_both_ways(main), ints(8, 8)
    repeated = np.ndarray((4, 8), "int32", a, 0, (0, 4))
    for view in (a[::-2], a[:4, ::-1], a.T[:3:-1, ::-1], repeated):
        kernel(view, out := np.zeros((4, 8), "int32"))
        same(out, view)


def test_constant_negative_stride(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(a: T.handle, n: T.int32):
        A = T.match_buffer(a, (64, 4), "int32", strides=(-4, 1))
        for i in range(1, n):
            for j in T.vectorized(4):
                if j < n - 61:
                    A[i, j] = A[i, j] + A[i - 1, j]

    a, expected = ints(64, 4), ints(64, 4)
    build_both_ways(main)(a[::-1], 64)
    expected[::-1, :3] = expected[::-1, :3].cumsum(axis=0)
    same(a, expected)


def test_more_elements_than_an_int32_counts(tmp_path):
    @T.prim_func(s_tir=True)
    def main(a: T.handle):
        n, m = T.int32(), T.int32()
        A = T.match_buffer(a, (n, m), "int8")
        for i in range(n - 2, n):
            A[i, m - 1] = T.int8(7)

    sparse = np.memmap(tmp_path / "sparse", "int8", "w+", shape=(65537, 65536))
    tirbridge.compile(main)(sparse)
    same(np.array(sparse[-3:, -1]), [0, 7, 7])


def test_buffers_of_vectors_and_of_bools(build_both_ways):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((24,), "int32"), Flags: T.Buffer((24,), "bool")):
        quads = T.decl_buffer((2, 3), "int32x4", data=A.data)
        marks = T.alloc_buffer((6,), "boolx4")
        for i, j in T.grid(2, 3):
            marks[i * 3 + j] = quads[i, j] > T.Broadcast(0, 4)
        for i in T.parallel(6):
            Flags[T.Ramp(i * 4 + 3, -1, 4)] = T.Not(marks[i])
            quads[i // 3, i % 3] = T.Select(marks[i], quads[i // 3, i % 3], T.Ramp(0, 1, 4))

    a, flags = ints(24), np.zeros(24, "bool")
    build_both_ways(main)(a, flags)
    same(a, np.where(ints(24) > 0, ints(24), np.arange(24) % 4))
    same(flags, (ints(24) <= 0).reshape(6, 4)[:, ::-1].ravel())


def test_parameter_of_vectors_with_strides_and_an_offset():
    @T.prim_func(s_tir=True)
    def main(a: T.handle):
        stride = T.int32()
        A = T.match_buffer(a, (2, 3), "int32x4", strides=(stride, 1), offset_factor=1)
        for i, j in T.grid(2, 3):
            A[i, j] = T.Ramp(i * 12 + j * 4, 1, 4)

    whole = tvm.runtime.empty((7,), "int32x4").copyfrom(np.full((7, 4), -1, "int32"))
    tirbridge.compile(main)(whole._create_view((2, 3), relative_byte_offset=16))
    same(whole.numpy().ravel(), [-1] * 4 + list(range(24)))


def test_strides_of_an_empty_array_do_not_matter(build):
    @T.prim_func(s_tir=True)
    def main(a: T.handle) -> T.int32:
        n, m = T.int32(), T.int32()
        A = T.match_buffer(a, (n, m), "int32", strides=(m, 1))
        for i, j in T.grid(n, m):
            A[i, j] = 1
        return n

    assert build(main)(np.zeros((3, 4), "int32")[:, :0]) == 3
