"""Building the mock CUDA driver."""

from pathlib import Path

from tirbridge.binary import toolchain


def build_mock_driver(folder: Path) -> Path:
    """Put a `libcuda.so.1` in `folder`, for `LD_LIBRARY_PATH`."""
    library, source = folder / "libcuda.so.1", Path(__file__).with_name("mock_driver.c")
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    toolchain.run_tool([*toolchain.c_compiler(), *flags, "-o", str(library), str(source)])
    return library
