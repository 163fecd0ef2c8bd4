"""split, fuse, reorder and the loop kinds: what they keep, and what they refuse."""

import numpy as np
import pytest
import stage_pipelines
from tvm import te
from tvm.script import tirx as T

import tirbridge
from tirbridge.dialect import native, tir
from tirbridge.passes import schedule as primitives


def loops_of(program):
    module = tirbridge.from_tir(program)
    return module, native.find(module.operation, tir.ForOp)


def assert_refused(module, match, primitive, *arguments):
    before = str(module)
    with pytest.raises(tirbridge.Error, match=match):
        primitive(*arguments)
    assert str(module) == before


@T.prim_func(s_tir=True)
def numbered(B: T.Buffer((64,), "int32"), n: T.int32, m: T.int32):
    for i in T.serial(2, n, step=3):
        for j in T.serial(-1, m):
            B[0] = B[0] + 1
            B[B[0]] = i * 100 + j


@pytest.mark.parametrize(
    "schedule",
    [
        lambda i, j: primitives.fuse([i, j]),
        lambda i, j: (primitives.split(i, [None, 2]), primitives.split(j, [3, None])),
        lambda i, j: primitives.split(primitives.fuse([i, j]), [2, None, 2]),
    ],
    ids=["fuse", "split", "both"],
)
def test_iterations_keep_their_order(build, schedule):
    module, loops = loops_of(numbered)
    schedule(*loops)
    kernel = build(tirbridge.to_tir(module))
    for n, m in [(12, 4), (3, 0), (2, 5), (9, -1), (-8, -4)]:
        b = np.zeros(64, "int32")
        kernel(b, n, m)
        expected = [i * 100 + j for i in range(2, n, 3) for j in range(-1, m)]
        assert list(b[1 : b[0] + 1]) == expected


@pytest.mark.parametrize("factors", [[], [None, None], [0, None], [-2, None], [2.0, None], [2, 3]])
def test_bad_factors(factors):
    module, loops = loops_of(te.create_prim_func(stage_pipelines.chain()))
    assert_refused(module, "factor", primitives.split, loops[0], factors)


def test_a_false_promise_that_a_split_divides_is_ignored():
    sch = tirbridge.Schedule(te.create_prim_func(stage_pipelines.chain()))
    sch.split(sch.get_loops("B")[0], [None, 5], disable_predication=True)
    assert "where" in str(sch.module)


def test_fused_extent_beyond_int32():
    @T.prim_func(s_tir=True)
    def large(B: T.Buffer((1,), "int32")):
        for i, j in T.grid(100_000, 100_000):
            B[0] = i + j

    _module, loops = loops_of(large)
    assert primitives.fuse(loops).extent.owner.attributes["value"].value == 10**10


@T.prim_func(s_tir=True)
def triangle(B: T.Buffer((8, 8), "int32")):
    for i in range(8):
        for j in range(i):
            B[i, j] = 1


@T.prim_func(s_tir=True)
def imperfect(B: T.Buffer((8, 8), "int32")):
    for i in range(8):
        B[i, 0] = 0
        for j in range(8):
            B[i, j] = B[i, j] + 1


@T.prim_func(s_tir=True)
def searching(B: T.Buffer((8, 8), "int32")):
    for i, j in T.grid(8, 8):
        if B[i, j] < 0:
            break
        B[i, j] = 1


@pytest.mark.parametrize(
    ("program", "reason"),
    [(triangle, "depends on loop `i`"), (imperfect, "only statement"), (searching, "left early")],
)
def test_nests_that_cannot_be_fused_or_reordered(program, reason):
    module, loops = loops_of(program)
    assert_refused(module, reason, primitives.fuse, loops)
    assert_refused(module, reason, primitives.reorder, loops[::-1])


def shifted(rows, columns):
    @T.prim_func(s_tir=True)
    def main(B: T.Buffer((10, 10), "int32")):
        flat = T.decl_buffer((100,), "int32", data=B.data)
        for i, j in T.grid(8, 8):
            B[i + 1, j + 1] = flat[(i + 1 + rows) * 10 + j + 1 + columns] + 1

    return main


def test_dependences_are_followed_through_views():
    module, loops = loops_of(shifted(-1, 1))
    assert_refused(module, "`flat` is read here", primitives.reorder, loops[::-1])
    assert_refused(module, "elements of `B`", primitives.parallel, loops[0])
    primitives.vectorize(loops[1])

    module, loops = loops_of(shifted(0, -1))
    assert_refused(module, "elements of `B`", primitives.vectorize, loops[1])
    primitives.parallel(loops[0])
    primitives.reorder(loops[::-1])
    module.operation.verify()


def folding(combine):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4, 6), "float32"), B: T.Buffer((4,), "float32")):
        T.func_attr({"tirx.noalias": True})
        for i, k0, k1 in T.grid(4, 2, 3):
            with T.sblock("B"):
                vi, vk = T.axis.spatial(4, i), T.axis.reduce(6, k0 * 3 + k1)
                with T.init():
                    B[vi] = T.float32(0)
                B[vi] = combine(B[vi], A[vi, vk])

    return main


def test_steps_of_a_reduction_are_reordered_only_if_it_commutes():
    module, (_, k0, k1) = loops_of(folding(lambda total, x: total * 2 + x))
    assert_refused(module, "change places", primitives.reorder, [k1, k0])
    assert_refused(module, "elements of `B`", primitives.bind, k1, "threadIdx.x")

    module, (i, k0, k1) = loops_of(folding(lambda total, x: total + x))
    assert_refused(module, "change places", primitives.reorder, [k1, k0], primitives.STRICT)
    primitives.reorder([k0, k1, i], primitives.STRICT)
    primitives.reorder([k1, k0])
    assert_refused(module, "elements of `B`", primitives.parallel, k1)
    assert_refused(module, "elements of `B`", primitives.bind, k1, "blockIdx.x")
    primitives.bind(k1, "threadIdx.x")


def test_init_must_stay_first():
    module, loops = loops_of(folding(lambda total, x: total + x))
    outer, inner = primitives.split(primitives.fuse(loops), [None, 4])
    assert_refused(module, "change places", primitives.reorder, [inner, outer])


@T.prim_func(s_tir=True)
def scatter(K: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")):
    for i in range(8):
        with T.sblock("B"):
            vi = T.axis.spatial(8, i)
            T.reads(K[vi])
            T.writes(B[vi])  # untrue
            B[K[vi]] = vi


@T.prim_func(s_tir=True)
def printing():
    for i in range(8):
        T.call_extern("int32", "putchar", i)


@T.prim_func(s_tir=True)
def copy(A: T.Buffer((8,), "int32"), B: T.Buffer((8,), "int32")):
    for i in range(8):
        B[i] = A[i]


def test_parallel_trusts_accesses_and_not_signatures():
    module, (loop,) = loops_of(scatter)
    assert_refused(module, "elements of `B`", primitives.parallel, loop)
    module, (loop,) = loops_of(printing)
    assert_refused(module, "`putchar` is here", primitives.parallel, loop)


def test_strict_schedules_let_parameters_overlap():
    module, (loop,) = loops_of(copy)
    assert_refused(module, "`A` is read here", primitives.parallel, loop, primitives.STRICT)
    primitives.parallel(loop)
    assert loop.kind.value == "parallel"


def test_symbolic_loops_stay_independent_after_fuse_and_split():
    sch = tirbridge.Schedule(te.create_prim_func(stage_pipelines.symbolic_chain()))
    outer, inner = sch.split(sch.fuse(*sch.get_loops("B")), [4, None])
    sch.reorder(inner, outer)
    sch.parallel(inner)
    sch.vectorize(outer)
    assert [sch.get(loop).kind for loop in sch.get_loops("B")] == ["parallel", "vectorized"]
    with pytest.raises(tirbridge.Error, match="not a constant"):
        sch.unroll(inner)


@T.prim_func(s_tir=True)
def histogram(K: T.Buffer((32,), "int32"), B: T.Buffer((4,), "int32")):
    for k in range(32):
        with T.sblock("B"):
            vk = T.axis.reduce(32, k)
            bucket = T.bind(K[vk])
            B[bucket] = B[bucket] + 1


def test_scatter_is_no_reduction_for_threads_to_share():
    module, (loop,) = loops_of(histogram)
    assert_refused(module, "elements of `B`", primitives.bind, loop, "threadIdx.x")
