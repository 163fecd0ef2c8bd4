"""Calling a library through the C API of tvm_ffi, which unlike its package fits any Python."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_int32, c_int64, c_uint8, c_uint16, c_void_p
from pathlib import Path

import numpy as np

_INT, _BOOL, _FLOAT, _TENSOR_POINTER, _STRING = 1, 2, 3, 7, 8
_CUDA, _OBJECT_HEADER_BYTES = 2, 24
_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}


class _Any(ctypes.Structure):
    _fields_ = (("type", c_int32), ("padding", c_int32), ("bits", c_int64))


class _Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


class Tensor(ctypes.Structure):
    """A compact `DLTensor` on the first GPU."""

    _fields_ = (
        *(("data", c_void_p), ("device_type", c_int32), ("device", c_int32), ("rank", c_int32)),
        *(("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16)),
        *(("shape", ctypes.POINTER(c_int64)), ("strides", ctypes.POINTER(c_int64))),
        ("offset", c_int64),
    )

    def __init__(self, data: c_void_p, like: np.ndarray) -> None:
        row, dtype = c_int64 * like.ndim, like.dtype
        strides = [stride // dtype.itemsize for stride in like.strides]
        element = (_TYPE_CODES[dtype.kind], 8 * dtype.itemsize, 1)
        super().__init__(data, _CUDA, 0, like.ndim, *element, row(*like.shape), row(*strides), 0)


Argument = Tensor | _Any | bytes | bool | int | float


def _pack(value: Argument) -> _Any:
    if isinstance(value, _Any):
        return value
    if isinstance(value, Tensor):
        return _Any(_TENSOR_POINTER, 0, ctypes.addressof(value))
    if isinstance(value, bytes):
        return _Any(_STRING, 0, ctypes.cast(value, c_void_p).value)
    if isinstance(value, float):
        return _Any(_FLOAT, 0, int(np.float64(value).view(np.int64)))
    return _Any(_BOOL if isinstance(value, bool) else _INT, 0, value)


class Runtime:
    def __init__(self, folder: Path, with_tvm: bool) -> None:
        self._ffi = ctypes.CDLL(str(folder / "libtvm_ffi.so"), ctypes.RTLD_GLOBAL)
        if with_tvm:
            for pattern in ("libcudart.so*", "libtvm_runtime.so", "libtvm_runtime_cuda.so"):
                ctypes.CDLL(str(next(folder.glob(pattern))), ctypes.RTLD_GLOBAL)

    def _raise(self) -> None:
        error = c_void_p()
        self._ffi.TVMFFIErrorMoveFromRaised(byref(error))
        parts = (_Bytes * 2).from_address((error.value or 0) + _OBJECT_HEADER_BYTES)
        raise RuntimeError(": ".join(part.data[: part.size].decode() for part in parts))

    def _bind(self, function: c_void_p, arguments: Sequence[Argument]) -> Callable[[], _Any]:
        packed, result = (_Any * len(arguments))(*map(_pack, arguments)), _Any()
        call = self._ffi.TVMFFIFunctionCall

        def run() -> _Any:
            if call(function, packed, len(arguments), byref(result)):
                self._raise()
            return result

        return run

    def _call_global(self, name: bytes, *arguments: Argument) -> _Any:
        function = c_void_p()
        self._ffi.TVMFFIFunctionGetGlobal(byref(_Bytes(name, len(name))), byref(function))
        return self._bind(function, arguments)()

    def entry(self, library: Path, arguments: Sequence[Argument]) -> Callable[[], object]:
        """The library's `main`, bound to its arguments."""
        module = self._call_global(b"ffi.ModuleLoadFromFile", bytes(library))
        function = self._call_global(b"ffi.ModuleGetFunction", module, b"main", False)
        return self._bind(c_void_p(function.bits), arguments)
