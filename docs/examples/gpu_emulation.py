"""Run a tensor-core matmul on the CPU."""

import numpy as np
from tvm.script import tirx as T

import tirbridge


@T.prim_func(s_tir=True)
def matmul(
    A: T.Buffer((16, 64), "float16"), B: T.Buffer((64, 16), "float16"), C: T.Buffer((16, 16))
):
    _lane = T.launch_thread("threadIdx.x", 32)
    a = T.alloc_buffer((256,), "float16", scope="wmma.matrix_a")
    b = T.alloc_buffer((256,), "float16", scope="wmma.matrix_b")
    c = T.alloc_buffer((256,), "float32", scope="wmma.accumulator")
    T.tvm_fill_fragment(c.data, 16, 16, 16, 0, T.float32(0))
    for k in range(4):
        T.tvm_load_matrix_sync(a.data, 16, 16, 16, 0, T.address_of(A[0, k * 16]), 64, "row_major")
        T.tvm_load_matrix_sync(b.data, 16, 16, 16, 0, T.address_of(B[k * 16, 0]), 16, "row_major")
        T.tvm_mma_sync(c.data, 0, a.data, 0, b.data, 0, c.data, 0)
    T.tvm_store_matrix_sync(c.data, 16, 16, 16, 0, C.access_ptr("w"), 16, "row_major")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    x, y = (rng.standard_normal(shape).astype("float16") for shape in ((16, 64), (64, 16)))
    for order in ("forward", "reverse"):
        product = np.empty((16, 16), "float32")
        tirbridge.compile(matmul, {"kind": "cuda", "arch": "sm_80"}, emulate=order)(x, y, product)
        np.testing.assert_allclose(product, x.astype("float32") @ y.astype("float32"), atol=1e-4)
