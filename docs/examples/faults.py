"""Kernels that draw the manual's error messages. Choose one with `--select`."""

from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def off_by_one(A: T.Buffer((4,)), B: T.Buffer((4,))):
    for i in range(4):
        B[i] = A[i + 1]


@T.prim_func(s_tir=True)
def long_view(A: T.Buffer((8,))):
    halves = T.decl_buffer((17,), "float16", data=A.data)
    halves[0] = T.float16(0)


@T.prim_func(s_tir=True)
def unguarded(A: T.Buffer((100,))):
    block = T.launch_thread("blockIdx.x", 2)
    thread = T.launch_thread("threadIdx.x", 64)
    A[block * 64 + thread] = T.float32(0)


@T.prim_func(s_tir=True)
def aliased(A: T.Buffer((8,)), C: T.Buffer((8,))):
    B = T.sblock_alloc_buffer((8,))
    alias = T.decl_buffer((8,), data=B.data)
    for i in range(8):
        with T.sblock("produce"):
            vi = T.axis.spatial(8, i)
            B[vi] = A[vi] * 2
    for i in range(8):
        with T.sblock("consume"):
            vi = T.axis.spatial(8, i)
            C[vi] = B[vi] + alias[7 - vi]
