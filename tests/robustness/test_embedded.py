"""Ops, contexts and pass managers that the caller made. Each batch runs in a child."""

import random

import pytest
from mlir import ir
from mlir.passmanager import PassManager
from mutation import findings

import tirbridge
from harness import sized
from tirbridge import embedding, sources
from tirbridge.passes.core.registry import all_passes

KERNEL = sized.statements(1)
AFFINE = """func.func @main(%a: memref<4xf32>) {
  affine.for %i = 0 to 4 { affine.load %a[%i] : memref<4xf32> }
  return
}"""
STOCK = ["canonicalize", "cse", "inline", "sccp", "symbol-dce", "mem2reg", "convert-to-llvm"]


def bare_context():
    return ir.Context(load_on_create_dialects=[])


def body_of(module):
    return module.body.operations[0].regions[0].blocks[0].operations


def refusal(action, words):
    """What is wrong with the way in which `action` fails, if anything."""

    def check(_):
        with pytest.raises((tirbridge.Error, ir.MLIRError)) as caught:
            action()
        assert words in str(caught.value), caught.value

    return findings(check, [None])


@pytest.mark.parametrize("use", [tirbridge.compile, tirbridge.to_tir, tirbridge.Schedule])
def test_an_op_of_a_freed_module(use):
    assert refusal(lambda: use(sources.parse(KERNEL).body.operations[0]), "has been freed") == []


def test_an_op_of_a_live_module():
    module = sources.parse(sized.functions(2))
    assert "@kernel0" not in str(tirbridge.lower(module.body.operations[1], to="lowered"))
    assert "@kernel0" in str(tirbridge.lower(sources.parse(sized.functions(2)).operation, to="tir"))


def test_an_op_that_uses_outer_values():
    module = sources.parse(KERNEL)
    assert refusal(lambda: tirbridge.compile(body_of(module)[-1]), "pass its function") == []


def run(module, pipeline):
    embedding.add_passes(manager := PassManager("builtin.module", module.context), pipeline)
    manager.run(module.operation)


def test_a_stock_pass_that_aborts():
    module = sources.parse(AFFINE)
    tile = "func.func(affine-loop-tile{tile-sizes=0})"
    assert refusal(lambda: run(module, tile), "MLIR stops with") == []


def test_a_context_that_was_not_registered():
    module = ir.Module.parse(AFFINE, bare_context())
    assert refusal(lambda: run(module, "tir-lower-failures"), "embedding.register") == []


def test_invalid_ir():
    module = sources.parse(KERNEL)
    body_of(module)[0].move_after(body_of(module)[-1])
    assert refusal(lambda: run(module, "tir-flatten-buffer"), "does not dominate") == []
    assert refusal(lambda: tirbridge.to_tir(module), "does not dominate") == []


def test_a_context_that_lacks_the_dialects_of_a_pass():
    module = sources.parse(KERNEL)
    assert refusal(lambda: run(module, "convert-tir-to-linalg"), "embedding.register") == []


def test_compiling_from_inside_a_running_pass():
    def check(_):
        results = []

        def inside(op, running):
            tirbridge.compile(op)
            results.extend([tirbridge.lower(op, to="llvm"), tirbridge.apply(op, "cse")])

        with embedding.register(bare_context()) as context:
            module, manager = ir.Module.parse(KERNEL), PassManager("builtin.module")
            manager.add(inside, "inside")
            manager.run(module.operation)
        assert [result.context for result in results] == [context, context]
        assert "llvm.func" in str(results[0])

    assert findings(check, [None]) == []


def test_an_op_that_only_the_callers_context_allows():
    context = embedding.register(bare_context())
    context.allow_unregistered_dialects = True
    module = ir.Module.parse(f'"other.op"() : () -> ()\n{KERNEL}', context)
    assert "other.op" in str(tirbridge.lower(module, to="upstream"))


def test_our_passes_among_stock_ones_in_any_order():
    choose, ours = random.Random(0), list(all_passes())

    def mix(steps):
        with embedding.register(bare_context()):
            module, manager = ir.Module.parse(KERNEL), PassManager("builtin.module")
            for step in steps:
                if step in STOCK:
                    manager.add(step)
                elif step in ours:
                    embedding.add_passes(manager, step)
                else:
                    embedding.add_lowering(manager, to=step)
            try:
                manager.run(module.operation)
            except ir.MLIRError as error:
                assert "to reproduce it" not in str(error), error

    kinds = [STOCK, ours, ["lowered", "upstream", "llvm"]]
    cases = [[choose.choice(choose.choice(kinds)) for _ in range(4)] for _ in range(8)]
    assert findings(mix, cases) == []
