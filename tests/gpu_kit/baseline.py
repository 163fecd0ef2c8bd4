"""TVM's own CUDA build of a kernel, on a machine that has nvcc and need not have a GPU."""

import ctypes
import re
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .mock import build_mock_driver


def library_folder(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.submodule_search_locations, f"{package} is not installed"
    return Path(spec.submodule_search_locations[0], "lib")


def _find_cudart() -> Path:
    from tvm.support import nvcc

    folders = [Path("/usr/local"), Path(nvcc.find_cuda_path()).parent]
    for folder in folders:
        for found in sorted(folder.glob("cu*/lib*/libcudart.so.13")):
            return found
    raise SystemExit("error: TVM's build needs the CUDA 13 toolkit; or pass --without-tvm")


class Baseline:
    """Loads TVM's CUDA runtime. Without that, TVM would export CUDA source and not a cubin."""

    def __init__(self, target: dict[str, Any]) -> None:
        import tvm
        from tvm.support import nvcc

        if shutil.which("nvcc") is None:
            raise SystemExit("error: TVM's build needs nvcc; or pass --without-tvm")
        runtimes = [library_folder("tvm") / f"libtvm_runtime{end}.so" for end in ("", "_cuda")]
        self.libraries = [_find_cudart(), *runtimes]
        try:
            ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)
        except OSError:
            with tempfile.TemporaryDirectory() as folder:
                ctypes.CDLL(str(build_mock_driver(Path(folder))), ctypes.RTLD_GLOBAL)
        for library in self.libraries:
            ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        self._target, self._ptx = tvm.target.Target(target, host="llvm"), ""

        def compile_source(source: str) -> bytearray:
            """As TVM does with nvcc, keeping the PTX on the way."""
            with tempfile.TemporaryDirectory() as folder:
                options = ["--keep", f"--keep-dir={folder}"]
                image = nvcc.compile_cuda(source, "fatbin", options=options, compiler="nvcc")
                self._ptx = next(Path(folder).glob("*.ptx")).read_text()
            return bytearray(image)

        tvm.register_global_func("tvm_callback_cuda_compile", compile_source, override=True)

    def export(self, mod: Any, path: Path) -> str:
        """Write the library, and return its PTX."""
        import tvm

        with self._target:
            tvm.compile(mod, target=self._target).export_library(str(path))
        assert re.search(r"\.entry", self._ptx), "TVM did not compile its kernels"
        return self._ptx
