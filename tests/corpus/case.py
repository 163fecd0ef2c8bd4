"""The `Case` record, and the functions the families use to describe kernels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import ml_dtypes  # noqa: F401  (teaches numpy the name "bfloat16")
import numpy as np
import tvm
from tvm import relax, s_tir, te, tirx

Arg = np.ndarray | int | float | bool
Build = Callable[[], tvm.IRModule]
Fill = Callable[[np.random.Generator, tuple[int, ...], str], np.ndarray]
Schedule = Callable[[s_tir.Schedule], s_tir.Schedule | None]
TargetKind = Literal["llvm", "cuda"]

ALIGNMENT = 64
"""Bytes of alignment that TVM assumes of a buffer parameter."""

CUDA_TARGET = {
    "kind": "cuda",
    "arch": "sm_90",
    "max_num_threads": 1024,
    "max_threads_per_block": 1024,
    "max_shared_memory_per_block": 49152,
    "thread_warp_size": 32,
}


@dataclass(frozen=True)
class Case:
    """One kernel, its inputs, and the means to get the right answer.

    `build` returns the module under test; its entry PrimFunc is named "main".
    `reference` returns a module with the same signature that TVM's llvm back end
    runs correctly.

    `make_args` returns one value per parameter. Outputs are included and hold junk,
    so compare *every* array after the call. Arrays are 64-byte aligned. A few are
    deliberately not contiguous and `ndarray.copy` would compact them: for a second
    set of arguments, call `make_args` again with an equally seeded generator.

    `rtol` and `atol` apply to floating-point arrays, in which NaN equals NaN.
    Integer and boolean arrays must match exactly.
    """

    name: str
    family: str
    target: TargetKind
    build: Build
    make_args: Callable[[np.random.Generator], list[Arg]]
    reference: Build
    rtol: float = 1e-4
    atol: float = 1e-5


def call(func: Callable[..., Any], args: Sequence[Arg]) -> None:
    """Call a function compiled by TVM on numpy arguments, updating them in place."""

    # numpy cannot export bfloat16 through DLPack, so those arrays go by copy.
    copies = {
        i: tvm.runtime.tensor(arg)
        for i, arg in enumerate(args)
        if isinstance(arg, np.ndarray) and arg.dtype.name == "bfloat16"
    }
    func(*(copies.get(i, arg) for i, arg in enumerate(args)))
    for i, copy in copies.items():
        np.asarray(args[i])[...] = copy.numpy()


# Argument values.


def aligned(values: np.ndarray) -> np.ndarray:
    """Return a contiguous copy of `values` with the alignment TVM assumes."""
    raw: np.ndarray = np.empty(values.nbytes + ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % ALIGNMENT
    out = raw[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    out[...] = values
    return out


def junk(rng: np.random.Generator, shape: tuple[int, ...], dtype: str) -> np.ndarray:
    """The default fill: non-zero numbers of either sign, or mixed booleans."""
    if dtype == "bool":
        return aligned(np.asarray(rng.random(shape) < 0.5))
    if "int" in dtype:
        info = np.iinfo(dtype)
        low, high = max(info.min, -1000), min(info.max, 1000)
        values = rng.integers(low, high, shape, endpoint=True)
        return aligned(np.where(values == 0, 1, values).astype(dtype))
    magnitude = rng.uniform(0.01, 1.0, shape)
    return aligned(np.asarray(magnitude * rng.choice([-1, 1], shape)).astype(dtype))


def between(low: float, high: float) -> Fill:
    """Fill uniformly from [low, high)."""

    def fill(rng: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Any:
        if "int" in dtype:
            return aligned(rng.integers(int(low), int(high), shape).astype(dtype))
        return aligned(rng.uniform(low, high, shape).astype(dtype))

    return fill


def one_of(*choices: float) -> Fill:
    """Fill with values drawn from `choices`."""
    return lambda rng, shape, dtype: aligned(rng.choice(np.array(choices, dtype), shape))


def window(*padding: int) -> Fill:
    """Fill a larger array and return its leading corner, which is not contiguous."""

    def fill(rng: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Any:
        padded = tuple(n + pad for n, pad in zip(shape, padding, strict=True))
        return junk(rng, padded, dtype)[tuple(slice(n) for n in shape)]

    return fill


# Kernel descriptions.


@dataclass(frozen=True)
class Input:
    """A tensor parameter. A string in `shape` names a symbolic extent."""

    dtype: str
    shape: tuple[int | str, ...]
    fill: Fill = junk


def tensor(dtype: str, *shape: int | str, fill: Fill = junk) -> Input:
    return Input(dtype, shape, fill)


def f32(*shape: int | str, fill: Fill = junk) -> Input:
    return Input("float32", shape, fill)


def f16(*shape: int | str, fill: Fill = junk) -> Input:
    return Input("float16", shape, fill)


@dataclass(frozen=True)
class Kernel:
    """An unscheduled module and what is needed to make arguments for it.

    `fills` is keyed by parameter position. `values` gives each symbolic extent and
    scalar parameter its value, by name.
    """

    build: Build
    fills: Mapping[int, Fill] = field(default_factory=dict)
    values: Mapping[str, float] = field(default_factory=dict)


def as_module(func: tirx.PrimFunc) -> tvm.IRModule:
    """Wrap `func` as the public entry point "main"."""
    return tvm.IRModule({"main": func.with_attr("global_symbol", "main")})


def _shapes(inputs: Sequence[Input]) -> list[list[Any]]:
    names = {n for spec in inputs for n in spec.shape if isinstance(n, str)}
    symbols: dict[Any, tirx.Var] = {name: tirx.Var(name, "int64") for name in names}
    return [[symbols.get(n, n) for n in spec.shape] for spec in inputs]


def te_kernel(compute: Callable[..., Any], *inputs: Input, **sizes: int) -> Kernel:
    """Describe a kernel by a TE/TOPI function of its input tensors."""

    def build() -> tvm.IRModule:
        params = [
            te.placeholder(shape, inputs[i].dtype, name=f"in{i}")
            for i, shape in enumerate(_shapes(inputs))
        ]
        result = compute(*params)
        outputs = [result] if isinstance(result, te.Tensor) else list(result)
        return as_module(te.create_prim_func([*params, *outputs]))

    return Kernel(build, {i: spec.fill for i, spec in enumerate(inputs)}, sizes)


def fuse(mod: tvm.IRModule) -> dict[str, tirx.PrimFunc]:
    """Legalize and fuse a Relax module; return its kernels by name."""
    for transform in (
        relax.transform.DecomposeOpsForInference(),
        relax.transform.LegalizeOps(),
        relax.transform.AnnotateTIROpPattern(),
        relax.transform.FuseOps(),
        relax.transform.FuseTIR(),
        relax.transform.DeadCodeElimination(),
    ):
        mod = transform(mod)
    return {
        var.name_hint: func
        for var, func in mod.functions_items()
        if isinstance(func, tirx.PrimFunc)
    }


def relax_kernel(graph: Callable[..., Any], *inputs: Input, **sizes: int) -> Kernel:
    """Describe a kernel by a Relax expression that fuses into one PrimFunc."""

    def build() -> tvm.IRModule:
        params = [
            relax.Var(f"in{i}", relax.TensorType(shape, inputs[i].dtype))
            for i, shape in enumerate(_shapes(inputs))
        ]
        builder = relax.BlockBuilder()
        with builder.function("graph", params):
            with builder.dataflow():
                result = builder.emit_output(graph(*params))
            builder.emit_func_output(result)
        (func,) = fuse(builder.get()).values()
        return as_module(func)

    return Kernel(build, {i: spec.fill for i, spec in enumerate(inputs)}, sizes)


def _evaluate(extent: Any, values: Mapping[str, float]) -> int:
    if isinstance(extent, tirx.IntImm):
        return int(extent.value)
    if isinstance(extent, tirx.Var):
        return int(values[extent.name])
    a, b = _evaluate(extent.a, values), _evaluate(extent.b, values)
    if isinstance(extent, tirx.FloorDiv):
        return a // b
    return {tirx.Add: a + b, tirx.Sub: a - b, tirx.Mul: a * b}[type(extent)]


def _once(build: Build) -> Build:
    """Build on first use, since MetaSchedule takes seconds. Each caller gets its own module."""
    built = cache(build)
    return lambda: built().clone()


def make_case(
    family: str,
    target: TargetKind,
    name: str,
    kernel: Kernel,
    schedule: Schedule | None = None,
    *,
    build: Build | None = None,
    tol: tuple[float, float] = (1e-4, 1e-5),
) -> Case:
    """Make a case whose reference is `kernel`.

    The module under test is `build` if given, else `kernel` after `schedule`, else
    `kernel` itself. `tol` is (rtol, atol).
    """

    reference = _once(kernel.build)

    def scheduled() -> tvm.IRModule:
        assert schedule is not None
        sch = s_tir.Schedule(reference())
        return as_module((schedule(sch) or sch).mod["main"])

    def make_args(rng: np.random.Generator) -> list[Arg]:
        args: list[Arg] = []
        for i, param in enumerate(reference()["main"].params):
            if tirx.is_buffer_var(param):
                shape = tuple(_evaluate(n, kernel.values) for n in param.shape)
                args.append(kernel.fills.get(i, junk)(rng, shape, str(param.dtype)))
            else:
                args.append(kernel.values[param.name])
        return args

    return Case(
        name=f"{family}/{name}",
        family=family,
        target=target,
        build=_once(build or (scheduled if schedule else reference)),
        make_args=make_args,
        reference=reference,
        rtol=tol[0],
        atol=tol[1],
    )


EXACT = (0.0, 0.0)
DOUBLE = (1e-12, 1e-13)
LONG_SUM = (1e-4, 2e-4)
HALF = (4e-3, 4e-3)
BFLOAT = (2e-2, 2e-2)
