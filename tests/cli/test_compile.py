"""`tirbridge compile`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tvm
import tvm_ffi

from .samples import MLIR, SCRIPT, fail, save, succeed

ELF_TYPES = {"object": 1, "library": 3}


@pytest.mark.parametrize(
    "product, present, absent",
    [
        ("tir", "tir.block", "scf."),
        ("lowered", "tir.for", "tir.block"),
        ("upstream", "func.func", "tir.for"),
        ("llvm", "llvm.func @__tvm_ffi_scale", "func.func"),
        ("llvm-ir", "define ", "llvm.func"),
        ("asm", "__tvm_ffi_scale:", "define "),
    ],
)
def test_text_products(product, present, absent):
    text = succeed("compile", "--to", product, stdin=SCRIPT).stdout
    assert present in text
    assert absent not in text


@pytest.mark.parametrize("product, suffix", [("object", ".o"), ("library", ".so")])
def test_binaries_by_option_or_by_suffix(product, suffix):
    succeed("compile", "-o", f"k{suffix}", stdin=MLIR)
    succeed("compile", "-o", "k.bin", "--to", product, stdin=MLIR)
    for name in (f"k{suffix}", "k.bin"):
        header = Path(name).read_bytes()
        assert (header[:4], header[16]) == (b"\x7fELF", ELF_TYPES[product])


@pytest.mark.parametrize("level", ["tir", "lowered", "upstream", "llvm"])
def test_library_from_each_level_runs(level):
    text = succeed("compile", "--to", level, "--no-optimize", stdin=SCRIPT).stdout
    succeed("compile", "-o", "my kernel.so", stdin=text)
    a = np.arange(12, dtype="float32").reshape(3, 4)
    b = tvm.runtime.empty((3, 4), "float32")
    tvm.runtime.load_module("my kernel.so")["scale"](tvm.runtime.tensor(a), b, 2.0)
    np.testing.assert_array_equal(b.numpy(), a * 2)


def test_target_reaches_the_code():
    target = '{"kind": "llvm", "mtriple": "aarch64-linux-gnu"}'
    assert "aarch64" in succeed("compile", "--to=llvm-ir", "--target", target, stdin=SCRIPT).stdout


def test_mlir_to_library_does_not_load_tvm():
    program = "import sys, tirbridge.cli as c; sys.exit(c.main() or 'tvm' in sys.modules)"
    command = [sys.executable, "-c", program, "compile", save("k.mlir", MLIR), "-o", "k.so"]
    subprocess.run(command, check=True)
    assert tvm_ffi.load_module(os.path.abspath("k.so"))["twice"](21) == 42


def test_unknown_suffix_asks_for_the_product():
    assert "pass --to" in fail("compile", "-o", "k.bin", stdin=MLIR)


def test_empty_input_is_refused():
    assert "the input is empty" in fail("compile", "-o", "k.so", stdin="")


def test_failed_compile_leaves_the_old_library():
    save("k.so", "old")
    text = 'tir.func @f() {\n  tir.intrinsic "tirx.no_such_thing"() : () -> ()\n}'
    message = fail("compile", save("k.mlir", text), "-o", "k.so")
    assert message.startswith("k.mlir:2:3: error:")
    assert "no_such_thing" in message
    assert Path("k.so").read_text() == "old"


@pytest.mark.parametrize("product", ["llvm", "object"])
def test_checks_are_refused_where_none_could_be_added(product):
    upstream = succeed("compile", stdin=MLIR).stdout
    assert "needs the `tir` dialect" in fail(
        "compile", "--checked", "--to", product, stdin=upstream
    )
