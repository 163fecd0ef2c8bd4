"""What must hold for every program."""

import os
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest
import tvm
from mlir import ir

import tirbridge
from corpus.case import CUDA_TARGET
from harness.guarded import GuardedKernel
from tirbridge.passes import pipelines
from tirbridge.targets import resolve_target

HOST = {"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()}
FAILURES = (Exception, pytest.fail.Exception)


def _lower(module, target, to, optimize=True):
    """Lower in place. After each pass, the IR must verify and parse back."""
    seen = set()

    @contextmanager
    def parses_back(step, op):
        yield
        if (text := op.get_asm(assume_verified=True)) not in seen:
            seen.add(text)
            again = ir.Module.parse(text, op.context).operation.get_asm(assume_verified=True)
            assert again == text, f"the IR after {step.name} parses to other IR"

    pipelines.lower(module, resolve_target(target), to, optimize, parses_back)
    return module


def _assert_computes(program, kernel, build):
    for arguments, expected in program.calls:
        actual = [array.copy() for array in arguments]
        GuardedKernel(kernel)(*actual)
        for number, (got, want) in enumerate(zip(actual, expected, strict=True)):
            np.testing.assert_array_equal(got, want, f"argument {number}, {build}")


def check_literal(program):
    module = _lower(tirbridge.from_tir(program.module), "llvm", "llvm", optimize=False)
    _assert_computes(program, tirbridge.compile(module), "optimize=False")


def check_optimized(program):
    lowered = _lower(tirbridge.from_tir(program.module), HOST, "lowered")
    exported = tirbridge.to_tir(lowered)
    kernel = tirbridge.compile(_lower(lowered, HOST, "llvm"), HOST)
    _assert_computes(program, kernel, "optimize=True")
    # Checked mode also sees reads, and accesses to temporaries, that the passes put out of bounds.
    kernel = tirbridge.compile(exported, "llvm", optimize=False, checked=True)
    _assert_computes(program, kernel, "exported from `lowered`, and checked")


def check_emulated(program):
    lowered = _lower(tirbridge.from_tir(program.module), CUDA_TARGET, "lowered")
    sources = {"emulated": lowered, "exported and emulated": tirbridge.to_tir(lowered)}
    for build, source in sources.items():
        kernel = tirbridge.compile(source, CUDA_TARGET, emulate=True)
        for order in ("forward", "reverse"):
            with mock.patch.dict(os.environ, TIRBRIDGE_THREAD_ORDER=order):
                _assert_computes(program, kernel, f"{build}, {order}")
    _lower(lowered, CUDA_TARGET, "upstream")


def check(program):
    exported = tirbridge.to_tir(str(tirbridge.from_tir(program.module)))
    tvm.ir.assert_structural_equal(exported, program.module)
    if program.is_gpu:
        check_emulated(program)
    else:
        check_literal(program)
        check_optimized(program)


def second_opinion(program):
    """If TVM differs from NumPy too, suspect the generator or one of TVM's schedule primitives."""
    if program.is_gpu:
        return "TVM cannot run this without a GPU"
    try:
        _assert_computes(program, tvm.compile(program.module, target="llvm"), "TVM")
    except FAILURES as error:
        return f"TVM fails too: {str(error).strip()[:200]}"
    return "TVM agrees with NumPy"
