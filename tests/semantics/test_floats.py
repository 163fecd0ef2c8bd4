"""IEEE arithmetic, rounding and the narrow float types."""

import math
import operator

import ml_dtypes
import numpy as np
import pytest
from tvm.script import tirx as T

from .elementwise import SPECIAL_FLOATS, binary, both_loops, cast, pairs, same, unary


@pytest.mark.parametrize(
    "dtype, values",
    [
        ("int32", [-2.9, -0.9, 0.9, 2.5, 3.5, -(2.0**31)]),
        ("int64", [-1e18, -1.5, 1.5, 5e9]),
        ("uint8", [0.9, 127.5, 200.7, 255.0]),
        ("uint32", [0.5, 2.0**31, 4e9]),
        ("uint64", [1.9, 2.0**63, 1.8e19]),
    ],
    ids=["int32", "int64", "uint8", "uint32", "uint64"],
)
def test_float_to_integer_truncates(build, dtype, values):
    a = np.array(values, "float32")
    same(cast(build, a, dtype), [int(x) for x in a])


@pytest.mark.parametrize(
    "name",
    [
        "lt",
        "le",
        "gt",
        "ge",
        "eq",
        pytest.param(
            "ne", marks=pytest.mark.tvm_wrong("NE is an ordered compare on llvm: NaN != x is false")
        ),
    ],
)
def test_comparisons_with_nan(build, name):
    a, b = pairs(SPECIAL_FLOATS, SPECIAL_FLOATS, "float32")
    op = getattr(operator, name)
    same(binary(build, op, a, b, "bool"), op(a, b))


@pytest.mark.tvm_wrong("the simplifier rewrites not (a < b) to b <= a, which differs for NaN")
def test_negated_comparison_with_nan(build):
    a, b = pairs(SPECIAL_FLOATS, SPECIAL_FLOATS, "float32")
    same(binary(build, lambda x, y: T.Not(x < y), a, b, "bool"), ~(a < b))


def test_nan_and_infinity_are_detected(build):
    a = np.array(SPECIAL_FLOATS, "float32")
    same(unary(build, T.isnan, a, "bool"), np.isnan(a))
    same(unary(build, T.isinf, a, "bool"), np.isinf(a))
    same(unary(build, T.isfinite, a, "bool"), np.isfinite(a))


@both_loops
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_round_sends_ties_to_even(build, dtype, loop):
    a = np.array([-2.5, -1.5, -0.5, 0.49999997, 0.5, 1.5, 2.5, 8388609.0], dtype)
    same(unary(build, T.round, a, loop=loop), np.rint(a))
    same(unary(build, T.nearbyint, a, loop=loop), np.rint(a))


def test_float_sum_keeps_program_order(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((256,), "float32"), Out: T.Buffer((1,), "float32")):
        Out[0] = T.float32(0)
        for i in range(256):
            Out[0] = Out[0] + A[i]

    a, out = np.ones(256, "float32"), np.zeros(1, "float32")
    a[0] = 2**24  # from here on, adding one changes nothing
    build(main)(a, out)
    same(out, [2**24])


@pytest.mark.tvm_wrong("the simplifier cancels float terms as if they were real numbers")
def test_float_terms_do_not_cancel(build):
    a, b = pairs([1.0, -3.0], [1e8, 0.5], "float32")
    same(binary(build, lambda x, y: (x + y) - y, a, b), (a + b) - b)


def test_float_constants_keep_every_bit(build):
    a = np.array([1.0, -3.0], "float64")
    same(unary(build, lambda x: x * T.float64(math.pi), a), a * math.pi)
    same(unary(build, lambda x: x * T.float64(1e-300), a), a * 1e-300)
    same(unary(build, lambda x: T.max(x, T.float64(-math.inf)), a), a)


@both_loops
def test_float16_cast_rounds_to_nearest_even(build, loop):
    a = np.array([2049, 2051, -2051, 65519, 65520, 6e-8, 2e-8, 0.1], "float32")
    with np.errstate(over="ignore"):
        expected = a.astype("float16")
    same(cast(build, a, "float16", loop), expected)


def test_float16_rounds_after_each_operation(build):
    a, b = pairs([2048, 1000.5, -4096], [1, 0.25, 3], "float16")
    same(binary(build, lambda x, y: (x + y) + y, a, b), (a + b) + b)


@both_loops
def test_bfloat16_cast_rounds_to_nearest_even(build, loop):
    a = np.array([257, 259, -259, 1.00390625, 1.0039064, 0.1, 3e38, math.inf], "float32")
    out = cast(build, a, "bfloat16", loop)
    same(out.astype("float32"), a.astype(ml_dtypes.bfloat16).astype("float32"))


def test_bfloat16_is_rounded_by_each_store(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((8,), "bfloat16"), Out: T.Buffer((1,), "bfloat16")):
        for i in range(8):
            Out[0] = Out[0] + A[i]

    a, out = np.ones(8, ml_dtypes.bfloat16), np.full(1, 253, ml_dtypes.bfloat16)
    build(main)(a, out)
    same(out.astype("float32"), [256])  # 257 is a tie, and rounds back to 256
