"""Compile Apache TVM's TIR through MLIR. The names in `__all__` are the public API."""

from .api import apply
from .interop import as_mlir_pass, as_tvm_pass
from .passes.errors import Error
from .sources import from_tir, to_tir

__all__ = ["Error", "apply", "as_mlir_pass", "as_tvm_pass", "from_tir", "to_tir"]
