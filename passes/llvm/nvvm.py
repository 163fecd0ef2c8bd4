"""From a `gpu.module` to a `gpu.binary` that holds optimized NVVM bitcode."""

import re

from mlir import ir

from ...dialect import native
from ...dialect.native import Op
from ..conversion.gpu.architectures import Architecture
from ..core.registry import module_pass
from ..errors import error_at

_TO_NVVM = (
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",  # The next pass refuses loops that carry a `!gpu.mma_matrix`.
    "convert-nvgpu-to-nvvm",
    "convert-gpu-to-nvvm",
    "convert-vector-to-llvm",
    "convert-nvvm-to-llvm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)


def device_passes(arch: str | None) -> list[str]:
    """What comes before the passes for the host. They leave a `gpu.binary` alone."""
    return [
        "gpu-kernel-outlining",
        f"tir-attach-nvvm-target{{arch={Architecture.named(arch).name}}}",
        "tir-lower-gpu-launches",
        f"gpu.module({','.join(_TO_NVVM)})",
        # PTX is made by `llc` in a child process, since LLVM aborts on what a chip cannot do.
        "gpu-module-to-binary{format=llvm}",
    ]


def architecture_of(target: ir.Attribute) -> Architecture | None:
    """The chip of an `#nvvm.target`, or None for the attribute of another vendor."""
    if not str(target).startswith("#nvvm.target"):
        return None
    chip = re.search(r'chip = "([^"]*)"', str(target))
    return Architecture.named(chip and chip[1])


@module_pass("tir-attach-nvvm-target")
def attach_nvvm_target(module: Op, *, arch: str = "") -> None:
    """Give each `gpu.module` one NVVM target with a PTX version that suits its chip.

    A module keeps the chip that it has; `arch` is for those that have none.
    """
    for op in native.find(module, "gpu.module"):
        own = [architecture_of(target) for target in op.attributes.get("targets") or ()]
        if None in own or len(own) > 1:
            raise error_at(op, "a `gpu.module` can have one target, which is an `#nvvm.target`")
        chosen = next(filter(None, own), None) or Architecture.named(arch)
        op.attributes["targets"] = ir.ArrayAttr.get([chosen.attribute()])
