"""The fused kernels of the two networks, unscheduled and scheduled."""

from collections.abc import Callable
from functools import cache, partial

from tvm import tirx

from .case import Case, Kernel, as_module, between, fuse, make_case
from .gpu import dlight
from .networks import VOCABULARY, Network, decoder_block, resnet_block
from .scheduled import sampled

DEFAULT_RULES = ("Matmul", "GEMV", "Reduction", "GeneralReduction", "Fallback")


@cache
def _kernels(network: Callable[[], Network]) -> dict[str, tirx.PrimFunc]:
    return fuse(network()[0])


def kernel_of(network: Callable[[], Network], name: str) -> Kernel:
    """The kernel that Relax's fusion gives the name `name`."""
    return Kernel(lambda: as_module(_kernels(network)[name]))


def cases() -> list[Case]:
    cpu = partial(make_case, "models", "llvm")
    cuda = partial(make_case, "models", "cuda", schedule=dlight(*DEFAULT_RULES))
    decoder = partial(kernel_of, decoder_block)
    resnet = partial(kernel_of, resnet_block)
    scores = decoder("fused_matmul1_multiply_full_triu_add1")
    split_heads = decoder("fused_reshape_transpose1_split")
    residual = resnet("fused_conv2d1_multiply_add_add1_relu")
    return [
        cpu("decoder_embed", Kernel(decoder("take").build, {1: between(0, VOCABULARY)})),
        cpu("decoder_norm", decoder("rms_norm")),
        cpu("decoder_qkv", decoder("fused_matmul_add")),
        cpu("decoder_split_heads", split_heads),
        cpu("decoder_masked_scores", scores),
        cpu("decoder_merge_heads", decoder("fused_transpose3_reshape1")),
        cpu("decoder_swiglu", decoder("fused_split1_silu_multiply1")),
        cpu("decoder_down_sampled", decoder("fused_matmul5_add2"), sampled(8)),
        cuda("decoder_split_heads_cuda", split_heads),
        cuda("decoder_masked_scores_cuda", scores),
        cuda("decoder_softmax_cuda", decoder("softmax")),
        cpu("resnet_conv_relu", resnet("fused_conv2d_multiply_add_relu")),
        cpu("resnet_shortcut", resnet("fused_conv2d2_multiply_add")),
        cpu("resnet_residual_sampled", residual, sampled(9)),
        cuda("resnet_residual_cuda", residual),
    ]
