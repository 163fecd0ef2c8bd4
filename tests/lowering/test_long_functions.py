"""A function that is cut into pieces computes what it did."""

import numpy as np
import pytest

import tirbridge
from harness import sized

STEPS = 70


def steps():
    """Each step uses a number and stack memory from the one before, and memory of its own."""
    lines = [
        "%c251 = tir.constant 251 : i32",
        "%T = tir.alloc_buffer shape[%c16] : BUFFER",
        "%s0 = tir.load %A[%c1] : BUFFER",
        "tir.for %i from %c0 extent %c16 { tir.store %i, %T[%i] : BUFFER }",
    ]
    for n in range(STEPS):
        lines += [
            f"%U{n} = tir.alloc_buffer shape[%c16] : BUFFER",
            "tir.for %i from %c0 extent %c16 {",
            "%x = tir.load %A[%i] : BUFFER",
            f"tir.store %x, %U{n}[%i] : BUFFER",
            f"%u = tir.load %U{n}[%c0] : BUFFER",
            "%t = tir.load %T[%i] : BUFFER",
            "%w = tir.add %u, %t : i32",
            "%y = tir.floormod %w, %c251 : i32",
            f"%z = tir.bitxor %y, %s{n} : i32",
            "tir.store %z, %T[%i] : BUFFER",
            "tir.store %z, %B[%i] : BUFFER",
            "}",
            f"%s{n + 1} = tir.load %B[%c2] : BUFFER",
            f"%ok{n} = tir.cmp ge %s{n + 1}, %c0 : i32",
            f'tir.assert %ok{n}, "ValueError" ["negative"]',
        ]
    return sized.function(lines)


def reference(a, b):
    temporary, number = np.arange(16, dtype="int32"), a[1]
    for _ in range(STEPS):
        for i in range(16):
            temporary[i] = b[i] = (a[0] + temporary[i]) % 251 ^ number
        number = b[2]


def test_pieces_share_values_memory_and_failures():
    kernel = tirbridge.compile(steps())
    assert kernel.inspect_source("mlir").count("llvm.call @main.piece") >= 4
    a, (b, expected) = np.arange(3, 19, dtype="int32"), np.zeros((2, 16), "int32")
    kernel(a, b)
    reference(a, expected)
    assert np.array_equal(b, expected)
    with pytest.raises(ValueError, match="negative"):
        kernel(-a, b)


def test_arguments_of_pieces_may_overlap():
    a = np.ones(16, "int32")
    memory = np.concatenate([a, a[:1]])
    tirbridge.compile(sized.statements(STEPS).replace("tir.add", "tir.bitxor"))(
        memory[:16], memory[1:]
    )
    expected = np.ones(17, "int32")
    for _ in range(STEPS):
        expected = np.bitwise_xor.accumulate(expected)
    assert np.array_equal(memory, expected)


def test_a_short_function_stays_whole():
    assert "piece" not in str(tirbridge.lower(sized.statements(20), to="llvm"))
