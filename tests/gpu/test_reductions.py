"""All-reduces, and reduction blocks whose loops are bound to threads."""

import numpy as np
import pytest
from tvm.script import tirx as T

import declbuffer_inputs as inputs
import tirbridge
from harness.emulated import assert_computes, lowered, small_integers


@pytest.mark.parametrize(
    ("program", "width", "shuffles", "shares"),
    [
        (inputs.allreduce_one_warp, 32, True, False),
        (inputs.allreduce_four_warps, 128, True, True),
        (inputs.allreduce_ragged, 48, False, True),
    ],
)
def test_strategy_follows_the_width(program, width, shuffles, shares):
    text = str(tirbridge.apply(program(), "tir-lower-thread-allreduce"))
    assert ("warp_shuffle" in text, '"shared"' in text) == (shuffles, shares)
    assert "%flat = tir.decl_buffer" in text
    a = small_integers(4, width)
    assert_computes(program(), [a], [a.sum(1)])


def test_view_declared_after_the_reduction():
    a = small_integers(2, 64, dtype="int32") - np.array([[20], [40]], "int32")
    assert_computes(inputs.allreduce_grouped_late_alias(), [a], [a.max(1)])


def repeated_sum(x, y, dtype="float32", over="x"):
    """Three sums in a loop, each of the threads that a predicate picks; all get the result."""

    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((3, y, x), dtype), B: T.Buffer((3, y, x), dtype)):
        ty = T.launch_thread("threadIdx.y", y)
        tx = T.launch_thread("threadIdx.x", x)
        total = T.alloc_buffer((1,), dtype, scope="local")
        for i in range(3):
            with T.attr(T.comm_reducer(lambda a, b: a + b, [T.Cast(dtype, 0)]), "reduce_scope", 0):
                T.tvm_thread_allreduce(
                    T.uint32(1),
                    A[i, ty, tx],
                    (tx + ty + i) % 5 != 1,
                    total[0],
                    *[{"x": tx, "y": ty}[axis] for axis in over],
                )
            B[i, ty, tx] = total[0]

    a = small_integers(3, y, x).astype("int64")
    a = (a * 0x123456789 if dtype == "int64" else a).astype(dtype)
    picked = np.where(np.indices(a.shape).sum(0) % 5 != 1, a, np.zeros_like(a))
    axes = tuple({"x": 2, "y": 1}[axis] for axis in over)
    sums = picked.sum(axes, dtype=dtype, keepdims=True)
    assert_computes(main, [a], [np.broadcast_to(sums, a.shape).copy()])


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (1, 3),
        (2, 1),
        (7, 1),
        (7, 4),
        (7, 5),
        (8, 5),
        (32, 3),
        (33, 2),
        (96, 2),
        (1000, 1),
        (1024, 1),
    ],
)
def test_any_width_in_groups(x, y):
    repeated_sum(x, y)


@pytest.mark.parametrize(("x", "y", "over"), [(4, 6, "y"), (16, 4, "xy"), (5, 3, "xy")])
def test_other_axes(x, y, over):
    repeated_sum(x, y, over=over)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "uint32", "int64", "float16", "float64"])
def test_any_type(dtype):
    repeated_sum(64, 1, dtype)


def test_threads_that_a_condition_excludes():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((2, 50), "float32"), B: T.Buffer((2,), "float32")):
        tx = T.launch_thread("threadIdx.x", 64)
        total = T.alloc_buffer((1,), "float32", scope="local")
        if tx < 50:
            for i in range(2):
                with T.attr(T.comm_reducer(lambda a, b: a + b, [T.float32(0)]), "reduce_scope", 0):
                    T.tvm_thread_allreduce(T.uint32(1), A[i, tx], True, total[0], tx)
                if tx == 49:
                    B[i] = total[0]

    a = small_integers(2, 50)
    assert_computes(main, [a], [a.sum(1)])


def test_initial_value_counts_once_and_rows_may_be_innermost():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((3, 70), "float32"), W: T.Buffer((3,), "float32"), B: T.Buffer((3,))):
        for ko in range(3):
            for tx in T.thread_binding(32, "threadIdx.x"):
                for i in range(4):
                    with T.sblock("B"):
                        vi, vk = T.axis.spatial(3, i), T.axis.reduce(70, ko * 32 + tx)
                        T.where(i < 3 and ko * 32 + tx < 70)
                        with T.init():
                            B[vi] = W[vi]
                        B[vi] = B[vi] + A[vi, vk] + T.float32(1)

    a, w = small_integers(3, 70), small_integers(3)
    assert_computes(main, [a, w], [w + a.sum(1) + 70])


def test_update_without_init_in_a_wider_kernel():
    @T.prim_func(s_tir=True)
    def main(
        A: T.Buffer((2, 20), "int32"), M: T.Buffer((2,), "int32"), B: T.Buffer((2, 40), "int32")
    ):
        for bx in T.thread_binding(2, "blockIdx.x"):
            M[bx] = -100
            for tx in T.thread_binding(20, "threadIdx.x"):
                with T.sblock("M"):
                    vi, vk = T.axis.remap("SR", [bx, tx])
                    M[vi] = T.max(A[vi, vk], M[vi])
            for tx in T.thread_binding(40, "threadIdx.x"):
                B[bx, tx] = M[bx] + tx

    a = small_integers(2, 20, dtype="int32") - np.array([[20], [40]], "int32")
    assert_computes(main, [a], [a.max(1), a.max(1)[:, None] + np.arange(40, dtype="int32")])


def test_reduction_over_blocks_is_refused():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "float32"), B: T.Buffer((1,), "float32")):
        for bx in T.thread_binding(8, "blockIdx.x"):
            with T.sblock("B"):
                vk = T.axis.reduce(8, bx)
                B[0] = B[0] + A[vk]

    with pytest.raises(tirbridge.Error, match=r"only `threadIdx` axes.*`blockIdx\.x`"):
        lowered(main)


def test_update_that_is_no_reduction_is_refused():
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "float32"), B: T.Buffer((1,), "float32")):
        for tx in T.thread_binding(8, "threadIdx.x"):
            with T.sblock("B"):
                vk = T.axis.reduce(8, tx)
                B[0] = B[0] * T.float32(0.5) + A[vk]

    with pytest.raises(tirbridge.Error, match="not a known reduction"):
        lowered(main)
