"""A wrong argument raises what TVM raises, with the same facts."""

import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

import tirbridge


@T.prim_func(s_tir=True)
def copy(a: T.handle, b: T.handle, scale: T.int32):
    n = T.int32()
    A = T.match_buffer(a, (n, 4), "float32")
    B = T.match_buffer(b, (n, 4), "float32")
    for i, j in T.grid(n, 4):
        B[i, j] = A[i, j] * T.Cast("float32", scale)


def zeros(*shape, dtype="float32"):
    return np.zeros(shape, dtype)


@pytest.fixture(scope="module")
def ours():
    return tirbridge.compile(copy)


@pytest.fixture(scope="module")
def theirs():
    return tvm.compile(copy, target="llvm")


SAME_AS_TVM = {
    "count": (zeros(2, 4),),
    "symbolic-extent": (zeros(2, 4), zeros(3, 4), 1),
    "dtype": (zeros(2, 4, dtype="int8"), zeros(2, 4), 1),
    "rank": (zeros(8), zeros(2, 4), 1),
    "strides": (zeros(4, 2).T, zeros(2, 4), 1),
    "number-for-tensor": (1, zeros(2, 4), 1),
    "float-for-int": (zeros(2, 4), zeros(2, 4), 1.5),
}


@pytest.mark.parametrize("case", SAME_AS_TVM)
def test_error_is_that_of_tvm(ours, theirs, case):
    with pytest.raises((TypeError, ValueError)) as expected:
        theirs(*SAME_AS_TVM[case])
    with pytest.raises(expected.type) as raised:
        ours(*SAME_AS_TVM[case])
    assert str(raised.value) == str(expected.value)


def test_constant_extent(ours):
    with pytest.raises(ValueError, match=r"(?s)Invalid A.shape\[1\] on argument #0.*expected 4"):
        ours(zeros(2, 5), zeros(2, 4), 1)


def test_scalar_out_of_range(ours):
    with pytest.raises(ValueError, match="Invalid scale on argument #2"):
        ours(zeros(2, 4), zeros(2, 4), 2**31)


def test_data_must_be_aligned_to_its_elements(ours):
    memory = np.zeros(33, "uint8")
    with pytest.raises(ValueError, match=r"Misaligned B\.data"):
        ours(np.ones((2, 4), "float32"), memory[1:].view("float32").reshape(2, 4), 1)
    assert not memory.any()


def test_extent_that_is_an_expression():
    @T.prim_func(s_tir=True)
    def main(a: T.handle, b: T.handle):
        n = T.int64()
        A = T.match_buffer(a, (n + 1,), "float32")
        B = T.match_buffer(b, (n,), "float32")
        A[0] = B[0]

    with pytest.raises(ValueError, match=r"(?s)Invalid A.shape\[0\].*expected B.shape\[0\] \+ 1"):
        tirbridge.compile(main)(zeros(3), zeros(3))
