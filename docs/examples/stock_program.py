"""Write program.mlir: a kernel, and a `@main` that calls it, for `mlir-opt` and `mlir-runner`."""

from pathlib import Path

from tvm import te, topi

import tirbridge

CALLER = """
memref.global @x : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [10.0, 20.0, 30.0]]>
func.func private @printMemrefF32(memref<*xf32>)
func.func @main() {
  %x = memref.get_global @x : memref<2x3xf32>
  %sums = memref.alloca() : memref<2xf32>
  func.call @row_sum(%x, %sums) : (memref<2x3xf32>, memref<2xf32>) -> ()
  %unranked = memref.cast %sums : memref<2xf32> to memref<*xf32>
  func.call @printMemrefF32(%unranked) : (memref<*xf32>) -> ()
  return
}
"""

x = te.placeholder((2, 3), name="x")
kernel = te.create_prim_func([x, topi.sum(x, 1)]).with_attr("global_symbol", "row_sum")
program = "\n".join(map(str, tirbridge.lower(kernel).body.operations)) + CALLER
Path("program.mlir").write_text(program)
