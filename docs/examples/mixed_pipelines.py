"""Take a kernel to MLIR and back, and mix the passes of both compilers."""

import tvm
from mlir.passmanager import PassManager
from tvm import s_tir
from tvm.script import tirx as T

import tirbridge


@T.prim_func(s_tir=True)
def row_sum(A: T.Buffer((4, 8), "float32"), B: T.Buffer((4,), "float32")):
    for i, k in T.grid(4, 8):
        with T.sblock("sum"):
            vi, vk = T.axis.remap("SR", [i, k])
            with T.init():
                B[vi] = T.float32(0)
            B[vi] = B[vi] + A[vi, vk]


# There and back, through text.
text = str(tirbridge.from_tir(row_sum))
tvm.ir.assert_structural_equal(tirbridge.to_tir(text)["row_sum"], row_sum)

# Our passes and MLIR's, from one string.
module = tirbridge.apply(row_sum, "tir-lower-init-block,cse,canonicalize")
print(tirbridge.to_tir(module).script())

# The same inside one of TVM's pipelines.
pipeline = tvm.transform.Sequential(
    [
        tirbridge.as_tvm_pass("tir-lower-init-block,cse"),
        s_tir.transform.ConvertBlocksToOpaque(),
    ]
)
tvm.compile(pipeline(tvm.IRModule({"row_sum": row_sum})), target="llvm")

# One of TVM's passes inside one of MLIR's.
module = tirbridge.from_tir(row_sum)
with module.context:
    manager = PassManager("builtin.module")
    manager.add(tirbridge.as_mlir_pass(s_tir.transform.LowerInitBlock()))
    manager.add("cse")
    manager.run(module.operation)
assert "tir.init" not in str(module)
