"""What PyTorch users would write for each benchmark kernel, in eager mode."""

import torch
from torch.nn import functional as F


def _conv_relu(**options):
    return lambda x, weight, bias: F.conv2d(x, weight, bias.flatten(), **options).relu_()


def _conv_nhwc(x, weight):
    return F.conv2d(x.permute(0, 3, 1, 2), weight.permute(3, 2, 0, 1), padding=1).permute(
        0, 2, 3, 1
    )


def _rotate_pairs(x, cos, sin):
    return x * cos + torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2) * sin


EQUIVALENTS = {
    "matmul": torch.matmul,
    "batch_matmul": torch.matmul,
    "conv2d": _conv_nhwc,
    "softmax": lambda x: x.softmax(-1),
    "layer_norm": lambda x, gain, bias: F.layer_norm(x, gain.shape, gain, bias),
    "gelu": F.gelu,
    "row_sum": lambda x: x.sum(1),
    "column_sum": lambda x: x.sum(0),
    "transpose": lambda x: x.T.contiguous(),
    "matmul_odd": torch.matmul,
    "matmul_symbolic": torch.matmul,
    "matmul_float64": torch.matmul,
    "dense_relu": lambda x, weight, bias: F.linear(x, weight, bias).relu_(),
    "dense_float16": lambda x, weight: F.linear(x.float(), weight.float()),
    "gemv": F.linear,
    "conv_nchw": _conv_relu(padding=1),
    "conv_nchw_strided": _conv_relu(padding=3, stride=2),
    "depthwise_nchw": _conv_relu(padding=1, groups=96),
    "max_pool": lambda x: F.max_pool2d(x, 3, 2, 1),
    "softmax_symbolic": lambda x: x.softmax(-1),
    "softmax_channels": lambda x: x.softmax(1),
    "rms_norm": lambda x, gain: F.rms_norm(x, gain.shape, gain, 1e-5),
    "max_middle_axis": lambda x: x.amax(1),
    "variance_outer_axes": lambda x: x.var((0, 2, 3), correction=0),
    "matmul_points": torch.matmul,
    "bias_narrow_symbolic": torch.add,
    "image_to_planes": lambda x: x.permute(2, 0, 1).to(
        torch.float32, memory_format=torch.contiguous_format
    ),
    "rotate_pairs": _rotate_pairs,
}
"""Eager PyTorch has no product of `uint8` and `int8`, so `dense_int8` is missing."""


def equivalent(name, arrays):
    """A call that returns the kernel's result from the inputs `arrays`, or None."""
    torch.set_num_threads(1)
    tensors = [torch.from_numpy(array) for array in arrays]
    return (lambda: EQUIVALENTS[name](*tensors)) if name in EQUIVALENTS else None
