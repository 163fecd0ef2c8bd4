"""The rounding error of a sum, which TVM's simplifier cancels to zero."""

from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def rounding_error(a: T.handle, b: T.handle, error: T.handle):
    A = T.match_buffer(a, (4096,), "float32")
    B = T.match_buffer(b, (4096,), "float32")
    Error = T.match_buffer(error, (4096,), "float32")
    for i in range(4096):
        Error[i] = B[i] - ((A[i] + B[i]) - A[i])
