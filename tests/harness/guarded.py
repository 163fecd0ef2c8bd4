"""Calls that notice a write outside an argument."""

import numpy as np
import pytest

ALIGNMENT = 64  # what a TIR buffer parameter asks for by default
GUARD_BYTES = 256
GUARD_VALUE = 0xA5


class _Staged:
    """An aligned copy of one array's memory, with guard bytes on both sides."""

    def __init__(self, owner):
        self.owner = owner
        self.arena = np.full(owner.nbytes + 2 * GUARD_BYTES + ALIGNMENT, GUARD_VALUE, np.uint8)
        self.start = GUARD_BYTES + -(self.arena.ctypes.data + GUARD_BYTES) % ALIGNMENT
        self.stop = self.start + owner.nbytes
        self.view(owner)[...] = owner

    def view(self, array):
        offset = array.ctypes.data - self.owner.ctypes.data if array.size else 0
        return np.ndarray(array.shape, array.dtype, self.arena, self.start + offset, array.strides)

    def copy_back(self):
        self.owner[...] = self.view(self.owner)
        guards = np.concatenate([self.arena[: self.start], self.arena[self.stop :]])
        if (guards != GUARD_VALUE).any():
            pytest.fail("the kernel wrote outside an argument")


class GuardedKernel:
    """Calls a compiled function on aligned copies that keep strides and overlaps."""

    def __init__(self, function):
        self._function = function

    def __getitem__(self, name):
        return GuardedKernel(self._function[name])

    def __call__(self, *args):
        import tvm

        staged, tensors, passed = {}, [], []
        for arg in args:
            if not isinstance(arg, np.ndarray):
                passed.append(arg)
            elif arg.dtype.name == "bfloat16":  # NumPy cannot export it through DLPack
                passed.append(tvm.runtime.tensor(arg))
                tensors.append((arg, passed[-1]))
            else:
                owner = arg.base if isinstance(arg.base, np.ndarray) else arg
                if id(owner) not in staged:
                    staged[id(owner)] = _Staged(owner)
                passed.append(staged[id(owner)].view(arg))
        try:
            return self._function(*passed)
        finally:  # also after an error, so that a test can see whether anything was written
            for array, tensor in tensors:
                array[...] = tensor.numpy()
            for copy in staged.values():
                copy.copy_back()
