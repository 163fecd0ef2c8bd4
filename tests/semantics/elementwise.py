"""Inputs, and one-line kernels over them, for the tests in this folder."""

import itertools
import math

import numpy as np
import pytest
from tvm.script import tirx as T

both_loops = pytest.mark.parametrize("loop", [T.serial, T.vectorized], ids=["serial", "vector"])

SIGNED = ["int8", "int32", "int64"]
UNSIGNED = ["uint8", "uint32", "uint64"]
SPECIAL_FLOATS = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.5]


def same(actual, expected):
    np.testing.assert_array_equal(actual, np.asarray(expected, actual.dtype), strict=True)


def ints(*shape, dtype="int32"):
    """Small whole numbers of both signs, so that float sums are exact in any order."""
    return np.random.default_rng(shape).integers(-50, 50, shape).astype(dtype)


def pairs(left, right, dtype):
    a, b = zip(*itertools.product(left, right), strict=True)
    return np.array(a, dtype), np.array(b, dtype)


def high_bit_values(dtype):
    top = int(np.iinfo(dtype).max)
    return [1, 7, top // 2, top // 2 + 1, top - 2, top]


def binary(build, op, a, b, out_dtype=None, loop=T.serial):
    """Compile and run ``out[i] = op(a[i], b[i])``."""
    n, ta, tb = len(a), a.dtype.name, b.dtype.name
    to = out_dtype or ta

    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((n,), ta), B: T.Buffer((n,), tb), Out: T.Buffer((n,), to)):
        for i in loop(n):
            Out[i] = op(A[i], B[i])

    out = np.full(n, 99).astype(to)
    build(main)(a, b, out)
    return out


def unary(build, op, a, out_dtype=None, loop=T.serial):
    """Compile and run ``out[i] = op(a[i])``."""
    return binary(build, lambda x, _: op(x), a, a.copy(), out_dtype, loop)


def cast(build, a, dtype, loop=T.serial):
    return unary(build, lambda x: T.Cast(dtype, x), a, dtype, loop)
