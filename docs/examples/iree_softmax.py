"""Raise a TOPI softmax with a symbolic shape to linalg, and run it with IREE."""

import subprocess
import sysconfig
from pathlib import Path

import numpy as np
from iree import runtime
from tvm import te, topi

import tirbridge

x = te.placeholder((te.var("rows"), 10), name="x")
kernel = te.create_prim_func([x, topi.nn.softmax(x)]).with_attr("global_symbol", "softmax")

module = tirbridge.lower(kernel, to="linalg")
print(module)

# `iree.compiler` has an MLIR of its own, which cannot be loaded beside ours. Run it as a command.
command = [
    Path(sysconfig.get_path("scripts"), "iree-compile"),
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "-",
]
binary = subprocess.check_output(command, input=str(module).encode())
loaded = runtime.load_vm_flatbuffer(binary, driver="local-sync")

logits = np.random.default_rng(0).normal(size=(7, 10)).astype("float32")
expected = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
np.testing.assert_allclose(loaded.softmax(logits).to_host(), expected, rtol=1e-5)
