"""Which passes take a module from each level to the next."""

from mlir import ir

from ..dialect import native, tir
from ..dialect.native import Op
from .core import query
from .core.manager import Observer, run_pipeline
from .core.target import Target, bind_target
from .errors import Error

LEVELS = ("tir", "lowered", "upstream", "llvm")


def to_lowered(target: Target, optimize: bool) -> list[str]:
    return [
        "tir-lower-init-block",
        "tir-plan-and-update-buffer-allocation-location",
        "tir-convert-blocks-to-opaque",
        "tir-compact-buffer-allocation",
        "tir-lower-match-buffer",
        "tir-lower-opaque-block",
        "tir-flatten-buffer",
        "tir-stmt-simplify",
        "tir-vectorize-loop",
        *(["tir-expand-math"] if optimize else []),
        "tir-unroll-loop",
        "tir-stmt-simplify",
    ]


def to_upstream(target: Target, optimize: bool) -> list[str]:
    return [
        "tir-unpack-calls",
        "tir-flatten-buffer",
        "tir-lower-early-exits",
        "tir-lower-tvm-builtin{host-workspace=false}",
        "cse",
        "convert-tir-to-upstream",
        "cse",
    ]


def to_llvm(target: Target, optimize: bool) -> list[str]:
    return [
        "lower-affine",
        "tir-lower-heap-memory",
        "tir-outline-parallel-loops",
        "tir-lower-failures",
        "tir-make-packed-api",
        "tir-legalize-narrow-floats",
        "arith-expand{include-bf16=true}",
        "convert-math-to-llvm",
        "convert-math-to-libm",
        "convert-vector-to-llvm",
        "convert-to-llvm",
        "reconcile-unrealized-casts",
        "tir-link-runtime",
    ]


_STAGES = {"lowered": to_lowered, "upstream": to_upstream, "llvm": to_llvm}


def level_of(module: Op) -> str:
    """The level that a module must be lowered from. Lowered IR may pass through `tir` again."""
    if native.find(module, tir.FuncOp):
        return "tir"
    names = {op.operation.name for op in query.body(module).operations}
    return "llvm" if "llvm.func" in names and "func.func" not in names else "upstream"


def passes_between(start: str, to: str, target: Target, optimize: bool) -> list[str]:
    if to not in LEVELS:
        raise Error(f"error: there is no level `{to}`; the levels are {', '.join(LEVELS)}")
    if LEVELS.index(to) < LEVELS.index(start):
        raise Error(f"error: the module is at the `{start}` level, which is past `{to}`")
    levels = LEVELS[LEVELS.index(start) + 1 : LEVELS.index(to) + 1]
    return [name for level in levels for name in _STAGES[level](target, optimize)]


def lower(
    module: ir.Module, target: Target, to: str, optimize: bool, observer: Observer | None = None
) -> None:
    """Lower `module` in place."""
    passes = passes_between(level_of(module.operation), to, target, optimize)
    if passes:
        bind_target(module.operation, target)
    run_pipeline(module.operation, ",".join(passes), observer)
