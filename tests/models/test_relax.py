"""Whole Relax modules, with every kernel compiled by tirbridge."""

import numpy as np
import pytest
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R
from tvm.script import tirx as T

import tirbridge
from corpus import networks
from harness.checks import PassLog


def run(executable, *arrays):
    machine = relax.VirtualMachine(executable, tvm.cpu())
    return machine["main"](*map(tvm.runtime.tensor, arrays)).numpy()


@pytest.mark.parametrize("network", [networks.decoder_block, networks.resnet_block])
def test_network(network, tmp_path):
    module, arrays = network()
    passes, counts = [], []
    with tvm.transform.PassContext(instruments=[PassLog(passes)]):
        executable = tirbridge.compile(module, "llvm", progress=lambda *count: counts.append(count))
    assert not [name for name in passes if "MakePackedAPI" in name]
    assert counts == [(done + 1, len(counts)) for done in range(len(counts))]

    executable.export_library(str(tmp_path / "model.so"))
    expected = run(tvm.compile(module, target="llvm"), *arrays)
    for runnable in (executable, tvm.runtime.load_module(str(tmp_path / "model.so"))):
        np.testing.assert_allclose(run(runnable, *arrays), expected, rtol=1e-3, atol=1e-4)


def symbolic_model():
    n = tvm.tirx.Var("n", "int64")
    x = relax.Var("x", relax.TensorType([n, 4], "float32"))
    builder = relax.BlockBuilder()
    with builder.function("main", [x]):
        doubled = relax.op.concat([x, x * relax.const(2.0)], axis=0)
        builder.emit_func_output(builder.emit(relax.op.reshape(doubled, [n * 8])))
    return builder.get()


def check_symbolic_model(executable):
    for rows in (1, 5):
        x = np.arange(rows * 4, dtype="float32").reshape(rows, 4)
        np.testing.assert_array_equal(run(executable, x), np.concatenate([x, 2 * x]).ravel())


def test_symbolic_shapes():
    check_symbolic_model(tirbridge.compile(symbolic_model()))


def test_pass_in_a_pipeline_of_the_user():
    pipeline = tvm.transform.Sequential(
        [relax.get_pipeline("zero"), relax.get_pipeline("default"), tirbridge.offload_kernels()]
    )
    with tvm.target.Target("llvm"):
        lowered = pipeline(symbolic_model())
    assert not any(isinstance(f, tvm.tirx.PrimFunc) for f in lowered.functions.values())
    check_symbolic_model(tvm.compile(lowered, "llvm", relax_pipeline=None))


@I.ir_module
class WithOddKernel:
    @T.prim_func(s_tir=True)
    def odd(A: T.Buffer((4,), "float32"), B: T.Buffer((4,), "float32")):
        for i in range(4):
            B[i] = T.Cast("float32", T.Cast("int32", T.Cast("int128", A[i]))) + T.float32(1)

    @R.function
    def main(x: R.Tensor((4,), "float32")):
        y = R.call_tir(WithOddKernel.odd, (x,), R.Tensor((4,), "float32"))
        return R.multiply(y, y)


def test_unsupported_kernel_is_named():
    with pytest.raises(tirbridge.Error, match=r"int128.*\nnote: in the kernel `odd`"):
        tirbridge.compile(WithOddKernel)


def test_fallback_is_reported():
    with pytest.warns(UserWarning, match="TVM compiles `odd`") as warned:
        executable = tirbridge.compile(WithOddKernel, fallback=True)
    assert len(warned) == 1
    np.testing.assert_array_equal(run(executable, np.arange(4, dtype="float32")), [1, 4, 9, 16])
