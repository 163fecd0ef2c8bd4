"""Kernels of the sizes that models have, scheduled by dlight. NumPy gives their results."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import tvm
from tvm.relax import op as rx

from corpus.case import Kernel, Schedule, f16, f32, make_case, relax_kernel, te_kernel
from corpus.gpu import dlight
from corpus.ops import dense

SIZE = 4096


@dataclass(frozen=True)
class FullSize:
    """`rows` takes some rows of the first input and the other inputs, and gives those rows."""

    name: str
    kernel: Kernel
    schedule: Schedule
    rows: Callable[..., np.ndarray]
    rtol: float
    atol: float

    def build(self) -> tvm.IRModule:
        return make_case("full_size", "cuda", self.name, self.kernel, self.schedule).build()


def _softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _layer_norm(x: np.ndarray, scale: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(
        x.var(-1, keepdims=True) + 1e-5
    ) * scale + shift


def cases() -> list[FullSize]:
    square, halves = f32(SIZE, SIZE), (f16(1, SIZE, SIZE), f16(SIZE, SIZE))
    matmul = relax_kernel(rx.matmul, square, square)
    gemv = te_kernel(dense, f32(1, SIZE), f32(4 * SIZE, SIZE))
    softmax = relax_kernel(rx.nn.softmax, f32(2 * SIZE, SIZE))
    layer_norm = relax_kernel(
        lambda x, g, b: rx.nn.layer_norm(x, g, b, -1), f32(2 * SIZE, SIZE), f32(SIZE), f32(SIZE)
    )
    tensor_core = relax_kernel(lambda x, w: rx.matmul(x, w, out_dtype="float32"), *halves)
    return [
        FullSize("matmul", matmul, dlight("Matmul"), np.matmul, 1e-4, 2e-3),
        FullSize("gemv", gemv, dlight("GEMV"), lambda x, w: x @ w.T, 1e-4, 2e-3),
        FullSize("softmax", softmax, dlight("GeneralReduction"), _softmax, 1e-4, 1e-8),
        FullSize("layer_norm", layer_norm, dlight("GeneralReduction"), _layer_norm, 1e-4, 1e-4),
        FullSize("tensor_core_matmul", tensor_core, dlight("Matmul"), np.matmul, 1e-3, 2e-2),
    ]
