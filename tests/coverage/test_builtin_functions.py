"""Scalable vectors, lane masks, atomics and static storage."""

import ctypes

import numpy as np
import pytest
import tvm

import tirbridge
from harness.snippets import buffers, kernel

LANES = "4 * T.vscale()"
PAIR = buffers(A="float32[14]", B="float32[14]")
SCALABLE = {
    "masked": [
        f"for i in range(T.ceildiv(14, {LANES})):",
        f'    on: T.let = T.get_active_lane_mask("boolxvscalex4", i * {LANES}, 14)',
        f"    at: T.let = T.Ramp(i * {LANES}, 1, {LANES})",
        '    x: T.let = T.call_intrin("float32xvscalex4", "tirx.masked_load", A, at, on)',
        f"    y: T.let = x * T.Broadcast(T.float32(2), {LANES})",
        '    T.call_intrin("void", "tirx.masked_store", B, y, at, on)',
    ],
    "vectorized": [
        f"for i in range(T.ceildiv(14, {LANES})):",
        f'    staged = T.alloc_buffer(({LANES},), "float32")',
        f"    for j in T.vectorized({LANES}):",
        f"        if i * {LANES} + j < 14:",
        f"            staged[j] = A[i * {LANES} + j]",
        f"            B[i * {LANES} + j] = staged[j] * T.float32(2)",
    ],
}


@pytest.mark.tvm_wrong("scalable vectors need SVE", run=False)
@pytest.mark.parametrize("name", SCALABLE)
def test_scalable_vectors_agree_with_vscale(build, name):
    a, b = np.arange(14, dtype="float32"), np.zeros(14, "float32")
    build(kernel(PAIR, *SCALABLE[name]))(a, b)
    np.testing.assert_array_equal(b, 2 * a)


def test_scalable_vectors_compile_for_sve():
    target = {"kind": "llvm", "mtriple": "aarch64-linux-gnu", "mattr": ["+sve"]}
    executable = tirbridge.compile(kernel(PAIR, *SCALABLE["masked"]), target)
    assert "__tvm_ffi_main" in executable.mod.inspect_source("asm")


@pytest.mark.parametrize(
    "statement",
    [
        f'T.call_extern("void", "f", T.Broadcast(A[0], {LANES}))',
        'A[T.vscale()] = T.Cast("float32", T.call_llvm_intrin("int32", "llvm.vscale"))',
        'C = T.alloc_buffer((1,), "float32xvscalex4")',
    ],
)
def test_the_width_of_the_hardware_cannot_leak_in(statement):
    with pytest.raises(tirbridge.Error, match=r":\d+:\d+: error: .*scalable vector"):
        tirbridge.compile(kernel(PAIR, statement))


def test_lane_mask_is_unsigned_and_does_not_wrap(build):
    built = build(
        kernel(
            f"base: T.int32, limit: T.int32, {buffers(M='int32[4]')}",
            'M[0:4] = T.Cast("int32x4", T.get_active_lane_mask("boolx4", base, limit))',
        )
    )
    for base, limit, active in [(0, 9, 4), (7, 9, 2), (9, 9, 0), (11, 9, 0), (-2, -1, 1)]:
        built(base, limit, mask := np.zeros(4, "int32"))
        assert mask.tolist() == [lane < active for lane in range(4)]


@pytest.mark.tvm_wrong("no atomics on the CPU")
@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_atomic_add_hands_out_each_ticket_once(build, dtype):
    program = kernel(
        buffers(Next=f"{dtype}[1]", Tickets=f"{dtype}[20000]"),
        "for i in T.parallel(20000):",
        f'    Tickets[i] = T.call_intrin("{dtype}", "tirx.atomic_add", T.address_of(Next[0]), '
        f"T.{dtype}(1))",
    )
    build(program)(count := np.zeros(1, dtype), tickets := np.zeros(20000, dtype))
    assert count[0] == 20000
    np.testing.assert_array_equal(np.sort(tickets), np.arange(20000))


@pytest.mark.tvm_wrong("no dp4a on the CPU")
def test_dp4a_extends_each_factor_by_its_own_sign(build):
    program = kernel(
        buffers(S="int8[4]", U="uint8[4]", R="int32[3]"),
        "s: T.let = S[T.Ramp(0, 1, 4)]",
        "u: T.let = U[T.Ramp(0, 1, 4)]",
        "R[0] = T.dp4a(s, s, R[0])",
        "R[1] = T.dp4a(u, s, R[1])",
        'R[2] = T.dp4a(T.reinterpret("int32", s), T.reinterpret("uint32", u), R[2])',
    )
    s, u = np.array([-128, 127, -3, 5]), np.array([255, 128, 7, 0])
    build(program)(s.astype("int8"), u.astype("uint8"), results := np.ones(3, "int32"))
    assert results.tolist() == [s @ s + 1, u @ s + 1, u @ s + 1]


def test_static_handle_keeps_its_value(build):
    seen = []

    @tvm.register_global_func("coverage.count", override=True)
    def count(handle):
        cell = ctypes.c_size_t.from_address(handle.value)
        seen.append(cell.value)
        cell.value += 1

    call = 'T.call_packed("coverage.count", T.call_intrin("handle", "tirx.tvm_static_handle"))'
    built = build(kernel("", call, call))
    built()
    built()
    assert seen == [0, 0, 1, 1]


@pytest.mark.parametrize("name", ["int4", "uint4", "uint1", "int24"])
def test_integers_of_odd_widths_wrap(build, name):
    program = kernel(
        buffers(A="int32[40]"),
        "for i in range(40):",
        f'    A[i] = T.Cast("int32", T.Cast("{name}", A[i]) + T.Cast("{name}", i))',
    )
    given = np.arange(40, dtype="int32") * 654321
    build(program)(a := given.copy())
    size = 1 << int(name.lstrip("uint"))
    low = 0 if name.startswith("u") else -size // 2
    np.testing.assert_array_equal(a, (given + np.arange(40) - low) % size + low)
