"""Small integer pipelines for random schedules. Every order of summation gives the same values."""

from tvm import te, tirx

SIZES = {"n": 7, "m": 10}
"""The values of symbolic extents."""


def _input(*shape, name="A"):
    return te.placeholder(shape, "int32", name)


def chain(n=12, m=10):
    A = _input(n, m)
    B = te.compute((n, m), lambda i, j: A[i, j] * 3 + j, "B")
    C = te.compute((n, m), lambda i, j: B[i, j] - i, "C")
    return A, te.compute((m, n), lambda j, i: C[i, j] * 2 + A[i, j], "D")


def symbolic_chain():
    return chain(te.var("n"), te.var("m"))


def blur():
    A = _input(13, 12)
    B = te.compute((13, 12), lambda i, j: A[i, j] * 2, "B")
    C = te.compute((13, 10), lambda i, j: B[i, j] + B[i, j + 1] * 5 + B[i, j + 2], "C")
    return A, te.compute((11, 10), lambda i, j: C[i, j] - C[i + 1, j] * 3 + C[i + 2, j], "D")


def two_consumers():
    A = _input(9, 8)
    B = te.compute((9, 8), lambda i, j: A[i, j] + 7, "B")
    C = te.compute((8, 8), lambda i, j: B[i, j] * 2, "C")
    D = te.compute((8, 8), lambda i, j: B[i + 1, 7 - j] * 3, "D")
    return A, te.compute((8, 8), lambda i, j: C[i, j] - D[i, j], "E")


def dense(n=9):
    A, W, k = _input(n, 10), _input(10, 12, name="W"), te.reduce_axis((0, 10), "k")
    P = te.compute((10, 12), lambda k, j: W[k, j] + 1, "P")
    C = te.compute((n, 12), lambda i, j: te.sum(A[i, k] * P[k, j], k), "C")
    return A, W, te.compute((n, 12), lambda i, j: te.max(C[i, j], 0) + j, "D")


def symbolic_dense():
    return dense(te.var("n"))


def padded_convolution():
    A, W = _input(3, 11), _input(3, 3, name="W")
    c, r = te.reduce_axis((0, 3), "c"), te.reduce_axis((0, 3), "r")
    B = te.compute((3, 11), lambda c, x: A[c, x] - 4, "B")
    P = te.compute(
        (3, 13), lambda c, x: tirx.if_then_else(tirx.all(x >= 1, x < 12), B[c, x - 1], 0), "P"
    )
    C = te.compute((6,), lambda x: te.sum(P[c, 2 * x + r] * W[c, r], [c, r]), "C")
    return A, W, te.compute((6,), lambda x: C[x] * 2, "D")


def normalize():
    A = _input(6, 10)
    j, k = te.reduce_axis((0, 10), "j"), te.reduce_axis((0, 10), "k")
    M = te.compute((6,), lambda i: te.max(A[i, j], j), "M")
    B = te.compute((6, 10), lambda i, j: A[i, j] - M[i], "B")
    S = te.compute((6,), lambda i: te.sum(B[i, k], k), "S")
    return A, te.compute((6, 10), lambda i, j: B[i, j] * 3 + S[i], "D")


def reshape():
    A = _input(6, 8)
    B = te.compute((6, 8), lambda i, j: A[i, j] * 5, "B")
    C = te.compute((48,), lambda f: B[f // 8, f % 8] + f, "C")
    D = te.compute((4, 12), lambda i, j: C[i * 12 + j] - 1, "D")
    return A, te.compute((8, 6), lambda i, j: D[i // 2, 2 * j], "E")


def gather():
    A, K = _input(8, 6), _input(10, name="K")
    B = te.compute((8, 6), lambda i, j: A[i, j] * 2 + i, "B")
    C = te.compute((10, 6), lambda i, j: B[K[i] % 8, j], "C")
    return A, K, te.compute((10, 6), lambda i, j: C[9 - i, j] + 1, "D")


ALL = [
    *(chain, symbolic_chain, blur, two_consumers, dense, symbolic_dense),
    *(padded_convolution, normalize, reshape, gather),
]
