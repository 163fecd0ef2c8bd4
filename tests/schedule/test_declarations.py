"""Declarations survive the block primitives and dominate their uses; aliases are followed."""

import numpy as np
import pytest
from tvm import s_tir
from tvm.script import tirx as T

import declbuffer_inputs as inputs
import tirbridge
from tirbridge.dialect import native, tir
from tirbridge.passes.core import query

PRIMITIVES = {
    "compute_inline": lambda sch: sch.compute_inline("produce"),
    "reverse_compute_inline": lambda sch: sch.reverse_compute_inline("consume"),
    "compute_at": lambda sch: sch.compute_at("produce", sch.get_loops("consume")[0]),
    "reverse_compute_at": lambda sch: sch.reverse_compute_at(
        "consume", sch.get_loops("produce")[0]
    ),
}
each_primitive = pytest.mark.parametrize("primitive", PRIMITIVES)


@each_primitive
@pytest.mark.parametrize(
    ("program", "shape", "expected"),
    [
        (inputs.schedule_root_declaration, (8, 16), lambda a, w: 3 * a + w[:, None]),
        (inputs.schedule_declaration_between, (8,), lambda a, w: (a + 1) * w),
        (inputs.schedule_declaration_in_loop, (8,), lambda a, w: 2 * (a + w)),
    ],
    ids=["root", "between", "in_loop"],
)
def test_declaration_survives(build, program, shape, expected, primitive):
    sch = tirbridge.Schedule(program())
    PRIMITIVES[primitive](sch)
    module = sch.module
    assert s_tir.analysis.verify_well_formed(sch.mod)
    assert len(native.find(module.operation, tir.DeclBufferOp)) == 1
    loops = native.find(module.operation, tir.ForOp)
    assert sum(query.enclosing(loop, tir.ForOp) is None for loop in loops) == 1
    assert all(native.find(loop, tir.BlockOp) for loop in loops)
    a = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    w, c = np.arange(3, 11, dtype="float32"), np.zeros(shape, "float32")
    build(sch.mod)(a, w.reshape(2, 4), c)
    np.testing.assert_array_equal(c, expected(a, w))


@each_primitive
def test_aliased_intermediate_is_refused(primitive):
    sch = tirbridge.Schedule(inputs.schedule_aliased_intermediate())
    before = str(sch.module)
    with pytest.raises(tirbridge.Error, match=r"declbuffer_inputs.py:\d+.*`B`.* through `alias`"):
        PRIMITIVES[primitive](sch)
    assert str(sch.module) == before


@T.prim_func(s_tir=True)
def view_per_row(A: T.Buffer((32,), "int32"), C: T.Buffer((4, 8), "int32")):
    B = T.sblock_alloc_buffer((4, 8), "int32")
    for i in range(4):
        row = T.decl_buffer((8,), "int32", data=A.data, elem_offset=i * 8)
        for j in range(8):
            with T.sblock("produce"):
                vi, vj = T.axis.remap("SS", [i, j])
                B[vi, vj] = row[vj]
    for i, j in T.grid(4, 8):
        with T.sblock("consume"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = B[vi, vj] + 1


@pytest.mark.parametrize("primitive", ["compute_inline", "compute_at"])
def test_view_that_depends_on_a_removed_loop_is_refused(primitive):
    with pytest.raises(tirbridge.Error, match="`row` depends on `i`"):
        PRIMITIVES[primitive](tirbridge.Schedule(view_per_row))


@pytest.mark.parametrize("primitive", ["reverse_compute_inline", "reverse_compute_at"])
def test_view_stays_in_its_loop_through_split_and_reorder(build, primitive):
    sch = tirbridge.Schedule(view_per_row)
    i, j = sch.get_loops("produce")
    sch.reorder(j, *sch.split(i, [None, 3]))
    PRIMITIVES[primitive](sch)
    a, c = np.arange(32, dtype="int32"), np.zeros((4, 8), "int32")
    build(sch.mod)(a, c)
    np.testing.assert_array_equal(c.ravel(), a + 1)


@T.prim_func(s_tir=True)
def input_changes_through_view(A: T.Buffer((8,), "int32"), C: T.Buffer((8,), "int32")):
    B = T.sblock_alloc_buffer((8,), "int32")
    pairs = T.decl_buffer((4, 2), "int32", data=A.data)
    for i in range(8):
        with T.sblock("produce"):
            vi = T.axis.spatial(8, i)
            B[vi] = A[vi]
    pairs[1, 1] = 0
    for i in range(8):
        with T.sblock("consume"):
            vi = T.axis.spatial(8, i)
            C[vi] = B[vi] + A[vi]


@each_primitive
def test_write_through_a_view_on_the_way_is_refused(primitive):
    with pytest.raises(tirbridge.Error, match="`pairs` is written here"):
        PRIMITIVES[primitive](tirbridge.Schedule(input_changes_through_view))


@T.prim_func(s_tir=True)
def unused_view(A: T.Buffer((8,), "int32"), C: T.Buffer((8,), "int32")):
    B = T.sblock_alloc_buffer((8,), "int32")
    spare = T.decl_buffer((2, 4), "int32", data=B.data)
    for i in range(8):
        with T.sblock("produce"):
            vi = T.axis.spatial(8, i)
            B[vi] = A[vi]
    for i in range(8):
        with T.sblock("consume"):
            vi = T.axis.spatial(8, i)
            C[vi] = B[vi]


def test_inlined_buffer_stays_while_a_declaration_refers_to_it():
    sch = tirbridge.Schedule(unused_view)
    sch.compute_inline("produce")
    module = sch.module
    module.operation.verify()
    assert len(native.find(module.operation, tir.AllocBufferOp, tir.DeclBufferOp)) == 2
