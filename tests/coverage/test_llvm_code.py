"""Programs that name LLVM's intrinsics, or bring LLVM IR of their own."""

import numpy as np
import pytest
import tvm
import tvm_ffi

import tirbridge
from harness.snippets import buffers, kernel

X86 = {"kind": "llvm", "mtriple": "x86_64-linux-gnu"}
ARM = {"kind": "llvm", "mtriple": "aarch64-linux-gnu"}
INTEGERS = buffers(A="int32[8]")


def overloaded():
    return kernel(
        buffers(A="uint32[8]", F="float32[8]"),
        'A[0] = T.call_llvm_pure_intrin("uint32", "llvm.ctlz", A[0], T.bool(False))',
        'A[4:8] = T.call_llvm_pure_intrin("uint32x4", "llvm.ctpop.v4i32", A[T.Ramp(4, 1, 4)])',
        'F[0] = T.call_llvm_pure_intrin("float32", "llvm.vector.reduce.fmax", F[T.Ramp(0, 1, 8)])',
        'T.call_llvm_intrin("void", "llvm.memset", T.address_of(A[1]), T.uint8(0), 8, False)',
    )


def test_overloaded_intrinsics(build):
    a, f = np.arange(1, 9, dtype="uint32"), np.arange(8, dtype="float32")
    build(overloaded())(a, f)
    assert (a.tolist(), f[0]) == ([31, 0, 0, 4, 2, 2, 3, 1], 7)


def test_the_dialect_holds_the_name():
    module = tirbridge.from_tir(program := overloaded())
    assert '"llvm.ctlz"' in str(module)
    assert tvm_ffi.structural_equal(tirbridge.to_tir(module)["main"], program)


@pytest.mark.parametrize("instruction", ["vpdpbusd", "vpdpwssd"])
def test_vnni_takes_packed_factors(instruction):
    program = kernel(
        buffers(A="int32[48]"),
        f'A[0:16] = T.call_llvm_pure_intrin("int32x16", "llvm.x86.avx512.{instruction}.512", '
        "A[T.Ramp(0, 1, 16)], A[T.Ramp(16, 1, 16)], A[T.Ramp(32, 1, 16)])",
    )
    executable = tirbridge.compile(program, {**X86, "mcpu": "cascadelake"})
    assert instruction in executable.mod.inspect_source("asm")
    with pytest.raises(tirbridge.Error, match=r":3:\d+: error: .*may lack"):
        tirbridge.compile(program, {**X86, "mcpu": "haswell"})


def test_intrinsic_of_another_architecture():
    program = kernel(
        buffers(A="int32[4]", B="int8[16]"),
        'A[0:4] = T.call_llvm_pure_intrin("int32x4", "llvm.aarch64.neon.sdot", '
        "A[T.Ramp(0, 1, 4)], B[T.Ramp(0, 1, 16)], B[T.Ramp(0, 1, 16)])",
    )
    executable = tirbridge.compile(program, {**ARM, "mattr": ["+dotprod"]})
    assert "sdot" in executable.mod.inspect_source("asm")
    with pytest.raises(tirbridge.Error, match=r":3:\d+: error: LLVM cannot compile `llvm.aarch64"):
        tirbridge.compile(program, X86)


@pytest.mark.parametrize(
    "arguments",
    [
        '"llvm.ctpop"',
        '"llvm.ctpop", A[0], A[1]',
        '"llvm.ctpop", T.float32(1)',
        '"llvm.ctpop", A.data',
        '"llvm.ctlz", A[0], A[1] > 0',
        '"llvm.sqrt", A[0]',
        '"llvm.x86.sse2.pmadd.wd", A[0], A[1]',
        '"llvm.trap"',
        "1000000, A[0]",
    ],
)
def test_wrong_call_is_an_error(arguments):
    program = kernel(INTEGERS, f'A[0] = T.call_llvm_intrin("int32", {arguments})')
    with pytest.raises(tirbridge.Error, match=r":3:\d+: error: "):
        tirbridge.compile(program, X86)


TRIPLE = "define i32 @triple(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}\n"


def importing(code):
    return kernel(
        INTEGERS,
        f'for i in T.serial(8, annotations={{"pragma_import_llvm": {code!r}}}):',
        '    A[i] = T.call_pure_extern("int32", "triple", A[i])',
    )


def test_imported_code_serves_every_function(build):
    other = kernel(INTEGERS, 'A[0] = T.call_extern("int32", "triple", A[1])')
    module = tvm.IRModule(
        {"main": importing(TRIPLE), "other": other.with_attr("global_symbol", "other")}
    )
    built, a = build(module), np.arange(8, dtype="int32")
    built["main"](a)
    built["other"](a)
    assert a.tolist() == [9, *range(3, 24, 3)]


def test_imported_file_is_not_stale(build, tmp_path, monkeypatch):
    monkeypatch.setenv("TIRBRIDGE_CACHE", str(tmp_path / "cache"))
    program = importing(str(path := tmp_path / "code.ll"))
    for factor in (3, 5):
        path.write_text(TRIPLE.replace("%x, 3", f"%x, {factor}"))
        build(program)(a := np.ones(8, "int32"))
        assert a.tolist() == [factor] * 8


@pytest.mark.parametrize("code", ["not LLVM", "missing.ll"])
def test_unreadable_import(code):
    with pytest.raises(tirbridge.Error, match=r":3:\d+: error: cannot read the code"):
        tirbridge.compile(importing(code))
