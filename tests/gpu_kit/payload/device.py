"""The GPU, through the driver's C API."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_size_t, c_void_p

import numpy as np


class Device:
    """The first GPU. Its primary context stays current."""

    def __init__(self) -> None:
        try:
            self._driver = ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)
        except OSError as error:
            raise SystemExit(f"error: the CUDA driver is missing: {error}") from None
        handle, context, name = c_int(), c_void_p(), ctypes.create_string_buffer(256)
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(handle), 0)
        self._call("cuDevicePrimaryCtxRetain", byref(context), handle)
        self._call("cuCtxPushCurrent_v2", context)
        self._call("cuDeviceGetName", name, len(name), handle)
        self.name = name.value.decode()
        self._events = c_void_p(), c_void_p()
        for event in self._events:
            self._call("cuEventCreate", byref(event), 0)

    def _call(self, function: str, *arguments: object) -> None:
        if status := getattr(self._driver, function)(*arguments):
            name = ctypes.c_char_p()
            self._driver.cuGetErrorName(status, byref(name))
            raise RuntimeError(f"{function}: {(name.value or b'unknown error').decode()}")

    def allocate(self, size: int) -> c_void_p:
        data = c_void_p()
        self._call("cuMemAlloc_v2", byref(data), c_size_t(max(size, 1)))
        return data

    def upload(self, data: c_void_p, array: np.ndarray) -> None:
        self._call("cuMemcpyHtoD_v2", data, c_void_p(array.ctypes.data), c_size_t(array.nbytes))

    def download(self, data: c_void_p, like: np.ndarray) -> np.ndarray:
        array = np.empty_like(like)
        self._call("cuCtxSynchronize")
        self._call("cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), data, c_size_t(array.nbytes))
        return array

    def microseconds(self, launch: Callable[[], object], count: int) -> float:
        """The mean time of `count` launches in a row."""
        (start, end), milliseconds = self._events, c_float()
        self._call("cuEventRecord", start, None)
        for _ in range(count):
            launch()
        self._call("cuEventRecord", end, None)
        self._call("cuEventSynchronize", end)
        self._call("cuEventElapsedTime", byref(milliseconds), start, end)
        return milliseconds.value * 1e3 / count
