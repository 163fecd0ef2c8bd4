"""Region inference and the preconditions of the primitives that move or merge blocks."""

import numpy as np
import pytest
import stage_pipelines as programs
from test_against_tvm import is_right, prepare
from tvm import s_tir
from tvm.script import tirx as T

import tirbridge
from corpus.case import CUDA_TARGET
from harness.integers import evaluate, iterations
from tirbridge.dialect import native, tir


def schedule(pipeline):
    return tirbridge.Schedule(prepare(pipeline)[0])


def extents(sch, block):
    return [sch.get(loop).extent for loop in sch.get_loops(block)]


def names(sch, parent):
    return [sch.get(block).name_hint for block in sch.get_child_blocks(parent)]


def assert_right_under_tvm(sch, pipeline):
    s_tir.Schedule(sch.mod, debug_mask="all")
    assert is_right(sch.mod, *prepare(pipeline)[1:])


def assert_refused(sch, match, primitive, *arguments, **options):
    before = str(sch.module)
    with pytest.raises(tirbridge.Error, match=match):
        primitive(*arguments, **options)
    assert str(sch.module) == before


def test_tiles_get_halos_and_may_then_run_in_parallel():
    sch = schedule(programs.blur)
    i, j = sch.get_loops("D")
    (i0, i1), (j0, j1) = sch.split(i, [None, 4]), sch.split(j, [None, 4])
    sch.reorder(i0, j0, i1, j1)
    sch.compute_at("C", j0)
    sch.compute_at("B", j0)
    sch.parallel(i0)
    assert (extents(sch, "C"), extents(sch, "B")) == ([3, 3, 6, 4], [3, 3, 6, 6])
    assert_right_under_tvm(sch, programs.blur)


def test_consumer_with_a_halo_trails_its_producer():
    sch = schedule(programs.blur)
    outer, _ = sch.split(sch.get_loops("C")[0], [None, 4])
    sch.reverse_compute_at("D", outer)
    assert extents(sch, "D") == [4, 4, 10]
    assert_refused(sch, "elements of `C`", sch.parallel, outer)
    assert_right_under_tvm(sch, programs.blur)


def test_refusal_after_a_trial_move_restores_the_module():
    sch = schedule(programs.blur)
    outer, _ = sch.split(sch.get_loops("C")[0], [None, 4])
    sch.parallel(outer)
    loops = sch.get_loops("D")
    assert_refused(sch, "elements of `C`", sch.reverse_compute_at, "D", outer)
    assert sch.get_loops("D") == loops


def test_padding_is_not_lost():
    sch = schedule(programs.padded_convolution)
    assert_refused(sch, "such as padding", sch.reverse_compute_inline, "P")
    sch.reverse_compute_at("P", sch.get_loops("B")[0])
    assert extents(sch, "P") == [3, 13]


def test_two_consumers_need_the_union_of_their_regions():
    sch = schedule(programs.two_consumers)
    i = sch.get_loops("E")[0]
    sch.compute_at("C", i)
    assert_refused(sch, "not all its readers", sch.compute_at, "B", i)
    sch.compute_at("D", i, index=-2)
    assert_refused(sch, "from 0 to 0, not 1", sch.compute_at, "B", i, index=1)
    sch.compute_at("B", i, index=0)
    assert names(sch, i) == ["B", "D", "C", "E"]
    assert extents(sch, "B") == [8, 2, 8]
    assert_right_under_tvm(sch, programs.two_consumers)


@pytest.mark.parametrize(
    ("preserve", "expected"), [(False, [9, 12, 10]), (True, [9, 12, 1, 1, 10])]
)
def test_reduction_moves_whole(preserve, expected):
    sch = schedule(programs.dense)
    sch.split(sch.get_loops("C")[2], [None, 4])
    sch.compute_at("C", sch.get_loops("D")[1], preserve_unit_loops=preserve)
    assert extents(sch, "C") == expected
    assert_right_under_tvm(sch, programs.dense)


def test_gather_computes_only_the_row_that_it_reads():
    sch = schedule(programs.gather)
    sch.compute_at("B", sch.get_loops("C")[0])
    assert extents(sch, "B") == [10, 6]
    assert_right_under_tvm(sch, programs.gather)


def test_partial_sums_are_not_read():
    sch = schedule(programs.dense)
    _, j, k = sch.get_loops("C")
    assert_refused(sch, "before that is final", sch.reverse_compute_at, "D", k)
    sch.reorder(k, j)
    assert_refused(sch, "before that is final", sch.reverse_compute_at, "D", j)


def test_preconditions():
    sch = schedule(programs.dense)
    assert_refused(sch, "an output of the function", sch.compute_inline, "D")
    assert_refused(sch, "is a reduction", sch.compute_inline, "C")
    assert_refused(sch, "is a reduction", sch.reverse_compute_inline, "D")
    assert_refused(sch, "an output of the function", sch.compute_at, "D", sch.get_loops("C")[0])
    assert_refused(sch, "already under", sch.compute_at, "C", sch.get_loops("C")[0])
    assert_refused(sch, "not come after", sch.reverse_compute_at, "P", sch.get_loops("C")[0])
    assert_refused(sch, "overtake", sch.reverse_compute_at, "D", sch.get_loops("P")[0])
    assert_refused(sch, "is inside it", sch.compute_at, "root", sch.get_loops("C")[0])
    sch = schedule(programs.blur)
    assert_refused(sch, "one element", sch.reverse_compute_inline, "D")


def test_inlining_updates_what_blocks_say_they_read():
    sch = schedule(programs.blur)
    sch.compute_inline("B")
    sch.compute_inline("C")
    assert "T.reads(A[v_i:v_i + 3, v_j:v_j + 3])" in sch.mod.script()
    assert "alloc_buffer" not in str(sch.module)
    assert_right_under_tvm(sch, programs.blur)


def test_reverse_inlining_inverts_the_indices():
    sch = schedule(programs.reshape)
    sch.reverse_compute_inline("D")
    sch.reverse_compute_inline("C")
    assert names(sch, "root") == ["B", "E"]
    assert_right_under_tvm(sch, programs.reshape)


@T.prim_func(s_tir=True)
def packed(A: T.Buffer((4, 6), "int32"), C: T.Buffer((11,), "int32")):
    B = T.sblock_alloc_buffer((24,), "int32")
    for i, j in T.grid(4, 6):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[23 - (vi * 6 + vj)] = A[vi, vj] + vi
    for i in range(11):
        with T.sblock("C"):
            vi = T.axis.spatial(11, i)
            C[vi] = B[2 * vi + 1]


@pytest.mark.parametrize(
    "primitive",
    [
        lambda sch: sch.compute_inline("B"),
        lambda sch: sch.reverse_compute_inline("C"),
        lambda sch: sch.compute_at("B", sch.get_loops("C")[0]),
        lambda sch: sch.reverse_compute_at("C", sch.get_loops("B")[1]),
    ],
)
def test_reversed_and_strided_indices(build, primitive):
    sch = tirbridge.Schedule(packed)
    primitive(sch)
    a, c = np.arange(24, dtype="int32").reshape(4, 6) * 7, np.zeros(11, "int32")
    build(sch.mod)(a, c)
    np.testing.assert_array_equal(c, (a + np.arange(4)[:, None]).ravel()[::-1][1:22:2])


@T.prim_func(s_tir=True)
def time_steps(A: T.Buffer((8,), "int32"), C: T.Buffer((8,), "int32")):
    B = T.sblock_alloc_buffer((8,), "int32")
    for t in range(3):
        A[0] = t
        for i in range(8):
            with T.sblock("B"):
                vi = T.axis.spatial(8, i)
                B[vi] = A[vi] * 2
        for i in range(8):
            with T.sblock("C"):
                vi = T.axis.spatial(8, i)
                C[vi] = C[vi] + B[7 - vi]


@pytest.mark.parametrize(
    "primitive",
    [
        lambda sch: sch.compute_inline("B"),
        lambda sch: sch.compute_at("B", sch.get_loops("C")[1]),
        lambda sch: sch.reverse_compute_at("C", sch.get_loops("B")[1]),
    ],
)
def test_stages_inside_a_time_loop(build, primitive):
    sch = tirbridge.Schedule(time_steps)
    primitive(sch)
    a, c = np.arange(8, dtype="int32"), np.zeros(8, "int32")
    build(sch.mod)(a, c)
    assert list(c) == [42, 36, 30, 24, 18, 12, 6, 6]


@T.prim_func(s_tir=True)
def escaping(A: T.Buffer((8,), "int32")):
    B = T.sblock_alloc_buffer((8,), "int32")
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            B[vi] = A[vi]
    T.call_extern("int32", "consume", B.data)


def test_buffer_whose_address_is_taken_is_not_inlined():
    sch = tirbridge.Schedule(escaping)
    assert_refused(sch, "address of `B` is taken", sch.compute_inline, "B")


def staged_in(scope):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((66,), "int32"), C: T.Buffer((64,), "int32")):
        B = T.sblock_alloc_buffer((66,), "int32", scope=scope)
        for i in range(66):
            with T.sblock("B"):
                vi = T.axis.spatial(66, i)
                B[vi] = A[vi]
        for i in range(64):
            with T.sblock("C"):
                vi = T.axis.spatial(64, i)
                C[vi] = B[vi] + B[vi + 2]

    sch = tirbridge.Schedule(main)
    block, thread = sch.split(sch.get_loops("C")[0], [None, 16])
    sch.bind(block, "blockIdx.x")
    sch.bind(thread, "threadIdx.x")
    sch.compute_at("B", thread)
    return sch


def assert_right_on_emulated_gpu(sch):
    a, c = np.arange(66, dtype="int32") ** 2, np.zeros(64, "int32")
    tirbridge.compile(sch.module, CUDA_TARGET, emulate=True)(a, c)
    np.testing.assert_array_equal(c, a[:64] + a[2:])


def test_threads_fill_shared_memory_together():
    sch = staged_in("shared")
    assert extents(sch, "B") == [4, 16, 18]
    sch.bind(sch.split(sch.get_loops("B")[2], [None, 16])[1], "threadIdx.x")
    assert_right_on_emulated_gpu(sch)


def test_each_thread_fills_its_local_memory_alone():
    sch = staged_in("local")
    assert extents(sch, "B") == [4, 16, 3]
    assert_refused(sch, "both on threadIdx.x", sch.bind, sch.get_loops("B")[2], "threadIdx.x")
    assert_right_on_emulated_gpu(sch)


@T.prim_func(s_tir=True)
def guarded_division(A: T.Buffer((8,), "int32"), C: T.Buffer((8,), "int32"), n: T.int32):
    B = T.sblock_alloc_buffer((8,), "int32")
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            T.where(i < n)
            B[vi] = 60 // A[vi]
    for i in range(8):
        with T.sblock("C"):
            vi = T.axis.spatial(8, i)
            C[vi] = T.if_then_else(vi < n, B[vi], -1)


def test_moved_producer_keeps_its_own_guard():
    sch = tirbridge.Schedule(guarded_division)
    sch.compute_at("B", sch.get_loops("C")[0])
    module = sch.module
    block = native.find(module.operation, tir.BlockOp)[1]
    _, points = iterations(block, {"n": 3})
    assert list(evaluate(block.predicate, points)) == [True] * 3 + [False] * 5


def test_symbolic_tiles_run_in_parallel(build):
    sch = schedule(programs.symbolic_dense)
    i, j = sch.get_loops("D")
    (i0, i1), (j0, j1) = sch.split(i, [None, 4]), sch.split(j, [None, 5])
    sch.reorder(j0, i0, i1, j1)
    tile = sch.fuse(j0, i0)
    sch.compute_at("C", tile)
    sch.parallel(tile)
    assert extents(sch, "C") == [None, 4, 5, 10]
    _, arguments, expected = prepare(programs.symbolic_dense)
    results = [argument.copy() for argument in arguments]
    build(sch.mod)(*results)
    np.testing.assert_array_equal(results[-1], expected[-1])


def test_preserved_unit_loop_does_not_widen_a_region():
    sch = schedule(programs.reshape)
    j = sch.get_loops("D")[1]
    sch.compute_at("C", j, preserve_unit_loops=True)
    sch.compute_at("B", j)
    assert extents(sch, "B") == [4, 12]
