"""Stage an array through a scratchpad, whose address a C function gives."""

from pathlib import Path

import numpy as np
from tvm.script import tirx as T

import tirbridge


@T.prim_func(s_tir=True)
def reverse(A: T.Buffer((64,), "float32")):
    staged = T.alloc_buffer((64,), "float32", scope="global.scratch")
    for i in range(64):
        staged[i] = A[i]
    for i in range(64):
        A[i] = staged[63 - i]


if __name__ == "__main__":
    Path("scratch.c").write_text("""
        void *scratch_base(void) {
          static float memory[256] __attribute__((aligned(64)));
          return memory;
        }
    """)
    scratch = tirbridge.MemoryInfo(unit_bits=8, max_num_bits=8192, head_address="scratch_base")
    exe = tirbridge.compile(reverse, memories={"global.scratch": scratch})
    exe.jit(addons=["scratch.c"])  # defines void *scratch_base(void)

    a = np.arange(64, dtype="float32")
    exe(a)
    np.testing.assert_array_equal(a, np.arange(64)[::-1])
