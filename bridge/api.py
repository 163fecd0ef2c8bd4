"""Lowering and compiling."""

from typing import Any

from mlir import ir

from . import sources
from .binary.compilation import Options, compile_module
from .binary.emulation import thread_order
from .binary.executable import Executable
from .passes import pipelines
from .passes.core import query
from .passes.core.manager import run_pipeline
from .passes.core.target import DEFAULT_TARGET, Target, bind_target, target_of
from .targets import resolve_target


def apply(source: Any, pipeline: str, target: Any = None) -> ir.Module:
    """Run a textual pipeline of our passes and MLIR's on a copy of `source`."""
    module = sources.load(source)
    if target is not None:
        bind_target(module.operation, resolve_target(target))
    run_pipeline(module.operation, pipeline)
    return module


def _target_for(module: ir.Module, target: Any) -> Target:
    """The target that is given, else that of the module's first entry, else the plain CPU."""
    if target is not None:
        return resolve_target(target)
    entries = filter(query.exported_name, query.functions(module.operation))
    return next(map(target_of, entries), DEFAULT_TARGET)


def lower(
    source: Any, target: Any = None, to: str = "upstream", optimize: bool = True
) -> ir.Module:
    """A copy of `source` at the level `to`: "tir", "lowered", "upstream" or "llvm"."""
    module = sources.load(source)
    pipelines.lower(module, _target_for(module, target), to, optimize)
    return module


def compile(
    source: Any, target: Any = None, optimize: bool = True, emulate: bool | str = False
) -> Executable:
    """Compile `source`, from any level. `optimize=False` keeps the loops as written.

    `emulate=True` runs GPU kernels on the CPU; "forward" or "reverse" also fixes the thread order.
    """
    module = sources.load(source)
    _export_lone_function(module)
    options = Options(_target_for(module, target), optimize, thread_order(emulate))
    return Executable(compile_module(module, options), options.target)


def _export_lone_function(module: ir.Module) -> None:
    """A PrimFunc without a `global_symbol`, as TE makes them, is meant to be called."""
    functions = query.functions(module.operation)
    if len(functions) == 1 and "sym_visibility" in functions[0].attributes:
        del functions[0].attributes["sym_visibility"]
