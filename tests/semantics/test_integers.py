"""Division, signedness and booleans. MLIR integers have no sign, so each operation carries it."""

import math
import operator

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

from .elementwise import (
    SIGNED,
    UNSIGNED,
    binary,
    both_loops,
    cast,
    high_bit_values,
    ints,
    pairs,
    same,
    unary,
)


@both_loops
@pytest.mark.parametrize("dtype", SIGNED)
def test_floordiv_and_floormod_round_down(build, dtype, loop):
    a, b = pairs([-127, -7, -6, -1, 0, 6, 7, 127], [-3, -1, 2, 5], dtype)
    same(binary(build, T.floordiv, a, b, loop=loop), a // b)
    same(binary(build, T.floormod, a, b, loop=loop), a % b)


@pytest.mark.parametrize("dtype", SIGNED)
def test_truncdiv_and_truncmod_round_toward_zero(build, dtype):
    a, b = pairs([-127, -7, -6, -1, 0, 6, 7, 127], [-3, -1, 2, 5], dtype)
    same(binary(build, T.truncdiv, a, b), np.trunc(a / b))
    same(binary(build, T.truncmod, a, b), np.fmod(a, b))


@pytest.mark.parametrize("divisor", [8, 7, -4])
def test_floordiv_by_constant_at_the_ends_of_int32(build, divisor):
    a = np.array([-(2**31), -(2**31) + 1, -9, -8, -1, 0, 9, 2**31 - 1], "int32")
    same(unary(build, lambda x: x // divisor, a), a // divisor)
    same(unary(build, lambda x: x % divisor, a), a % divisor)


def test_floormod_of_negative_index(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((10,), "int32"), Out: T.Buffer((10,), "int32")):
        for i in range(10):
            Out[i] = A[(i - 13) % 10] + 1000 * ((i - 6) // 4)

    a, out = ints(10), np.zeros(10, "int32")
    build(main)(a, out)
    same(out, [a[(i - 13) % 10] + 1000 * ((i - 6) // 4) for i in range(10)])


@pytest.mark.parametrize("dtype", UNSIGNED)
def test_unsigned_compare_min_max(build, dtype):
    a, b = pairs(high_bit_values(dtype), high_bit_values(dtype), dtype)
    for op in (operator.lt, operator.le, operator.gt, operator.ge):
        same(binary(build, op, a, b, "bool"), op(a, b))
    same(binary(build, T.min, a, b), np.minimum(a, b))
    same(binary(build, T.max, a, b), np.maximum(a, b))


@pytest.mark.parametrize("dtype", UNSIGNED)
def test_unsigned_division(build, dtype):
    a, b = pairs(high_bit_values(dtype), high_bit_values(dtype), dtype)
    for op, expected in [
        (T.floordiv, a // b),
        (T.floormod, a % b),
        (T.truncdiv, a // b),
        (T.truncmod, a % b),
    ]:
        same(binary(build, op, a, b), expected)


@pytest.mark.parametrize("dtype", SIGNED + UNSIGNED)
def test_right_shift_follows_signedness(build, dtype):
    info = np.iinfo(dtype)
    a, b = pairs([info.min, info.min + 5, 100, info.max], [0, 1, 3, info.bits - 1], dtype)
    same(binary(build, operator.rshift, a, b), a >> b)


@pytest.mark.parametrize(
    "source, target",
    [
        ("uint8", "int32"),
        ("int8", "uint32"),
        ("uint32", "int64"),
        ("int32", "uint64"),
        ("int32", "uint8"),
        ("uint64", "int16"),
        ("uint8", "float32"),
        ("uint32", "float32"),
        ("uint64", "float64"),
        ("int64", "float32"),
    ],
)
def test_integer_cast_follows_the_source_type(build, source, target):
    info = np.iinfo(source)
    a = np.array([info.min, info.min + 3, 0, 100, info.max // 2 + 1, info.max], source)
    same(cast(build, a, target), a.astype(target))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_narrow_arithmetic_wraps_before_it_is_widened(build, dtype):
    info = np.iinfo(dtype)
    a, b = pairs([info.min, 3, 100, info.max], [info.min, 2, 90, info.max], dtype)
    out = binary(build, lambda x, y: T.Cast("int32", x * y + x), a, b, "int32")
    same(out, a * b + a)


@pytest.mark.tvm_wrong(
    "32-bit unsigned addition is assumed never to wrap, so the carry test folds to false"
)
def test_uint32_addition_wraps(build):
    a, b = pairs(high_bit_values("uint32"), high_bit_values("uint32"), "uint32")
    same(binary(build, operator.add, a, b), a + b)
    same(binary(build, lambda x, y: x + y < x, a, b, "bool"), a + b < a)


def test_constants_above_the_signed_range(build):
    a = np.array([0, 1, 2**63, 2**64 - 1], "uint64")
    mask = 0xF0F0_0000_0000_0001
    same(unary(build, lambda x: x ^ tvm.tirx.const(mask, "uint64"), a), a ^ np.uint64(mask))
    b = np.array([0, 2**31, 4_000_000_000, 2**32 - 1], "uint32")
    same(unary(build, lambda x: T.min(x, T.uint32(3_000_000_000)), b), np.minimum(b, 3_000_000_000))


def test_uint8_values_used_as_indices(build):
    @T.prim_func(s_tir=True)
    def main(Keys: T.Buffer((6,), "uint8"), Count: T.Buffer((256,), "int32")):
        for i in range(6):
            Count[Keys[i]] = Count[Keys[i]] + 1

    keys, count = np.array([0, 127, 128, 255, 255, 200], "uint8"), np.zeros(256, "int32")
    build(main)(keys, count)
    same(count, np.bincount(keys, minlength=256))


@both_loops
def test_bool_takes_one_byte_holding_zero_or_one(build, loop):
    a, b = pairs([False, True, True, False], [True, False, False, True], "bool")
    out = binary(build, lambda x, y: T.Or(T.And(x, T.Not(y)), T.And(T.Not(x), y)), a, b, loop=loop)
    same(out.view("uint8"), a ^ b)


@pytest.mark.parametrize("dtype", ["int8", "int32", "uint64", "float32"])
def test_true_casts_to_one(build, dtype):
    same(cast(build, np.array([True, False, True]), dtype), [1, 0, 1])


def test_cast_to_bool_tests_for_nonzero(build):
    a = np.array([0, 1, 2, 256, -2, -(2**31)], "int32")
    same(cast(build, a, "bool").view("uint8"), a != 0)
    x = np.array([0.0, -0.0, 0.25, -2.0, math.inf, math.nan], "float32")
    same(cast(build, x, "bool").view("uint8"), [0, 0, 1, 1, 1, 1])
