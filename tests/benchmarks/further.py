"""Unscheduled kernels beyond the main nine: other layouts, types, axes and sizes."""

from tvm import te, topi
from tvm.relax import op as rx

from corpus.case import Case, f16, f32, make_case, relax_kernel, te_kernel, tensor
from corpus.ops import matmul


def _widening_dense(dtype):
    def compute(x, weight):
        k = te.reduce_axis((0, x.shape[1]), "k")
        return te.compute(
            (x.shape[0], weight.shape[0]),
            lambda i, j: te.sum(x[i, k].astype(dtype) * weight[j, k].astype(dtype), k),
        )

    return compute


def _dense_relu(x, weight, bias):
    product = topi.nn.dense(x, weight)
    return topi.nn.relu(topi.add(product, bias))


def _conv_relu(**options):
    return lambda x, weight, bias: rx.nn.relu(rx.add(rx.nn.conv2d(x, weight, **options), bias))


def _image_to_planes(image):
    return topi.cast(topi.transpose(image, (2, 0, 1)), "float32")


def _rotate_pairs(x, cos, sin):
    def rotated(s, h, d):
        other = te.if_then_else(d % 2 == 0, -x[s, h, d + 1], x[s, h, d - 1])
        return x[s, h, d] * cos[s, 0, d] + other * sin[s, 0, d]

    return te.compute(x.shape, rotated)


def further_benchmarks() -> list[Case]:
    kernels = {
        "matmul_odd": te_kernel(matmul, f32(251, 317), f32(317, 283)),
        "matmul_symbolic": te_kernel(matmul, f32("m", "k"), f32("k", "n"), m=300, k=300, n=300),
        "matmul_float64": te_kernel(
            matmul, tensor("float64", 256, 320), tensor("float64", 320, 256)
        ),
        "dense_relu": te_kernel(_dense_relu, f32(64, 768), f32(1024, 768), f32(1024)),
        "dense_float16": te_kernel(_widening_dense("float32"), f16(64, 512), f16(512, 512)),
        "dense_int8": te_kernel(
            _widening_dense("int32"), tensor("uint8", 128, 512), tensor("int8", 512, 512)
        ),
        "gemv": te_kernel(topi.nn.dense, f32(1, 1024), f32(1000, 1024)),
        "conv_nchw": relax_kernel(
            _conv_relu(padding=1), f32(1, 128, 14, 14), f32(128, 128, 3, 3), f32(128, 1, 1)
        ),
        "conv_nchw_strided": relax_kernel(
            _conv_relu(padding=3, strides=2), f32(1, 3, 112, 112), f32(64, 3, 7, 7), f32(64, 1, 1)
        ),
        "depthwise_nchw": relax_kernel(
            _conv_relu(padding=1, groups=96), f32(1, 96, 56, 56), f32(96, 1, 3, 3), f32(96, 1, 1)
        ),
        "max_pool": relax_kernel(
            lambda x: rx.nn.max_pool2d(x, 3, strides=2, padding=1), f32(1, 64, 112, 112)
        ),
        "softmax_symbolic": relax_kernel(rx.nn.softmax, f32("m", "n"), m=300, n=300),
        "softmax_channels": relax_kernel(lambda x: rx.nn.softmax(x, 1), f32(4, 21, 65, 65)),
        "rms_norm": relax_kernel(
            lambda x, gain: rx.nn.rms_norm(x, gain, axes=[-1]), f32(333, 1001), f32(1001)
        ),
        "max_middle_axis": relax_kernel(lambda x: rx.max(x, axis=1), f32(16, 200, 300)),
        "variance_outer_axes": relax_kernel(
            lambda x: rx.variance(x, axis=[0, 2, 3]), f32(8, 64, 28, 28)
        ),
        "matmul_points": te_kernel(matmul, f32(10000, 3), f32(3, 3)),
        "bias_narrow_symbolic": te_kernel(topi.add, f32("n", "m"), f32("m"), n=4000, m=12),
        "image_to_planes": te_kernel(_image_to_planes, tensor("uint8", 224, 224, 3)),
        "rotate_pairs": te_kernel(_rotate_pairs, f32(64, 8, 64), f32(64, 1, 64), f32(64, 1, 64)),
    }
    return [
        make_case("further", "llvm", name, kernel, tol=(1e-4, 1e-3))
        for name, kernel in kernels.items()
    ]
