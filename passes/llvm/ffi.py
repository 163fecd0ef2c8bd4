"""The layouts and codes of `tvm/ffi/c_api.h` and `dlpack/dlpack.h`, on 64-bit targets."""

import re
from enum import IntEnum

ANY_SIZE, ANY_VALUE = 16, 8
"""A `TVMFFIAny` is an `i32` type index, four bytes of zero, and the value."""

OBJECT_HEADER_SIZE = 24
"""A `Tensor` object has its `DLTensor` after this."""

CPU_DEVICE = 1


class TypeIndex(IntEnum):
    NONE = 0
    INT = 1
    BOOL = 2
    FLOAT = 3
    OPAQUE_POINTER = 4
    DLTENSOR_POINTER = 7
    RAW_STRING = 8
    FIRST_OBJECT = 64
    TENSOR = 70


class TensorField(IntEnum):
    """Byte offsets in a `DLTensor`."""

    DATA = 0
    DEVICE_TYPE = 8
    DEVICE_ID = 12
    NDIM = 16
    DTYPE = 20
    SHAPE = 24
    STRIDES = 32
    BYTE_OFFSET = 40


_NARROW_FLOATS = (
    "float8_e3m4 float8_e4m3 float8_e4m3b11fnuz float8_e4m3fn float8_e4m3fnuz float8_e5m2 "
    "float8_e5m2fnuz float8_e8m0fnu float6_e2m3fn float6_e3m2fn float4_e2m1fn"
)
_TYPE_CODES = {
    **{"int": 0, "uint": 1, "float": 2, "bfloat": 4, "bool": 6},
    **{name: code for code, name in enumerate(_NARROW_FLOATS.split(), 7)},
}


def dtype_fields(dtype: str) -> tuple[int, int, int]:
    """The code, bits and lanes of a `DLDataType`."""
    match = re.fullmatch(r"(([a-z]+?)(\d*)(_\w+?)?)(?:x(\d+))?", dtype)
    if not match or (match[1] if match[4] else match[2]) not in _TYPE_CODES:
        raise ValueError(f"DLPack has no dtype `{dtype}`")
    return _TYPE_CODES[match[1] if match[4] else match[2]], int(match[3] or 8), int(match[5] or 1)
