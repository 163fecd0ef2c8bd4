"""Building for the emulator, which runs GPU kernels on the CPU."""

import functools
import tempfile
from pathlib import Path

from mlir import ir

from ..passes import pipelines
from ..passes.core.manager import run_pipeline
from ..passes.core.target import Target
from ..passes.emulation.calls import PREFIX
from ..passes.errors import Error
from . import cache, toolchain

_SOURCES = ("emulator.c", "emulator_matrices.c")
_FLAGS = ("-std=gnu11", "-O2", "-fPIC", "-fvisibility=hidden", "-r", "-nostdlib")


def thread_order(emulate: bool | str) -> str | None:
    """The order that `compile`'s `emulate` asks for, or None if it asks for no emulation."""
    if not isinstance(emulate, str):
        return "environment" if emulate else None
    if emulate not in ("forward", "reverse"):
        raise Error(f'error: `emulate` takes True, False, "forward" or "reverse", not "{emulate}"')
    return emulate


def emulate_kernels(module: ir.Module, target: Target, optimize: bool, order: str) -> None:
    """Lower `module` to `upstream` just as for a GPU, and turn its kernels into host code."""
    if pipelines.level_of(module.operation) != "llvm":
        pipelines.lower(module, target, "upstream", optimize)
    run_pipeline(module.operation, f"tir-emulate-gpu{{order={order}}}")


@functools.cache
def _runtime_object(compiler: tuple[str, ...]) -> bytes:
    key = cache.key(b"emulator", repr(compiler).encode()) if cache.is_enabled() else None
    if key and (stored := cache.load(key)):
        return stored
    sources = [str(Path(__file__).parent / "runtime" / name) for name in _SOURCES]
    with tempfile.TemporaryDirectory(prefix="tirbridge-") as folder:
        output = Path(folder, "emulator.o")
        toolchain.run_tool([*compiler, *_FLAGS, "-o", str(output), *sources])
        compiled = output.read_bytes()
    if key:
        cache.store(key, compiled)
    return compiled


def runtime_objects(llvm_ir: str) -> list[bytes]:
    """The emulator, if this code calls it."""
    return [_runtime_object(tuple(toolchain.c_compiler()))] if f"@{PREFIX}" in llvm_ir else []
