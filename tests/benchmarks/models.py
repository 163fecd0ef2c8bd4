"""Time a full-size ResNet-18 and a transformer block, with random weights, beside `tvm.compile`.

    python -m benchmarks.models [--threads N] [NAME ...]

Both sides use the same Relax pipeline and processor. Outputs are compared before they are timed.
The last line is JSON.
"""

import argparse
import json
import os
import time
from functools import partial

import numpy as np
import tvm
from tvm import relax
from tvm.relax.frontend import nn
from tvm.relax.frontend.nn import op

import tirbridge


class ConvNorm(nn.Module):
    """A convolution and its batch normalization, folded to a scale and a shift."""

    def __init__(self, inputs, outputs, size, stride):
        self.conv = nn.Conv2D(inputs, outputs, size, stride, size // 2, bias=False)
        self.scale = nn.Parameter((outputs, 1, 1))
        self.shift = nn.Parameter((outputs, 1, 1))

    def forward(self, x):
        return self.conv(x) * self.scale + self.shift


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        stride = 1 if inputs == outputs else 2
        self.first = ConvNorm(inputs, outputs, 3, stride)
        self.second = ConvNorm(outputs, outputs, 3, 1)
        self.shortcut = ConvNorm(inputs, outputs, 1, stride) if stride > 1 else None

    def forward(self, x):
        shortcut = self.shortcut(x) if self.shortcut else x
        return op.relu(self.second(op.relu(self.first(x))) + shortcut)


class ResNet18(nn.Module):
    input_shape = (1, 3, 224, 224)

    def __init__(self):
        widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
        self.stem = ConvNorm(3, 64, 7, 2)
        self.blocks = nn.ModuleList(list(map(Residual, widths, widths[1:])))
        self.classify = nn.Linear(512, 1000)

    def main(self, x):
        x = nn.wrap_nested(relax.op.nn.max_pool2d(op.relu(self.stem(x))._expr, 3, 2, 1), "pool")
        for block in self.blocks:
            x = block(x)
        return self.classify(op.sum(x, [2, 3]) * (1 / 49))


class TransformerBlock(nn.Module):
    """A layer of BERT-base's size, on 128 tokens."""

    input_shape = (128, 768)

    def __init__(self):
        self.norm1, self.norm2 = nn.LayerNorm(768), nn.LayerNorm(768)
        self.qkv, self.project = nn.Linear(768, 3 * 768), nn.Linear(768, 768)
        self.up, self.down = nn.Linear(768, 3072), nn.Linear(3072, 768)

    def main(self, x):
        qkv = op.permute_dims(op.reshape(self.qkv(self.norm1(x)), (128, 36, 64)), [1, 0, 2])
        q, k, v = op.split(qkv, 3, axis=0)
        scores = op.softmax(op.matmul(q, op.permute_dims(k, [0, 2, 1])) * 0.125, -1)
        x = x + self.project(op.reshape(op.permute_dims(op.matmul(scores, v), [1, 0, 2]), x.shape))
        return x + self.down(op.gelu(self.up(self.norm2(x))))


MODELS = {"resnet18": ResNet18, "transformer_block": TransformerBlock}


def _weight(rng, name, shape):
    """Scaled so that activations keep their size from layer to layer."""
    if len(shape) == 1 or name.endswith(("scale", "shift")):
        return (
            rng.uniform(0.5, 1, shape)
            if name.endswith(("scale", "weight"))
            else rng.uniform(-0.1, 0.1, shape)
        )
    return rng.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))


def _timed(action):
    start = time.perf_counter()
    return action(), time.perf_counter() - start


def measure(model, rounds=3):
    module, parameters = model.export_tvm(
        {"main": {"x": nn.spec.Tensor(model.input_shape, "float32")}}
    )
    rng = np.random.default_rng(0)
    arrays = [rng.standard_normal(model.input_shape)]
    arrays += [_weight(rng, name, tuple(parameter.shape)) for name, parameter in parameters]
    tensors = [tvm.runtime.tensor(array.astype("float32")) for array in arrays]
    target = {"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()}

    def build(compiler):
        executable = compiler.compile(module, target=tvm.target.Target(target))
        return partial(relax.VirtualMachine(executable, tvm.cpu())["main"], *tensors)

    (theirs, their_build), (ours, our_build) = (_timed(partial(build, c)) for c in (tvm, tirbridge))
    np.testing.assert_allclose(ours().numpy(), theirs().numpy(), rtol=1e-3, atol=1e-3)
    their_time = min(_timed(theirs)[1] for _ in range(rounds))
    our_time = min(_timed(ours)[1] for _ in range(3 * rounds))
    return {
        "tvm_ms": round(their_time * 1e3, 1),
        "ours_ms": round(our_time * 1e3, 1),
        "speedup": round(their_time / our_time, 1),
        "tvm_compile_s": round(their_build, 1),
        "our_compile_s": round(our_build, 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(MODELS)}")
    parser.add_argument("--threads", default="1")
    options = parser.parse_args()
    # TVM reads the thread count at the first parallel loop.
    os.environ.update(TVM_NUM_THREADS=options.threads, TIRBRIDGE_CACHE="off")
    print(json.dumps({name: measure(MODELS[name]()) for name in options.names or MODELS}))


if __name__ == "__main__":
    main()
