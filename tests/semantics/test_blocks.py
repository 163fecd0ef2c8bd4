"""Blocks and schedules."""

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

from .elementwise import ints, same


def test_block_predicate_under_a_vectorized_loop(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((13,), "int32"), Out: T.Buffer((13,), "int32")):
        for outer in range(2):
            for inner in T.vectorized(8):
                with T.sblock("double"):
                    i = T.axis.spatial(13, outer * 8 + inner)
                    T.where(outer * 8 + inner < 13)
                    Out[i] = A[i] * 2

    a, out = ints(13), np.zeros(13, "int32")
    build(main)(a, out)
    same(out, a * 2)


def matmul_schedule():
    @T.prim_func(s_tir=True)
    def main(
        A: T.Buffer((6, 7), "int32"), B: T.Buffer((7, 8), "int32"), C: T.Buffer((6, 8), "int32")
    ):
        for i, j, k in T.grid(6, 8, 7):
            with T.sblock("product"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = 0
                C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

    schedule = tvm.s_tir.Schedule(main)
    return schedule, schedule.get_sblock("product")


def check_matmul(build, schedule):
    a, b, c = ints(6, 7), ints(7, 8), np.full((6, 8), 12345, "int32")
    build(schedule.mod)(a, b, c)
    same(c, a @ b)


@pytest.mark.parametrize("order", ["Kijk", "kKij", "ikjK"])
def test_reduction_init_under_reordered_loops(build, order):
    schedule, block = matmul_schedule()
    i, j, k = schedule.get_loops(block)
    k_outer, k_inner = schedule.split(k, [None, 3])
    loops = {"i": i, "j": j, "K": k_outer, "k": k_inner}
    schedule.reorder(*(loops[name] for name in order))
    check_matmul(build, schedule)


def test_reduction_axis_that_starts_above_zero(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((3, 8), "int32"), Out: T.Buffer((3,), "int32")):
        for i in range(3):
            for k in range(2, 7):
                with T.sblock("sum"):
                    vi = T.axis.spatial(3, i)
                    vk = T.axis.reduce((2, 7), k)
                    with T.init():
                        Out[vi] = 0
                    Out[vi] = Out[vi] + A[vi, vk]

    a, out = ints(3, 8), np.full(3, 12345, "int32")
    build(main)(a, out)
    same(out, a[:, 2:7].sum(axis=1))
