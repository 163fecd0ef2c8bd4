"""Each level, as text or as a module, compiles to the same function."""

import numpy as np
import pytest
from tvm.script import ir as I
from tvm.script import tirx as T

import tirbridge


@I.ir_module
class Module:
    @T.prim_func(s_tir=True, private=True)
    def successor(x: T.int32) -> T.int32:
        assert x < 3, ("ValueError", ["too long"])
        return x + 1

    @T.prim_func(s_tir=True)
    def main(a: T.handle, Flag: T.Buffer((), "bool"), byte: T.uint8) -> T.uint32:
        n, stride = T.int32(), T.int32()
        A = T.match_buffer(a, (n,), "float32", strides=(stride,))
        B = T.alloc_buffer((n,), "bfloat16")
        for i in T.parallel(n):
            B[i] = T.Cast("bfloat16", A[i])
            A[i] = T.Cast("float32", B[i]) + T.Cast("float32", Module.successor(i))
        Flag[()] = byte > T.uint8(128)
        return T.uint32(4000000000)


@pytest.mark.parametrize("level", ["tir", "lowered", "upstream", "llvm"])
def test_compiling_goes_on_from(level):
    module = tirbridge.lower(Module, to=level)
    text = str(module)
    for kernel in map(tirbridge.compile, (text, module)):
        a, flag = np.ones(6, "float32"), np.zeros((), "bool")
        assert kernel(a[::-2], flag, 200) == 4000000000
        assert (a.tolist(), flag) == ([1, 4, 1, 3, 1, 2], True)
        with pytest.raises(ValueError, match="too long"):
            kernel(a, flag, 0)
    assert str(module) == text
