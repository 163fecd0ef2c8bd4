"""The objects of the C files in `runtime/`, compiled once and then cached."""

import functools
import tempfile
from pathlib import Path

from . import cache, toolchain

_FLAGS = ("-std=gnu11", "-O2", "-fPIC", "-fvisibility=hidden", "-r", "-nostdlib")


@functools.cache
def _compile(compiler: tuple[str, ...], names: tuple[str, ...]) -> bytes:
    key = cache.key(b"runtime", repr((compiler, names)).encode()) if cache.is_enabled() else None
    if key and (stored := cache.load(key)):
        return stored
    sources = [str(Path(__file__).parent / "runtime" / name) for name in names]
    with tempfile.TemporaryDirectory(prefix="tirbridge-") as folder:
        output = Path(folder, "runtime.o")
        toolchain.run_tool([*compiler, *_FLAGS, "-o", str(output), *sources])
        compiled = output.read_bytes()
    if key:
        cache.store(key, compiled)
    return compiled


def runtime_object(*names: str) -> bytes:
    """One object that holds these files."""
    return _compile(tuple(toolchain.c_compiler()), names)
