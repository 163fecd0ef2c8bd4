"""The kernel of the tour: the sum of the squares in each row."""

from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def row_sum(A: T.Buffer((8, 4), "float32"), B: T.Buffer((8,), "float32")):
    squares = T.sblock_alloc_buffer((8, 4), "float32")
    for i in T.parallel(8):
        for j in T.vectorized(4):
            with T.sblock("square"):
                vi, vj = T.axis.remap("SS", [i, j])
                squares[vi, vj] = A[vi, vj] * A[vi, vj]
        for k in range(4):
            with T.sblock("sum"):
                vi, vk = T.axis.remap("SR", [i, k])
                with T.init():
                    B[vi] = T.float32(0)
                B[vi] = B[vi] + squares[vi, vk]
