"""What users do with the result of `tvm.compile` works with ours."""

import platform
import re
import subprocess
import sys
import tarfile

import numpy as np
import pytest
import tvm
from tvm.script import ir as I
from tvm.script import tirx as T

import tirbridge

FOREIGN = "x86_64-linux-gnu" if platform.machine() == "aarch64" else "aarch64-linux-gnu"
ELF_MACHINES = {"x86_64-linux-gnu": 62, "aarch64-linux-gnu": 183}


@T.prim_func(s_tir=True)
def increment(A: T.Buffer((8,), "float32")):
    for i in T.parallel(8):
        assert A[i] >= 0, "negative"
        A[i] = A[i] + T.float32(1)


@T.prim_func(s_tir=True)
def calls_c(A: T.Buffer((1,), "int32")):
    A[0] = T.call_extern("int32", "tirbridge_test_triple", A[0])


@pytest.fixture(scope="module")
def executable():
    return tirbridge.compile(increment)


def incremented(function):
    tensor = tvm.runtime.tensor(np.zeros(8, "float32"))
    function(tensor)
    return tensor.numpy().tolist() == [1] * 8


def test_every_way_to_call(executable):
    module = executable.mod
    assert isinstance(module, tvm.runtime.Module)
    assert module is executable.jit()
    ways = [executable, executable["increment"], executable["main"], module, module.increment]
    assert all(map(incremented, [*ways, module[module.entry_name]]))
    with pytest.raises(AttributeError, match="missing"):
        executable["missing"]


def test_time_evaluator(executable):
    tensor = tvm.runtime.tensor(np.zeros(8, "float32"))
    timing = executable.mod.time_evaluator("increment", tvm.cpu(), number=2, repeat=3)(tensor)
    assert len(timing.results) == 3
    assert tensor.numpy()[0] >= 6


def test_sources(executable, tmp_path):
    assert "define" in executable.mod.inspect_source()
    assert "__tvm_ffi_increment:" in executable.inspect_source("asm")
    executable.mod.write_to_file(str(tmp_path / "kernel.ll"))
    assert (tmp_path / "kernel.ll").read_text() == executable.inspect_source("ll")
    with pytest.raises(tirbridge.Error, match="format `wat`"):
        executable.inspect_source("wat")


@pytest.mark.parametrize("name", ["kernel.so", "kernel.o", "kernel.tar", "with space.so"])
def test_exports_load(executable, tmp_path, name):
    executable.export_library(tmp_path / name)
    assert incremented(tvm.runtime.load_module(str(tmp_path / name))["increment"])
    assert tarfile.is_tarfile(tmp_path / name) == name.endswith(".tar")


def test_export_with_fcompile(executable, tmp_path):
    path = str(tmp_path / "kernel.so")
    executable.mod.export_library(path, fcompile=tvm.support.cc.create_shared, options=["-s"])
    assert incremented(tvm.runtime.load_module(path))


def test_a_failed_fcompile_leaves_the_old_file(executable, tmp_path):
    def spoil(output, inputs):
        with open(output, "w") as file:
            file.write("half")
        raise RuntimeError("the linker died")

    (path := tmp_path / "kernel.so").write_text("old")
    with pytest.raises(RuntimeError, match="the linker died"):
        executable.export_library(path, fcompile=spoil)
    assert path.read_text() == "old"


def test_library_needs_only_tvm_ffi(executable, tmp_path):
    executable.export_library(tmp_path / "kernel.so")
    program = (
        "import sys, numpy, tvm_ffi; a = numpy.zeros(8, 'float32');"
        "tvm_ffi.load_module(sys.argv[1]).increment(a); print(a.sum(), 'tvm' in sys.modules)"
    )
    command = [sys.executable, "-c", program, str(tmp_path / "kernel.so")]
    assert subprocess.check_output(command, text=True).split() == ["8.0", "False"]


def test_failed_export_keeps_the_old_file(executable, tmp_path):
    (path := tmp_path / "kernel.so").write_text("old")
    with pytest.raises(tirbridge.Error, match="no_such_library"):
        executable.export_library(path, options=["-lno_such_library"])
    assert path.read_text() == "old"


def test_c_function_from_an_addon(tmp_path):
    executable, a = tirbridge.compile(calls_c), np.array([5], "int32")
    with pytest.raises(tirbridge.Error, match="`tirbridge_test_triple` is not defined"):
        executable(a)
    (addon := tmp_path / "triple.c").write_text(
        "int tirbridge_test_triple(int x) { return 3 * x; }"
    )
    executable.jit(addons=[addon])(a)
    assert a[0] == 15


def test_current_target_and_cross_compilation(tmp_path):
    with tvm.target.Target({"kind": "llvm", "mtriple": FOREIGN}):
        executable = tirbridge.compile(increment)
    assert FOREIGN.split("-")[0] in executable.mod.inspect_source("ll")
    executable.export_library(tmp_path / "kernel.o")
    assert (tmp_path / "kernel.o").read_bytes()[18] == ELF_MACHINES[FOREIGN]
    with pytest.raises(tirbridge.Error, match="cannot run on this machine"):
        executable(np.zeros(8, "float32"))


@pytest.mark.parametrize(
    "fields, has_wide_vectors",
    [({}, False), ({"mcpu": "haswell"}, True), ({"mattr": ["+avx2"]}, True)],
    ids=["baseline", "mcpu", "mattr"],
)
def test_processor_decides_the_instructions(fields, has_wide_vectors):
    @T.prim_func(s_tir=True)
    def double(A: T.Buffer((8,), "float32")):
        for i in T.vectorized(8):
            A[i] = A[i] * T.float32(2)

    target = {"kind": "llvm", "mtriple": "x86_64-linux-gnu", **fields}
    assert ("ymm" in tirbridge.compile(double, target).inspect_source("asm")) == has_wide_vectors


def test_disable_assert(executable):
    a = np.full(8, -3, "float32")
    with pytest.raises(RuntimeError, match="negative"):
        executable(a)
    with tvm.transform.PassContext(config={"tirx.disable_assert": True}):
        tirbridge.compile(increment)(a)
    assert a.tolist() == [-2] * 8


def test_custom_tir_pipeline_is_refused():
    with pytest.raises(tirbridge.Error, match="tir_pipeline"):
        tirbridge.compile(increment, tir_pipeline=tvm.transform.Sequential([]))


def test_entry_function_of_several(tmp_path):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True)
        def first() -> T.int32:
            return 1

        @T.prim_func(s_tir=True)
        def second() -> T.int32:
            T.func_attr({"tirx.is_entry_func": True})
            return 2

    executable = tirbridge.compile(Module)
    assert (executable(), executable["first"](), executable["second"]()) == (2, 1, 2)
    assert len(re.findall("define.* @__tvm_ffi_", executable.inspect_source())) == 3
    executable.export_library(tmp_path / "both.o")
    assert tvm.runtime.load_module(str(tmp_path / "both.o")).first() == 1
