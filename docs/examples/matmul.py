"""A scheduled matrix product.

`tirbridge run docs/examples/matmul.py` takes the module from this file. `python` runs the end of
the file too, which does the same through the API.
"""

import numpy as np
import tvm
from tvm.script import tirx as T

import tirbridge

N = 256


def scheduled_matmul():
    @T.prim_func(s_tir=True)
    def matmul(A: T.Buffer((N, N)), B: T.Buffer((N, N)), C: T.Buffer((N, N))):
        T.func_attr({"tirx.noalias": True})
        for i, j, k in T.grid(N, N, N):
            with T.sblock("C"):
                vi, vj, vk = T.axis.remap("SSR", [i, j, k])
                with T.init():
                    C[vi, vj] = T.float32(0)
                C[vi, vj] = C[vi, vj] + A[vi, vk] * B[vk, vj]

    schedule = tvm.s_tir.Schedule(matmul)
    i, j, k = schedule.get_loops("C")
    rows, row = schedule.split(i, [None, 4])
    columns, lane = schedule.split(j, [None, 8])
    schedule.reorder(rows, columns, k, row, lane)
    schedule.parallel(rows)
    schedule.unroll(row)
    schedule.vectorize(lane)
    schedule.decompose_reduction("C", k)
    return schedule.mod


module = scheduled_matmul()

if __name__ == "__main__":
    a, b = np.random.default_rng(0).random((2, N, N), "float32")
    c = tvm.runtime.empty((N, N), "float32")
    tirbridge.compile(module, target="llvm")["matmul"](
        tvm.runtime.tensor(a), tvm.runtime.tensor(b), c
    )
    np.testing.assert_allclose(c.numpy(), a @ b, rtol=1e-4)
    print("the product matches NumPy's")
