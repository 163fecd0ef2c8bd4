"""Shapes and layouts of arguments. A bad call raises and writes nothing."""

import numpy as np
import pytest
import tvm
from tvm.script import ir as I
from tvm.script import tirx as T

from .elementwise import ints, same


def test_strides_known_only_at_run_time(build):
    @T.prim_func(s_tir=True)
    def main(a: T.handle, Out: T.Buffer((3, 4), "int32")):
        row, column = T.int32(), T.int32()
        A = T.match_buffer(a, (3, 4), "int32", strides=(row, column))
        for i, j in T.grid(3, 4):
            Out[i, j] = A[i, j]

    kernel = build(main)
    for a in (ints(3, 4), ints(4, 3).T, ints(6, 13)[::2, :12:3]):
        out = np.zeros((3, 4), "int32")
        kernel(a, out)
        same(out, a)


def test_padding_between_rows_is_left_alone(build):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((3, 4), "int32", strides=(7, 1))):
        for i, j in T.grid(3, 4):
            Out[i, j] = 1

    memory = np.zeros((3, 7), "int32")
    build(main)(memory[:, :4])
    same(memory, [[1, 1, 1, 1, 0, 0, 0]] * 3)


@pytest.fixture(scope="module")
def row_sums(build):
    @T.prim_func(s_tir=True)
    def main(a: T.handle, out: T.handle):
        m, n = T.int64(), T.int64()
        A = T.match_buffer(a, (m, n), "int32")
        Out = T.match_buffer(out, (m,), "int32")
        for i in range(m):
            Out[i] = 7
            for j in range(n):
                Out[i] = Out[i] + A[i, j]

    return build(main)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 0), (1, 1), (3, 5)], ids=str)
def test_symbolic_shapes_down_to_zero(row_sums, shape):
    a, out = ints(*shape), tvm.runtime.tensor(np.zeros(shape[0], "int32"))
    row_sums(tvm.runtime.tensor(a), out)
    same(out.numpy(), 7 + a.sum(axis=1))


@pytest.mark.tvm_wrong("an empty NumPy array has zero strides, and is refused as not compact")
def test_empty_numpy_array_is_accepted(row_sums):
    out = np.zeros(3, "int32")
    row_sums(np.zeros((3, 0), "int32"), out)
    same(out, [7, 7, 7])


def test_rank_zero_buffers(build):
    @T.prim_func(s_tir=True)
    def main(Scale: T.Buffer((), "int32"), A: T.Buffer((5,), "int32"), Out: T.Buffer((), "int32")):
        total = T.sblock_alloc_buffer((), "int32")
        for k in range(5):
            with T.sblock("sum"):
                vk = T.axis.reduce(5, k)
                with T.init():
                    total[()] = 0
                total[()] = total[()] + A[vk]
        Out[()] = total[()] * Scale[()]

    a, out = ints(5), np.zeros((), "int32")
    build(main)(np.array(3, "int32"), a, out)
    same(out, 3 * a.sum())


def test_scalar_arguments_keep_their_width(build):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((4,), "float64"), a: T.int64, b: T.float32, c: T.float64, d: T.bool):
        Out[0] = T.Cast("float64", a)
        Out[1] = T.Cast("float64", b)
        Out[2] = c
        Out[3] = T.Cast("float64", d)

    out = np.zeros(4, "float64")
    build(main)(out, -(2**40) - 1, 0.1, 0.1, True)
    same(out, [-(2**40) - 1, float(np.float32(0.1)), 0.1, 1])


def test_scalar_return_value(build):
    @T.prim_func(s_tir=True)
    def main(n: T.int32) -> T.int32:
        return n // 2

    assert build(main)(-7) == -4


def test_functions_of_a_module_by_name(build):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True, private=True)
        def halve(data: T.handle("int32"), i: T.int32):
            A = T.decl_buffer((6,), "int32", data=data)
            A[i] = A[i] // 2

        @T.prim_func(s_tir=True)
        def shrink(A: T.Buffer((6,), "int32")):
            for i in range(6):
                Module.halve(A.data, i)

        @T.prim_func(s_tir=True)
        def bump(A: T.Buffer((6,), "int32")):
            for i in range(6):
                A[i] = A[i] + 1

    a = ints(6)
    expected = a // 2 + 1
    module = build(Module)
    module["shrink"](a)
    module["bump"](a)
    same(a, expected)


@pytest.fixture(scope="module")
def scaled_copy(build):
    @T.prim_func(s_tir=True)
    def main(out: T.handle, a: T.handle, scale: T.int32):
        n = T.int32()
        Out = T.match_buffer(out, (n, 4), "int32")
        A = T.match_buffer(a, (n, 4), "int32")
        for i, j in T.grid(n, 4):
            Out[i, j] = A[i, j] * scale

    return build(main)


BAD_ARGUMENTS = {
    "float-for-int": lambda: (ints(3, 4, dtype="float32"), 2),
    "unsigned-for-signed": lambda: (ints(3, 4, dtype="uint32"), 2),
    "wider-dtype": lambda: (ints(3, 4, dtype="int64"), 2),
    "lower-rank": lambda: (ints(12), 2),
    "higher-rank": lambda: (ints(3, 4, 1), 2),
    "constant-extent": lambda: (ints(3, 5), 2),
    "symbolic-extent": lambda: (ints(5, 4), 2),
    "too-few": lambda: (ints(3, 4),),
    "too-many": lambda: (ints(3, 4), 2, 2),
    "transposed": lambda: (ints(4, 3).T, 2),
    "gaps-between-rows": lambda: (ints(3, 8)[:, :4], 2),
    "scalar-for-array": lambda: (5, 2),
    "none-for-array": lambda: (None, 2),
    "array-for-scalar": lambda: (ints(3, 4), ints(3, 4)),
    "float-for-int-scalar": lambda: (ints(3, 4), 2.5),
}


@pytest.mark.parametrize("case", BAD_ARGUMENTS)
def test_bad_argument_raises_and_writes_nothing(scaled_copy, case):
    out = np.full((3, 4), 777, "int32")
    with pytest.raises((TypeError, ValueError)):
        scaled_copy(out, *BAD_ARGUMENTS[case]())
    same(out, np.full((3, 4), 777))

    scaled_copy(out, ints(3, 4), 2)  # and the kernel is still usable
    same(out, ints(3, 4) * 2)


@pytest.mark.tvm_wrong("alignment is assumed but not checked: segmentation fault", run=False)
def test_unaligned_array_is_handled_or_refused(build):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((16,), "float32")):
        for i in T.vectorized(16):
            Out[i] = T.float32(1)

    kernel, memory = build(main), np.zeros(17, "float32")
    try:
        kernel(memory[1:])
    except ValueError:
        same(memory, [0] * 17)
    else:
        same(memory, [0] + [1] * 16)


def test_failed_assert_raises_and_stops_the_kernel(build):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((4,), "int32"), Out: T.Buffer((4,), "int32")):
        for i in range(4):
            assert A[i] >= 0, "negative input"
            Out[i] = A[i]

    kernel, out = build(main), np.zeros(4, "int32")
    with pytest.raises(RuntimeError, match="negative input"):
        kernel(np.array([5, 6, -1, 8], "int32"), out)
    same(out, [5, 6, 0, 0])
