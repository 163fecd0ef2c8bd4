"""Tile a two-pass blur, and compute the first pass, with its halo, inside each tile."""

import numpy as np
from tvm.script import tirx as T

import tirbridge


@T.prim_func(s_tir=True)
def blur(A: T.Buffer((102, 66), "float32"), C: T.Buffer((100, 64), "float32")):
    B = T.sblock_alloc_buffer((102, 64), "float32")
    for i, j in T.grid(102, 64):
        with T.sblock("B"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj] + A[vi, vj + 1] + A[vi, vj + 2]
    for i, j in T.grid(100, 64):
        with T.sblock("C"):
            vi, vj = T.axis.remap("SS", [i, j])
            C[vi, vj] = B[vi, vj] + B[vi + 1, vj] + B[vi + 2, vj]


if __name__ == "__main__":
    sch = tirbridge.Schedule(blur)  # a copy of a PrimFunc, an IRModule or an MLIR module
    i, j = sch.get_loops("C")
    i0, i1 = sch.split(i, [None, 16])  # 100 rows: the last tile is guarded
    j0, j1 = sch.split(j, [None, 8])
    sch.reorder(i0, j0, i1, j1)
    sch.compute_at("B", j0)  # 18 x 8 elements of B for each 16 x 8 tile of C
    sch.parallel(i0)
    sch.vectorize(j1)
    sch.vectorize(sch.get_loops("B")[-1])
    kernel = tirbridge.compile(sch.module)
    assert [sch.get(loop).extent for loop in sch.get_loops("B")] == [7, 8, 18, 8]
    print(sch.mod.script())

    a = np.random.default_rng(0).random((102, 66), "float32")
    c = np.empty((100, 64), "float32")
    kernel(a, c)
    b = a[:, :-2] + a[:, 1:-1] + a[:, 2:]
    np.testing.assert_array_equal(c, b[:-2] + b[1:-1] + b[2:])
