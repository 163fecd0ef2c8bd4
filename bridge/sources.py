"""Anything that the API takes as `source`, as an MLIR module that may be changed."""

import io
from typing import Any

from mlir import ir

from . import dialect
from .passes.errors import from_mlir


def new_context() -> ir.Context:
    context = ir.Context(load_on_create_dialects=[])
    # Python patterns hold the interpreter lock, so MLIR's threads would only wait.
    context.enable_multithreading(False)
    return dialect.register(context)


def parse(text: str | bytes, context: ir.Context | None = None) -> ir.Module:
    """Read MLIR text or bytecode."""
    if isinstance(text, str):
        text = text.removeprefix("\ufeff")
    try:
        return ir.Module.parse(text, dialect.register(context) if context else new_context())
    except ir.MLIRError as error:
        raise from_mlir(error) from None


def from_tir(source: Any, context: ir.Context | None = None) -> ir.Module:
    """Translate a PrimFunc or an IRModule into the `tir` dialect, in `context` if given."""
    import tvm

    from .importer import import_module

    if not isinstance(source, (tvm.tirx.PrimFunc, tvm.IRModule)):
        raise TypeError(f"expected a PrimFunc or an IRModule, not {type(source).__name__}")
    return import_module(source, dialect.register(context) if context else new_context())


def load(source: Any) -> ir.Module:
    """A fresh module for a PrimFunc, an IRModule, an MLIR module, or MLIR text or bytecode."""
    if isinstance(source, (str, bytes)):
        return parse(source)
    if isinstance(source, (ir.Module, ir.Operation, ir.OpView)):
        # Bytecode keeps locations, and the bindings cannot make a Module of a clone.
        stream = io.BytesIO()
        source.operation.write_bytecode(stream)
        return parse(stream.getvalue(), source.context)
    return from_tir(source)


def to_tir(source: Any) -> Any:
    """Translate a module of the `tir` dialect, or its text or bytecode, into an IRModule."""
    from .exporter import export_module

    is_module = isinstance(source, ir.Module)
    return export_module((source if is_module else load(source)).operation)
