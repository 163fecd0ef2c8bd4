"""Compile Apache TVM's TIR through MLIR. The names in `__all__` are the public API."""

from .api import apply
from .passes.errors import Error
from .sources import from_tir, to_tir

__all__ = ["Error", "apply", "from_tir", "to_tir"]
