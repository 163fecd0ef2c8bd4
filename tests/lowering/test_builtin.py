"""Packed calls and workspace, compiled here and, after the pass, by TVM."""

import ctypes
import gc
import weakref

import numpy as np
import pytest
import tvm
import tvm_ffi
from tvm.script import ir as I
from tvm.script import tirx as T

import declbuffer_inputs
import tirbridge
from harness.guarded import GuardedKernel


@pytest.fixture(params=["tirbridge", "exported"])
def either(request, build):
    def export(program):
        lowered = tirbridge.to_tir(tirbridge.apply(program, "tir-lower-tvm-builtin"))
        return GuardedKernel(tvm.compile(lowered, target="llvm"))

    return build if request.param == "tirbridge" else export


@pytest.fixture
def register():
    names = set()

    def add(name, function):
        names.add(name)
        tvm_ffi.register_global_func(name, function, override=True)

    yield add
    for name in names:
        tvm_ffi.remove_global_func(name)


@pytest.fixture
def recorded(register):
    calls = []

    def read(tensor):
        return tensor.numpy() if tensor.is_contiguous() else (tensor.shape, tensor.strides)

    def record(*arguments):
        calls.append([read(x) if hasattr(x, "shape") else x for x in arguments])

    register("acceptance.record", record)
    return calls


def call(dtype, name, *arguments):
    return T.call_intrin(dtype, "tirx.tvm_call_packed", name, *arguments)


def test_tensors_of_mixed_rank(either, recorded):
    a = np.arange(24, dtype="float32")
    either(declbuffer_inputs.builtin_shape_stack())(a)
    np.testing.assert_equal(recorded, [[a.reshape(2, 3, 4)], [a.reshape(6, 4), 7, 0.5]])


def test_scalars_only(either, recorded):
    either(declbuffer_inputs.builtin_scalars_only())(np.arange(8, dtype="int32").reshape(2, 4))
    assert recorded == [[6, "tag"]]


def test_each_thread_has_its_own_stacks(either, recorded):
    a = np.arange(32, dtype="float32")
    either(declbuffer_inputs.builtin_parallel_stacks())(a)
    assert sorted(row.tolist() for (row,) in recorded) == a.reshape(4, 8).tolist()


def test_workspace_outlives_its_view(either):
    a, b = np.arange(1024, dtype="float32"), np.zeros(1024, "float32")
    either(declbuffer_inputs.builtin_workspace())(a, b)
    np.testing.assert_array_equal(b, a[::-1])


def test_every_kind_of_argument(either, recorded):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((12,), "int16"), handle: T.handle, null: T.handle):
        scalar = T.decl_buffer((), "int16", data=A.data, elem_offset=5)
        strided = T.decl_buffer((2, 2), "int16", data=A.data, strides=(6, 2), elem_offset=1)
        T.call_packed("acceptance.record", scalar, strided, handle, null)
        T.call_packed("acceptance.record", A[0] < 1, T.uint8(200), T.int8(-3), T.float16(1.5))

    either(main)(np.arange(12, dtype="int16"), ctypes.c_void_p(64), None)
    (scalar, strided, handle, null), numbers = recorded
    assert (scalar.tolist(), strided) == (5, ((2, 2), (6, 2)))
    assert (handle.value, null) == (64, None)
    assert list(map(repr, numbers)) == ["True", "200", "-3", "1.5"]


def test_sibling_calls_do_not_share_slots(either, register):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((1,), "int32")):
        Out[0] = T.call_packed("test.f", T.call_packed("test.g", 3), T.call_packed("test.g", 4))

    register("test.f", lambda a, b: 100 * a + b)
    register("test.g", lambda a: a + 1)
    either(main)(out := np.zeros(1, "int32"))
    assert out[0] == 405


def test_calls_in_conditions_run_each_time_and_only_if_reached(either, register):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((2,), "int32")):
        while T.call_packed("test.g", Out[0]) < 3:
            Out[0] = Out[0] + 1
        for i in range(3):
            Out[1] = Out[1] + T.if_then_else(i == 1, T.call_packed("test.g", 10 * i), 0)

    seen = []
    register("test.g", lambda a: seen.append(a) or a)
    either(main)(out := np.zeros(2, "int32"))
    assert (out.tolist(), seen) == ([3, 10], [0, 1, 2, 3, 10])


def test_result_is_converted_to_the_type_of_the_call(build, register):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((5,), "float64")):
        Out[0] = call("float32", "test.g", 3)
        Out[1] = call("int64", "test.g", T.float32(-2.5))
        Out[2] = call("bool", "test.g", 256)
        Out[3] = call("float64", "test.g", T.float64(0.1))
        view = T.decl_buffer((5,), "float64", data=call("handle", "test.g", Out.data))
        view[4] = 9.0

    register("test.g", lambda a: a)
    build(main)(out := np.zeros(5))
    assert out.tolist() == [3, -2, 1, 0.1, 9]


def test_trace_keeps_or_replaces_the_value(either, register):
    @T.prim_func(s_tir=True)
    def main(A: T.Buffer((2,), "int32")):
        for i in range(2):
            A[i] = tvm.tirx.trace([i, A[i]], "test.g")

    register("test.g", lambda i, value: -value if i else None)
    either(main)(a := np.array([5, 6], "int32"))
    assert a.tolist() == [5, -6]


def test_cpacked_call_reaches_an_entry_point_and_its_checks(build):
    @I.ir_module
    class Module:
        @T.prim_func(s_tir=True)
        def fill(A: T.Buffer((4,), "int32"), value: T.int32):
            for i in range(4):
                A[i] = value

        @T.prim_func(s_tir=True)
        def main(A: T.Buffer((4,), "int32"), again: T.bool):
            T.call_cpacked("fill", A, 7)
            if again:
                T.call_cpacked("fill", A)

    kernel = build(Module)
    kernel(a := np.zeros(4, "int32"), False)
    assert a.tolist() == [7] * 4
    with pytest.raises(TypeError, match="Expected 2 arguments"):
        kernel(a, True)


@pytest.mark.parametrize("loop", [T.serial, T.parallel])
def test_errors_reach_the_caller(build, register, loop):
    @T.prim_func(s_tir=True)
    def main(Out: T.Buffer((4,), "int32")):
        for i in loop(4):
            Out[i] = T.call_packed("test.late", i)

    kernel, out = build(main), np.zeros(4, "int32")
    with pytest.raises(ValueError, match=r"`test\.late` is registered"):
        kernel(out)
    register("test.late", lambda i: [0, 1, 2][i])
    with pytest.raises(IndexError):
        kernel(out)
    register("test.late", lambda i: "a string, which is no number")
    with pytest.raises(TypeError, match="did not return a number"):
        kernel(out)


def test_ignored_result_is_released(build, register):
    @T.prim_func(s_tir=True)
    def main():
        T.call_packed("test.g")

    class Payload:
        pass

    alive = weakref.WeakSet()
    register("test.g", lambda: alive.add(payload := Payload()) or payload)
    build(main)()
    gc.collect()
    assert not alive


def test_workspace_is_reused_after_every_exit(either, recorded):
    """The pool hands out the same memory again only if it was given back."""

    @T.prim_func(s_tir=True)
    def main(how: T.int32) -> T.int32:
        outer = T.alloc_buffer((20000,), "int32")
        for _ in range(2):
            inner = T.alloc_buffer((20000,), "int32")
            T.call_packed("acceptance.record", outer.data, inner.data)
            if how == 0:
                continue
            if how == 1:
                break
            if how == 2:
                return 1
            assert how != 3, "refused"
        return 0

    kernel = either(main)
    for how in [0, 1, 2, 3, 4] * 2:
        if how == 3:
            with pytest.raises(RuntimeError, match="refused"):
                kernel(how)
        else:
            assert kernel(how) == (how == 2)
    assert len({pointer.value for pointers in recorded for pointer in pointers}) == 2


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (lambda: T.tvm_stack_make_shape(4), "can only be an argument of a packed call"),
        (lambda: T.call_packed("f", T.Broadcast(1, 4)), "cannot take a `vector<4xi32>`"),
        (lambda: T.call_packed(1), "name of its callee"),
    ],
)
def test_malformed_calls_are_refused(statement, message):
    @T.prim_func(s_tir=True)
    def main():
        T.evaluate(statement())

    with pytest.raises(tirbridge.Error, match=message):
        tirbridge.apply(main, "tir-lower-tvm-builtin")
