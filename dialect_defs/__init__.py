"""The `tir` dialect: its op classes in `tir`, and `register` to add it to a context."""

from mlir import ir
from mlir._mlir_libs import _mlir, get_dialect_registry

from . import native, tir

__all__ = ["register", "tir"]
_EMITTED_DIALECTS = "tir arith cf func gpu llvm math memref nvgpu nvvm scf ub vector"

# Without this, patterns would be handed plain operations instead of the classes in `tir`.
_mlir.globals.append_dialect_search_prefix(__name__)
native.register_dialect(get_dialect_registry())


def register(context: ir.Context) -> ir.Context:
    """Load the dialect into `context`, which may predate this import, and return it."""
    registry = ir.DialectRegistry()
    native.register_dialect(registry)
    context.append_dialect_registry(registry)
    # Building an op of a dialect that is not loaded aborts, so load those that passes emit.
    for name in _EMITTED_DIALECTS.split():
        context.get_dialect_descriptor(name)
    return context
