"""Index widths and loop bounds."""

import numpy as np
import pytest
from tvm.script import tirx as T

from .elementwise import ints, same


def test_int64_index_arithmetic_is_not_narrowed(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((T.int64(7),), "int32"), Out: T.Buffer((T.int64(6),), "int64")):
        for i in range(T.int64(6)):
            Out[i] = i * T.int64(2**31) + A[i * i * T.int64(1_000_000_007) % T.int64(7)]

    a, out = ints(7), np.zeros(6, "int64")
    build(main)(a, out)
    same(out, [i * 2**31 + int(a[i * i * 1_000_000_007 % 7]) for i in range(6)])


def test_int32_and_int64_indices_in_one_access(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((T.int64(3), T.int64(5)), "int32"), Out: T.Buffer((5, 3), "int32")):
        for i in range(T.int64(3)):
            for j in range(-2, 3):
                Out[j + 2, i] = A[i, j + 2] + j

    a, out = ints(3, 5), np.zeros((5, 3), "int32")
    build(main)(a, out)
    same(out, (a + np.arange(-2, 3)).T)


@pytest.mark.parametrize("loop", [T.serial, T.parallel], ids=["serial", "parallel"])
def test_loop_bounds_known_only_at_run_time(build, loop):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((16,), "int32"), start: T.int32, stop: T.int32):
        for i in loop(start, stop):
            Out[i + 8] = Out[i + 8] + 1

    kernel = build(main)
    for start, stop in [(2, 7), (-5, 3), (-6, -2), (4, 4), (5, 1), (0, -3)]:
        out = np.zeros(16, "int32")
        kernel(out, start, stop)
        same(out, [start <= i < stop for i in range(-8, 8)])


@pytest.mark.parametrize(
    "loop",
    [T.serial, T.parallel, T.unroll, T.vectorized],
    ids=["serial", "parallel", "unroll", "vector"],
)
def test_loop_with_start_and_step(build, loop):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((20,), "int32")):
        for i in loop(3, 17, step=4):
            Out[i] = i

    out = np.full(20, -1, "int32")
    build(main)(out)
    same(out, [i if i in range(3, 17, 4) else -1 for i in range(20)])


def test_inner_extent_goes_to_zero_and_below(build):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((7,), "int32")):
        for i in range(7):
            for j in range(i, 4):
                Out[i] = Out[i] + j + 1

    out = np.zeros(7, "int32")
    build(main)(out)
    same(out, [sum(j + 1 for j in range(i, 4)) for i in range(7)])


def test_while_loop_with_mutable_scalars(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((5,), "int32"), Digits: T.Buffer((5,), "int32")):
        for i in range(5):
            rest = A[i]
            count = 0
            while rest > 0:
                rest = rest // 10
                count = count + 1
            Digits[i] = count

    digits = np.full(5, -1, "int32")
    build(main)(np.array([0, 9, 10, 123456, -4], "int32"), digits)
    same(digits, [0, 1, 2, 6, 0])
