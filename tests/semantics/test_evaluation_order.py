"""Laziness and the order of evaluation."""

import numpy as np
from tvm.script import tirx as T

from .elementwise import binary, both_loops, ints, same


@both_loops
def test_if_then_else_guards_a_wild_load(build, loop):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4,), "int32"), At: T.Buffer((4,), "int64"), Out: T.Buffer((4,), "int32")):
        for i in loop(4):
            Out[i] = T.if_then_else(At[i] >= 0 and At[i] < 4, A[At[i]], -1)

    a, out = ints(4), np.zeros(4, "int32")
    build(main)(a, np.array([2, 2**58, -(2**58), 0], "int64"), out)
    same(out, [a[2], -1, -1, a[0]])


@both_loops
def test_if_then_else_guards_a_division_by_zero(build, loop):
    a, b = np.array([7, -7, 9, 0], "int32"), np.array([0, 2, -4, 0], "int32")
    out = binary(build, lambda x, y: T.if_then_else(y != 0, x // y, 42), a, b, loop=loop)
    same(out, [42, -4, -3, 42])


def test_binding_keeps_the_value_from_before_a_store(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((9,), "int32")):
        for i in range(4):
            kept: T.let = A[i]
            A[i] = A[8 - i]
            A[8 - i] = kept

    a = ints(9)
    expected = a[::-1].copy()
    build(main)(a)
    same(a, expected)


def test_condition_is_read_again_after_a_store(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((1,), "int32"), Out: T.Buffer((1,), "int32")):
        for _ in range(10):
            if A[0] > 0:
                A[0] = A[0] - 1
                if A[0] > 0:
                    Out[0] = Out[0] + 1

    a, out = np.array([4], "int32"), np.zeros(1, "int32")
    build(main)(a, out)
    same(a, [0])
    same(out, [3])


def test_block_predicate_guards_its_bindings(build):
    @T.prim_func(s_tir=True)
    def main(
        At: T.Buffer((4,), "int64"), Rows: T.Buffer((2,), "int32"), Out: T.Buffer((2,), "int32")
    ):
        for i in range(4):
            with T.sblock("mark"):
                row = T.axis.spatial(2, Rows[At[i]])
                T.where(At[i] < 2)
                Out[row] = Out[row] + 1

    out = np.zeros(2, "int32")
    at, rows = np.array([0, 2**58, 0, 2**57], "int64"), np.array([1, 0], "int32")
    build(main)(at, rows, out)
    same(out, [0, 2])
