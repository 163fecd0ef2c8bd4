"""Where the arguments of a call lie in memory, and what NumPy leaves in that memory."""

import ctypes
from dataclasses import dataclass

import numpy as np
import tvm_ffi

from harness.guarded import GuardedKernel

from . import rounding

_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_DATA, _BYTE_OFFSET = 0, 5
"""Words of a DLTensor."""


@dataclass
class Place:
    """An argument within a flat array. All numbers count elements."""

    memory: str
    sizes: list
    strides: list
    start: int = 0
    elem_offset: int = 0

    @property
    def span(self):
        return 1 + sum((n - 1) * abs(s) for n, s in zip(self.sizes, self.strides, strict=True))

    def view(self, memories):
        memory, pairs = memories[self.memory], zip(self.sizes, self.strides, strict=True)
        first = self.start - sum((size - 1) * min(stride, 0) for size, stride in pairs)
        strides = [stride * memory.itemsize for stride in self.strides]
        return np.ndarray(self.sizes, memory.dtype, memory, first * memory.itemsize, strides)

    def tensor(self, array):
        """NumPy never sets a `byte_offset`."""
        if not self.elem_offset:
            return array
        capsule = array.__dlpack__()
        words = (ctypes.c_uint64 * 6).from_address(_open_capsule(capsule, b"dltensor"))
        words[_BYTE_OFFSET] = self.elem_offset * array.itemsize
        words[_DATA] -= words[_BYTE_OFFSET]
        return tvm_ffi.from_dlpack(capsule)


@dataclass
class Call:
    places: list
    before: dict
    after: dict

    @property
    def runs_forward(self):
        return all(min(place.strides) > 0 for place in self.places)

    def check(self, kernel, build):
        """All the memory is compared, also the gaps that strides leave."""

        def call(*arrays):
            kernel(*map(Place.tensor, self.places, arrays))

        memories = {name: memory.copy() for name, memory in self.before.items()}
        GuardedKernel(call)(*(place.view(memories) for place in self.places))
        for name, expected in self.after.items():
            is_exact = not np.iscomplexobj(expected)
            compare = np.testing.assert_array_equal if is_exact else rounding.assert_within
            compare(memories[name], expected, f"{name}, {build}, {self.places}")
