"""Views of one allocation, and arguments that overlap."""

import numpy as np
from tvm.script import tirx as T

from .elementwise import ints, same


def test_two_views_of_one_allocation(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((12,), "int32"), Out: T.Buffer((4, 3), "int32")):
        flat = T.alloc_buffer((12,), "int32")
        grid = T.decl_buffer((3, 4), "int32", data=flat.data)
        for i in range(12):
            flat[i] = A[i]
        for i, j in T.grid(3, 4):
            Out[j, i] = grid[i, j]

    a, out = ints(12), np.zeros((4, 3), "int32")
    build(main)(a, out)
    same(out, a.reshape(3, 4).T)


def test_store_through_a_view_is_seen_despite_noalias(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((2, 4), "int32"), Out: T.Buffer((2,), "int32")):
        T.func_attr({"tirx.noalias": True})
        flat = T.decl_buffer((8,), "int32", data=A.data)
        A[1, 2] = 5
        Out[0] = A[1, 2]
        flat[6] = 9
        Out[1] = A[1, 2]

    out = np.zeros(2, "int32")
    build(main)(np.zeros((2, 4), "int32"), out)
    same(out, [5, 9])


def test_view_with_another_dtype(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4,), "float32"), Out: T.Buffer((4,), "float32")):
        octets = T.decl_buffer((16,), "uint8", data=A.data)
        for i in range(4):
            A[i] = A[i] * T.float32(2)
            octets[i * 4 + 3] = octets[i * 4 + 3] ^ T.uint8(0x80)  # the sign bit
            Out[i] = A[i]

    out = np.zeros(4, "float32")
    build(main)(np.array([1.5, -2, 0.25, 1e10], "float32"), out)
    same(out, [-3, 4, -0.5, -2e10])


def test_elem_offset_counts_elements_of_the_view(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "int32")):
        halves = T.decl_buffer((2, 2), "int16", data=A.data, elem_offset=5)
        for i, j in T.grid(2, 2):
            halves[i, j] = T.Cast("int16", i * 2 + j + 1)

    a = ints(8)
    expected = a.copy()
    expected.view("int16")[5:9] = [1, 2, 3, 4]
    build(main)(a)
    same(a, expected)


def test_match_buffer_of_a_subregion(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((6, 8), "int32")):
        for t in range(2):
            with T.sblock("tile"):
                vt = T.axis.spatial(2, t)
                tile = T.match_buffer(
                    A[vt * 3 + 1 : vt * 3 + 3, 2:5], (2, 3), "int32", offset_factor=1
                )
                for i, j in T.grid(2, 3):
                    tile[i, j] = tile[i, j] + 100 * (j + 1)

    a = ints(6, 8)
    expected = a.copy()
    expected[[1, 2, 4, 5], 2:5] += [100, 200, 300]
    build(main)(a)
    same(a, expected)


def test_overlapping_arguments_without_noalias(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((256,), "int64"), Out: T.Buffer((256,), "int64")):
        for i in range(256):
            Out[i] = A[i] + T.int64(1)

    memory = np.zeros(264, "int64")
    build(main)(memory[:256], memory[8:])
    same(memory, np.arange(264) // 8)


def test_one_array_passed_twice_without_noalias(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "int32"), Out: T.Buffer((8,), "int32")):
        for i in range(8):
            Out[i] = A[i] + A[0]

    a = np.arange(1, 9, dtype="int32")
    build(main)(a, a)
    same(a, [2, 4, 5, 6, 7, 8, 9, 10])
