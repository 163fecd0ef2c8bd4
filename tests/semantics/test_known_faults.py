"""Kinds of fault that TIR compilers have had."""

import math

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

from .elementwise import ints, same, unary


def test_ceildiv_of_an_unbounded_scalar(build):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((1,), "int32"), n: T.int32):
        Out[0] = T.ceildiv(n, 12)

    kernel, out = build(main), np.zeros(1, "int32")
    for n in (-(2**31), -13, -12, 0, 1, 30, 36, 2**31 - 12):
        kernel(out, n)
        same(out, [-(-n // 12)])


def test_compaction_of_a_buffer_read_with_padding(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((12,), "int32"), Out: T.Buffer((12,), "int32")):
        squares = T.sblock_alloc_buffer((12,), "int32")
        for i in range(12):
            with T.sblock("square"):
                vi = T.axis.spatial(12, i)
                squares[vi] = A[vi] * A[vi]
        for i, k in T.grid(12, 5):
            with T.sblock("window"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Out[vi] = 0
                Out[vi] = Out[vi] + T.if_then_else(
                    2 <= vi + vk and vi + vk < 14, squares[vi + vk - 2], 0
                )

    whole, tiled = tvm.s_tir.Schedule(main), tvm.s_tir.Schedule(main)
    tile, _ = tiled.split(tiled.get_loops(tiled.get_sblock("window"))[0], [None, 5])
    tiled.compute_at(tiled.get_sblock("square"), tile)
    for schedule in (whole, tiled):
        a, out = ints(12), np.zeros(12, "int32")
        build(schedule.mod)(a, out)
        same(out, np.convolve(a * a, np.ones(5, "int32"), "same"))


def test_buffer_used_only_through_its_address_stays_live(build):
    @T.prim_func(s_tir=True)
    def main(
        A: T.Buffer((8,), "int32"), Out: T.Buffer((8,), "int32"), Rev: T.Buffer((8,), "int32")
    ):
        early = T.alloc_buffer((8,), "int32")
        late = T.alloc_buffer((8,), "int32")
        for i in range(8):
            early[i] = A[i] + 1
        for i in range(8):
            late[i] = A[i] * 3
        T.call_extern(
            "handle", "memcpy", T.address_of(Out[0]), T.address_of(early[0]), T.uint64(32)
        )
        for i in range(8):
            Rev[i] = late[7 - i]

    a, out, rev = ints(8), np.zeros(8, "int32"), np.zeros(8, "int32")
    build(main)(a, out, rev)
    same(out, a + 1)
    same(rev, a[::-1] * 3)


@pytest.mark.tvm_wrong("compile error: InjectDoubleBuffer loses the buffer after compaction")
def test_double_buffer_hint_does_not_change_the_result(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((5, 6), "int32"), Out: T.Buffer((5, 6), "int32")):
        for row in range(5):
            stage = T.alloc_buffer((6,), "int32")
            with T.attr(stage.data, "double_buffer_scope", 1):
                for j in range(6):
                    stage[j] = A[row, j] + row
            for j in range(6):
                Out[row, j] = stage[5 - j]

    a, out = ints(5, 6), np.zeros((5, 6), "int32")
    build(main)(a, out)
    same(out, a[:, ::-1] + np.arange(5)[:, None])


def test_vectorized_loop_at_an_unaligned_start(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((16,), "float32"), Out: T.Buffer((16,), "float32")):
        for i in T.vectorized(3, 11):
            Out[i] = A[i + 2] + T.Cast("float32", i)

    a, out = ints(16, dtype="float32"), np.zeros(16, "float32")
    build(main)(a, out)
    same(out, [a[i + 2] + i if 3 <= i < 11 else 0 for i in range(16)])


def test_split_max_reduction_over_negative_values(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((3, 13), "float32"), Out: T.Buffer((3,), "float32")):
        for i, k in T.grid(3, 13):
            with T.sblock("largest"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    Out[vi] = T.min_value("float32")
                Out[vi] = T.max(Out[vi], A[vi, vk])

    schedule = tvm.s_tir.Schedule(main)
    _, k = schedule.get_loops(schedule.get_sblock("largest"))
    _, lane = schedule.split(k, [None, 8])  # three lanes sit out the last round
    schedule.rfactor(lane, 0)
    a, out = ints(3, 13, dtype="float32") - 100, np.zeros(3, "float32")
    build(schedule.mod)(a, out)
    same(out, a.max(axis=1))


def test_math_functions_where_textbook_formulas_fail(build):
    for op, reference, values in [
        (T.sinh, math.sinh, [1e-9, -88.9]),
        (T.atan, math.atan, [1e25, -1e25]),
        (T.asinh, math.asinh, [1e-9, -1e25]),
        (T.erf, math.erf, [1e-10, -0.5]),
        (T.tanh, math.tanh, [100, -100]),
    ]:
        a = np.array(values, "float32")
        np.testing.assert_allclose(unary(build, op, a), [reference(x) for x in a], rtol=1e-5)
