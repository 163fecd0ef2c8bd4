"""A compiled module, which stands in for the result of `tvm.compile`."""

import os
import re
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ..files import write_atomically
from ..passes.core.target import Target
from ..passes.errors import Error
from . import cache, toolchain
from .compilation import Part


def _load_library(library: bytes) -> Any:
    import tvm_ffi

    if b"__TVMBackendParallelLaunch" in library:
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

    def __init__(self, parts: Sequence[Part], target: Target) -> None:
        self._parts, self._target = parts, target.host
        self._objects = list(dict.fromkeys(content for part in parts for content in part.objects))

    def _library(self) -> bytes:
        if not cache.is_enabled():
            return toolchain.link(self._objects)
        key = cache.key(b"library", repr(toolchain.c_compiler()).encode(), *self._objects)
        if (library := cache.load(key)) is None:
            cache.store(key, library := toolchain.link(self._objects))
        return library

    @cached_property
    def mod(self) -> Any:
        """The loaded runtime module."""
        if not toolchain.runs_here(self._target):
            triple = toolchain.triple_of(self._target)
            raise Error(f"error: code for `{triple}` cannot run on this machine; export it")
        return _load_library(self._library())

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
            write_atomically(file_name, toolchain.merge_objects(self._objects))
            return
        if not toolchain.runs_here(self._target) and "CC" not in os.environ:
            triple = toolchain.triple_of(self._target)
            raise Error(f"error: to link for `{triple}`, set CC to its compiler, or export a .o")
        write_atomically(file_name, self._library())

    def inspect_source(self, fmt: str = "ll") -> str:
        """The code as "mlir" (the `llvm` level), "ll" (optimized LLVM IR) or "asm"."""
        if fmt in ("", "ll", "s", "asm"):
            merged = toolchain.merge_ir([part.sources["ll"] for part in self._parts])
            if fmt in ("", "ll"):
                return toolchain.optimized(merged, self._target)
            with closing(toolchain.CodeGenerator(self._target, "asm")) as generator:
                return generator.run(merged).decode()
        if texts := [part.sources[fmt] for part in self._parts if fmt in part.sources]:
            return "\n// -----\n".join(texts)
        raise Error(f"error: there is no source in the format `{fmt}`; try mlir, ll or asm")
