"""Compile Apache TVM's TIR through MLIR. The names in `__all__` are the public API."""

from .api import apply, compile, lower, offload_kernels
from .binary.executable import Executable
from .comparison import compare
from .interop import as_mlir_pass, as_tvm_pass
from .passes.core.memories import MemoryInfo
from .passes.errors import Error
from .schedule import Schedule
from .sources import from_tir, to_tir

__all__ = [
    "Error",
    "Executable",
    "MemoryInfo",
    "Schedule",
    "apply",
    "as_mlir_pass",
    "as_tvm_pass",
    "compare",
    "compile",
    "from_tir",
    "lower",
    "offload_kernels",
    "to_tir",
]
