"""Handles follow their ops, and a stale or wrong one is an error."""

import pytest
import stage_pipelines
import tvm
from tvm import te

import tirbridge
from harness import sized


@pytest.fixture
def sch():
    return tirbridge.Schedule(te.create_prim_func(stage_pipelines.chain()))


def test_handles_follow_their_ops(sch):
    block, (i, j) = sch.get_sblock("C"), sch.get_loops("D")
    sch.reorder(j, i)
    sch.compute_at(block, j)
    assert sch.get_loops("D") == [j, i]
    assert sch.get_child_blocks(j) == [block, sch.get_sblock("D")]
    assert sch.get_consumers("B") == sch.get_producers("D") == [block]
    assert (sch.get(block).name_hint, sch.get(block).extents) == ("C", (12, 10))


def test_stale_handles(sch):
    block, inlined, (i, j) = sch.get_sblock("B"), sch.get_loops("B"), sch.get_loops("D")
    sch.compute_inline(block)
    sch.split(i, [None, 2])
    for handle in (block, *inlined, i):
        with pytest.raises(tirbridge.Error, match="replaced or removed"):
            sch.get(handle)
    assert sch.get(j).extent == 12


def test_copies_are_independent(sch):
    i = sch.get_loops("B")[0]
    other, snapshot = sch.copy(), sch.module
    text = str(snapshot)
    outer, _ = other.split(i, [None, 4])
    assert str(sch.module) == text and "handle" not in text
    with pytest.raises(tirbridge.Error, match="belongs to another"):
        sch.parallel(outer)
    sch.parallel(i)
    assert str(snapshot) == text != str(sch.module)


def test_wrong_arguments(sch):
    i, j = sch.get_loops("B")
    with pytest.raises(tirbridge.Error, match="did you mean `root`"):
        sch.get_sblock("rot")
    with pytest.raises(TypeError, match="expected a loop"):
        sch.parallel(sch.get_sblock("B"))
    with pytest.raises(TypeError, match="expected a block"):
        sch.compute_inline(i)
    with pytest.raises(tirbridge.Error, match="named twice"):
        sch.reorder(i, j, i)
    with pytest.raises(tirbridge.Error, match="not one nest"):
        sch.reorder(i, sch.get_loops("C")[0])
    with pytest.raises(tirbridge.Error, match="not directly inside"):
        sch.fuse(j, i)
    with pytest.raises(tirbridge.Error, match="not a thread axis"):
        sch.bind(i, "threadIdx.w")


def test_several_functions():
    function = te.create_prim_func(stage_pipelines.chain()).without_attr("global_symbol")
    sch = tirbridge.Schedule(tvm.IRModule({"first": function, "second": function}))
    with pytest.raises(tirbridge.Error, match="the functions are: first, second"):
        sch.get_sblock("B")
    sch.work_on("second")
    with pytest.raises(tirbridge.Error, match="another function"):
        sch.compute_at(sch.get_sblock("B", "first"), sch.get_loops("C")[0])
    sch.compute_inline("B")
    assert [len(sch.get_child_blocks(sch.get_sblock("root", f))) for f in ("first", "second")] == [
        3,
        2,
    ]


@pytest.mark.parametrize("primitive", ["parallel", "vectorize", "bind"])
def test_a_long_index_is_within_the_recursion_limit(primitive):
    text = sized.chain(1200, as_index=True).replace("%x0 =", 'tir.block "B" {\n%x0 =') + "}"
    sch = tirbridge.Schedule(text)
    (loop,) = sch.get_loops("B")
    getattr(sch, primitive)(loop, *["threadIdx.x"] * (primitive == "bind"))
    assert sch.get(loop).kind != "serial"
