"""Use tirbridge from another MLIR compiler. TVM need not be installed."""

import numpy as np
from mlir import ir
from mlir.dialects import arith, func
from mlir.passmanager import PassManager
from mlir.rewrite import RewritePatternSet, walk_and_apply_patterns

import tirbridge
from tirbridge import embedding

# As `tirbridge import` writes it. The intrinsic is `T.call_pure_extern("float32", "acme_relu", x)`.
KERNEL = """
tir.func @activate(%a: !tir.tensor, %b: !tir.tensor) {
  %c0 = tir.constant 0 : i32
  %c8 = tir.constant 8 : i32
  %A = tir.match_buffer %a shape[%c8] : !tir.tensor -> !tir.buffer<8xf32>
  %B = tir.match_buffer %b shape[%c8] : !tir.tensor -> !tir.buffer<8xf32>
  tir.for %i from %c0 extent %c8 {
    tir.block "B"(%vi = spatial %i in [%c0, %c8]) {
      %x = tir.load %A[%vi] : !tir.buffer<8xf32>
      %y = tir.call_extern pure "acme_relu"(%x) : (f32) -> f32
      %z = tir.math sin(%y) : (f32) -> f32
      tir.store %z, %B[%vi] : !tir.buffer<8xf32>
    }
  }
}
"""


def relu(operands, result_type):
    return arith.maximumf(operands[0], arith.constant(result_type, 0.0))


def sine_to_cosine(op, rewriter):
    if op.callee.value != "sin":
        return True  # no match
    op.attributes["callee"] = ir.StringAttr.get("cos")


with embedding.register(ir.Context()), ir.Location.unknown():
    module = ir.Module.parse(KERNEL)

    # A lowering for an intrinsic of your own.
    embedding.lower_intrinsic(module, "acme_relu", relu)

    # Our patterns beside yours.
    patterns = RewritePatternSet()
    patterns.add("tir.math", sine_to_cosine)
    embedding.add_patterns(patterns, "tir-convert-blocks-to-opaque")
    walk_and_apply_patterns(module.operation, patterns.freeze())

    # Our passes in your pass manager.
    manager = PassManager("builtin.module")
    embedding.add_passes(manager, "tir-skip-assert,cse")
    embedding.add_lowering(manager, target="llvm", to="upstream")
    manager.add("canonicalize")
    manager.run(module.operation)

    # The kernel is now a `func.func` on memrefs, which your functions can call.
    vector = ir.MemRefType.get([8], ir.F32Type.get())
    with ir.InsertionPoint(module.body):

        @func.func(vector, vector)
        def twice(x, scratch):
            func.call([], "activate", [x, scratch])
            func.call([], "activate", [scratch, x])


print(module)
values = np.linspace(-2, 2, 8, dtype="float32")
expected = np.cos(np.maximum(np.cos(np.maximum(values, 0)), 0))
tirbridge.compile(module)["twice"](values, np.empty_like(values))
np.testing.assert_allclose(values, expected, rtol=1e-6)
