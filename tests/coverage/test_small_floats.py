"""float8, float6 and float4 against ml_dtypes, on every bit pattern and around every tie."""

import ml_dtypes
import numpy as np
import pytest
import tvm

import tirbridge
from harness.snippets import buffers, kernel

FLOAT8 = [
    f"float8_{name}"
    for name in ["e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu"]
]
SMALLER = ["float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"]


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def every(name):
    dtype = getattr(ml_dtypes, name)
    return np.arange(1 << ml_dtypes.finfo(dtype).bits, dtype="uint8").view(dtype)


def around_ties(name, source):
    numbers = np.unique(np.abs(every(name).astype("float64")))
    numbers = numbers[np.isfinite(numbers)]
    numbers = np.append(numbers, 2 * numbers[-1] - numbers[-2] + np.array([0, numbers[-1]]))
    points = np.concatenate([numbers, (numbers[1:] + numbers[:-1]) / 2, [0, 1e-42, 1e38, np.inf]])
    points = points.astype(source)
    near = np.concatenate([points, np.nextafter(points, 0), np.nextafter(points, np.inf)])
    return np.concatenate([near, -near, [np.nan] * (name in FLOAT8)]).astype(source)


def run(executable, *arrays):
    tensors = [tvm.runtime.tensor(array) for array in arrays]
    executable(*tensors)
    return [tensor.numpy() for tensor in tensors]


def assert_same(actual, expected):
    actual, expected = actual.astype("float64"), expected.astype("float64")
    np.testing.assert_array_equal(actual, expected)
    is_number = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[is_number]), np.signbit(expected[is_number]))


def rounded_once(doubles, name):
    """ml_dtypes may go by way of float32, which is harmless after rounding to odd."""
    singles = doubles.astype("float32")
    towards = np.where(doubles > singles, np.inf, -np.inf).astype("float32")
    moves = (singles != doubles) & (singles.view("uint32") % 2 == 0) & np.isfinite(singles)
    return np.where(moves, np.nextafter(singles, towards), singles).astype(name)


@pytest.mark.parametrize("name", FLOAT8 + SMALLER)
def test_rounding(name):
    singles, doubles = around_ties(name, "float32"), around_ties(name, "float64")
    size = len(singles)
    program = kernel(
        buffers(S=f"float32[{size}]", D=f"float64[{size}]"),
        f"for i in range({size}):",
        f'    S[i] = T.Cast("float32", T.Cast("{name}", S[i]))',
        f'    D[i] = T.Cast("float64", T.Cast("{name}", D[i]))',
    )
    from_singles, from_doubles = run(tirbridge.compile(program, "llvm"), singles, doubles)
    assert_same(from_singles, singles.astype(name))
    assert_same(from_doubles, rounded_once(doubles, name))


@pytest.mark.parametrize("name", FLOAT8)
def test_every_pair(name):
    program = kernel(
        buffers(A=f"{name}[256]", W="float32[256]", R=f"{name}[5, 256, 256]", L="bool[256, 256]"),
        "for i, k in T.grid(256, 32):",
        '    W[i] = T.Cast("float32", A[i])',
        "    for lane in T.vectorized(8):",
        "        j: T.let = k * 8 + lane",
        "        R[0, i, j] = A[i] + A[j]",
        "        R[1, i, j] = A[i] * A[j]",
        "        R[2, i, j] = A[i] / A[j]",
        f'        R[3, i, j] = A[i] * A[j] - T.FloatImm("{name}", 2)',
        "        R[4, i, j] = T.sqrt(A[j])",
        "        L[i, j] = A[i] < A[j]",
    )
    numbers = every(name)
    outputs = np.zeros(256, "float32"), np.zeros((5, 256, 256), name), np.zeros((256, 256), bool)
    _, wide, results, less = run(tirbridge.compile(program, "llvm"), numbers, *outputs)
    assert_same(wide, numbers)
    a, b = np.meshgrid(wide, wide, indexing="ij")
    product = (a * b).astype(name).astype("float32")
    assert_same(results, np.stack([a + b, a * b, a / b, product - 2, np.sqrt(b)]).astype(name))
    np.testing.assert_array_equal(less, a < b)


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e8m0fnu"])
def test_casts_and_views(name):
    program = kernel(
        buffers(A=f"{name}[256]", B="bool[256]", H="float16[256]", N="int32[256]", U="uint8[256]"),
        f'view = T.decl_buffer((256,), "{name}", data=U.data)',
        "for i in range(256):",
        '    with T.sblock("casts"):',
        "        v = T.axis.spatial(256, i)",
        '        B[v] = T.Cast("bool", A[v])',
        '        H[v] = T.Cast("float16", A[v])',
        f'        N[v] = T.Cast("int32", T.Cast("{name}", v + 1))',
        "        view[v] = T.if_then_else(v < 128, A[v], T.sqrt(A[v]))",
    )
    numbers = every(name)
    outputs = [np.zeros(256, dtype) for dtype in ("bool", "float16", "int32", "uint8")]
    _, truths, halves, whole, bits = run(tirbridge.compile(program, "llvm"), numbers, *outputs)
    wide = numbers.astype("float32")
    np.testing.assert_array_equal(truths, wide != 0)
    assert_same(halves, wide.astype("float16"))
    assert_same(whole, np.arange(1, 257, dtype="float32").astype(name))
    assert_same(bits.view(name), np.concatenate([wide[:128], np.sqrt(wide[128:]).astype(name)]))


def test_gpu_kernels_saturate():
    program = kernel(
        buffers(A="float32[4]"),
        'for i in T.thread_binding(4, "threadIdx.x"):',
        '    A[i] = T.Cast("float32", T.Cast("float8_e4m3fn", A[i]))',
    )
    target = {"kind": "cuda", "arch": "sm_80"}
    given = np.array([1.3, 1000, -np.inf, np.nan], "float32")
    (result,) = run(tirbridge.compile(program, target, emulate=True), given)
    np.testing.assert_array_equal(result, [1.25, 448, -448, np.nan])
    assert ".entry" in tirbridge.compile(program, target).mod.inspect_source("ptx")


@pytest.mark.parametrize(("name", "value"), [("float4_e2m1fn", "nan"), ("float8_e8m0fnu", "-inf")])
def test_literal_that_the_type_lacks(name, value):
    literal = f'T.FloatImm("{name}", float("{value}"))'
    program = kernel(buffers(A="float32[1]"), f'A[0] = T.Cast("float32", {literal})')
    with pytest.raises(tirbridge.Error, match=rf":3:\d+: error: {name} has no value"):
        tirbridge.compile(program, "llvm")


def test_scalar_argument_and_result():
    assert tirbridge.compile(kernel("x: T.float8_e4m3fn", "return x + x"), "llvm")(1.3) == 2.5
