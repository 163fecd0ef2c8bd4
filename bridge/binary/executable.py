"""A compiled module, which stands in for the result of `tvm.compile`."""

import os
import re
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from mlir import ir
from mlir.dialects import llvm

from ..files import write_atomically
from ..passes.core.target import Target
from ..passes.errors import Error
from . import toolchain


def _load_library(library: bytes, wants_tvm: bool) -> Any:
    import tvm_ffi

    if wants_tvm:
        # Its thread pool is handed to a library when that is loaded, and not later.
        with suppress(ImportError):
            import tvm.runtime  # noqa: F401
    with tempfile.TemporaryDirectory(prefix="tirbridge-") as folder:
        (path := Path(folder, "kernel.so")).write_bytes(library)
        try:
            return tvm_ffi.load_module(str(path), keep_module_alive=False)
        except RuntimeError as error:
            if missing := re.search(r"undefined symbol: (\S+)", str(error)):
                hint = "load its library with `ctypes.CDLL(path, ctypes.RTLD_GLOBAL)` first"
                raise Error(
                    f"error: the C function `{missing[1]}` is not defined; {hint}"
                ) from None
            raise


class Executable:
    """Call it, or one of its functions by name, on DLPack tensors and Python numbers."""

    def __init__(self, module: ir.Module, target: Target) -> None:
        self._target = target.host
        self._module = module
        self._llvm_ir = str(llvm.translate_module_to_llvmir(module.operation))
        self._bitcode = toolchain.optimize(self._llvm_ir, self._target)
        self._object = toolchain.generate(self._bitcode, self._target)

    @cached_property
    def mod(self) -> Any:
        """The loaded runtime module."""
        if not toolchain.runs_here(self._target):
            triple = toolchain.triple_of(self._target)
            raise Error(f"error: code for `{triple}` cannot run on this machine; export it")
        return _load_library(toolchain.link([self._object]), "ParallelLaunch" in self._llvm_ir)

    @cached_property
    def _main(self) -> Any:
        return self["main"]

    def jit(self) -> Any:
        """Link and load the code, if that is not yet done, and return the runtime module."""
        return self.mod

    def __getitem__(self, name: str) -> Any:
        return self.mod.get_function(name)

    def __call__(self, *args: Any) -> Any:
        return self._main(*args)

    def export_library(self, file_name: str | os.PathLike[str]) -> None:
        """Write a shared library, or an object file if the name ends in `.o`."""
        if Path(file_name).suffix == ".o":
            write_atomically(file_name, self._object)
            return
        if not toolchain.runs_here(self._target) and "CC" not in os.environ:
            triple = toolchain.triple_of(self._target)
            raise Error(f"error: to link for `{triple}`, set CC to its compiler, or export a .o")
        write_atomically(file_name, toolchain.link([self._object]))

    def inspect_source(self, fmt: str = "ll") -> str:
        """The code as "mlir" (the `llvm` level), "ll" (optimized LLVM IR) or "asm"."""
        if fmt == "mlir":
            return str(self._module)
        if fmt in ("", "ll"):
            return toolchain.disassemble(self._bitcode)
        if fmt in ("s", "asm"):
            return toolchain.generate(self._bitcode, self._target, "asm").decode()
        raise Error(f"error: there is no source in the format `{fmt}`; try mlir, ll or asm")
