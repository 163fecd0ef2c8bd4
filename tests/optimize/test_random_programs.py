"""Optimized and literal builds of random programs give the same bits, and stay in bounds.

`TIRBRIDGE_TEST_SEEDS=500` runs that many programs instead of a few.
"""

import os

import numpy as np
import pytest
import tvm

from .programs import Program

HOST = {"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TIRBRIDGE_TEST_SEEDS", "16"))))
def test_random_program(build, seed):
    program = Program(seed)
    function, expected, actual = program.function(), program.arguments(), program.arguments()
    build(function, optimize=False)(*expected)
    build(function, target=HOST if seed % 3 else "llvm")(*actual)
    for got, want in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(got, want)
