"""Each math function and each cast, on each type, against NumPy."""

import math

import ml_dtypes
import numpy as np
import pytest
import tvm
from tvm.script import tirx as T

from .elementwise import both_loops, same

FLOATS = ["float16", "bfloat16", "float32", "float64"]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_SAME_NAME = "ceil cos cosh exp exp2 floor log log10 log1p log2 sin sinh sqrt tan tanh trunc abs"
UNARY = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("cos", "sin", "tan")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("cosh", "sinh", "tanh")},
    "isnan": np.isnan,
    "erf": np.vectorize(math.erf),
    "exp10": lambda x: 10**x,
    "nearbyint": np.rint,
    "round": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
BINARY = {"atan2": np.arctan2, "pow": np.power}
BINARY |= {name: getattr(np, name) for name in ("copysign", "fmod", "hypot")}


def table(build, rows, a, b, dtype, loop, **options):
    """Compile and run ``out[k, i] = rows[k](a[i], b[i])``."""
    n, source = len(a), a.dtype.name

    def stores(Out, i, x, y):
        for k, row in enumerate(rows):
            T.buffer_store(Out, T.Cast(dtype, row(x, y)), [k, i])

    @T.prim_func(s_tir=True)
    def main(
        A: T.Buffer((n,), source), B: T.Buffer((n,), source), Out: T.Buffer((len(rows), n), dtype)
    ):
        for i in loop(n):
            stores(Out, i, A[i], B[i])

    build(main, **options)(a, b, out := np.zeros((len(rows), n), dtype))
    return out


def _call(name, count):
    if name in ("isnan", "pow"):  # TVM's helpers refuse bfloat16
        dtype = "bool" if name == "isnan" else None
        return lambda *xs: T.call_intrin(dtype or xs[0].ty, f"tirx.{name}", *xs[:count])
    return lambda *operands: getattr(T, name)(*operands[:count])


@both_loops
@pytest.mark.parametrize("dtype", FLOATS)
def test_math_functions(build, dtype, loop):
    a = np.array([0.5, -0.75, 2.5, -3.5, 2**-10, 0, math.inf, math.nan], dtype)
    b = np.array([2, 3, -0.5, 2, 1.5, 1, 2, 1], dtype)
    rows = [_call(name, 1) for name in UNARY] + [_call(name, 2) for name in BINARY]
    out = table(build, rows, a, b, "float64", loop, optimize=loop is T.vectorized)
    x, y = a.astype("float64"), b.astype("float64")
    with np.errstate(all="ignore"):
        expected = [f(x) for f in UNARY.values()] + [f(x, y) for f in BINARY.values()]
    tolerance = 4 * float(ml_dtypes.finfo(dtype).eps)
    for name, got, wanted in zip([*UNARY, *BINARY], out, expected, strict=True):
        np.testing.assert_allclose(got, wanted, tolerance, err_msg=name)


@pytest.mark.parametrize("mcpu", [None, tvm.target.codegen.llvm_get_system_cpu()])
@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_narrow_floats_through_casts_and_branches(build, dtype, mcpu):
    a = np.array([0, 1.5, 100.5, 7, 127, 0.25, 64, 3], dtype)
    others = [*INTEGERS, *FLOATS, "bool"]
    rows = [lambda x, y, to=to: T.Cast(dtype, T.Cast(to, x)) for to in others]
    rows += [
        T.min,
        T.max,
        lambda x, y: T.floor(x / y),
        lambda x, y: T.if_then_else(x < y, x / y, y - x),
    ]
    b, target = a[::-1] + a.dtype.type(1), {"kind": "llvm", **({"mcpu": mcpu} if mcpu else {})}
    expected = [a.astype("float32").astype(to).astype("float32").astype(dtype) for to in others]
    expected += [np.minimum(a, b), np.maximum(a, b), np.floor(a / b), np.where(a < b, a / b, b - a)]
    for loop in (T.serial, T.vectorized):
        same(table(build, rows, a, b, dtype, loop, target=target), expected)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint64"])
def test_integer_functions(build, dtype):
    info = np.iinfo(dtype)
    a, b = np.array([info.max, info.min + 1, 0, 37], dtype), np.array([1, 3, 0, 7], dtype)
    rows = [_call(name, 1) for name in ("popcount", "clz", "abs", "floor", "round")]
    rows += [T.shift_left, T.shift_right, lambda x, y: T.call_intrin(dtype, "tirx.trunc", x)]
    bits = [int(x) % 2**info.bits for x in a]
    counts = [[x.bit_count() for x in bits], [info.bits - x.bit_length() for x in bits]]
    expected = [*np.array(counts, dtype), abs(a), a, a, a << b, a >> b, a]
    same(table(build, rows, a, b, dtype, T.vectorized), expected)
