"""Run a kernel with nothing but `mlir-opt` and `mlir-runner`."""

import subprocess
from pathlib import Path

import mlir
from tvm import te, topi

import tirbridge

MLIR = Path(next(iter(mlir.__path__)))
TO_LLVM = (
    "--lower-affine --arith-expand=include-bf16 --convert-math-to-llvm --convert-math-to-libm "
    "--convert-vector-to-llvm --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"
)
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

lowered = subprocess.check_output(
    [MLIR / "bin/mlir-opt", *TO_LLVM.split()], input=program, text=True
)
libraries = f"{MLIR}/lib/libmlir_runner_utils.so,{MLIR}/lib/libmlir_c_runner_utils.so"
printed = subprocess.check_output(
    [MLIR / "bin/mlir-runner", "--entry-point-result=void", f"--shared-libs={libraries}"],
    input=lowered,
    text=True,
)
print(printed)
assert "[6,  60]" in printed
