"""Lowering and compiling."""

from typing import Any

from mlir import ir

from . import sources
from .passes.core.manager import run_pipeline
from .passes.core.target import bind_target
from .targets import resolve_target


def apply(source: Any, pipeline: str, target: Any = None) -> ir.Module:
    """Run a textual pipeline of our passes and MLIR's on a copy of `source`."""
    module = sources.load(source)
    if target is not None:
        bind_target(module.operation, resolve_target(target))
    run_pipeline(module.operation, pipeline)
    return module
