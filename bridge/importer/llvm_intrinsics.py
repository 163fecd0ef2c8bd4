"""TIR holds the number that TVM's own LLVM gave an intrinsic. The dialect holds its name."""

from tvm.target import codegen

_LAST = "llvm.xcore.zext"


def intrinsic_name(number: int) -> str | None:
    # TVM reads past the end of LLVM's table if it is asked for a number that is too large.
    if not codegen.llvm_version_major(allow_none=True) or not 0 < number <= intrinsic_number(_LAST):
        return None
    return str(codegen.llvm_get_intrinsic_name(number))


def intrinsic_number(name: str) -> int:
    """0 if there is no such intrinsic."""
    return int(codegen.llvm_lookup_intrinsic_id(name))
