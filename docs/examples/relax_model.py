"""Compile a small network with a symbolic batch size, run it, and save it as a library."""

import tempfile
from pathlib import Path

import numpy as np
import tvm
from tvm import relax
from tvm.relax.frontend import nn

import tirbridge


class Classifier(nn.Module):
    def __init__(self) -> None:
        self.hidden = nn.Linear(16, 32, bias=False)
        self.output = nn.Linear(32, 10, bias=False)

    def forward(self, x: nn.Tensor) -> nn.Tensor:
        return self.output(nn.op.relu(self.hidden(x)))


module, _ = Classifier().export_tvm({"forward": {"x": nn.spec.Tensor(["batch", 16], "float32")}})
executable = tirbridge.compile(module, target="llvm")

with tempfile.TemporaryDirectory() as folder:
    executable.export_library(path := str(Path(folder, "classifier.so")))
    machine = relax.VirtualMachine(tvm.runtime.load_module(path), tvm.cpu())

rng = np.random.default_rng(0)
x, w1, w2 = (rng.standard_normal(shape, "float32") for shape in [(5, 16), (32, 16), (10, 32)])
scores = machine["forward"](*map(tvm.runtime.tensor, (x, w1, w2))).numpy()
np.testing.assert_allclose(scores, np.maximum(x @ w1.T, 0) @ w2.T, rtol=1e-4, atol=1e-4)
print("classes:", scores.argmax(axis=1))
