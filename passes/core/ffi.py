"""The numbers in TVM's calling convention and in DLPack."""

from enum import IntEnum

from mlir import ir

from . import types


class TypeIndex(IntEnum):
    """What a `TVMFFIAny` holds."""

    NONE = 0
    INT = 1
    BOOL = 2
    FLOAT = 3
    POINTER = 4
    DL_TENSOR = 7
    RAW_STRING = 8
    FIRST_OBJECT = 64


class Field(IntEnum):
    """The fields that `tvm_struct_get` and `tvm_struct_set` reach."""

    TENSOR_ADDRESS = 0
    TENSOR_DATA = 1
    TENSOR_SHAPE = 2
    TENSOR_STRIDES = 3
    TENSOR_RANK = 4
    TENSOR_TYPE_CODE = 5
    TENSOR_TYPE_BITS = 6
    TENSOR_TYPE_LANES = 7
    TENSOR_BYTE_OFFSET = 8
    TENSOR_DEVICE_ID = 9
    TENSOR_DEVICE_TYPE = 10
    ANY_TYPE_INDEX = 13
    ANY_PADDING = 14
    ANY_VALUE = 15
    INT64_ELEMENT = 17


CPU = 1
DEVICE_TYPES = {
    "cpu": CPU,
    "cuda": 2,
    "opencl": 4,
    "vulkan": 7,
    "metal": 8,
    "rocm": 10,
    "ext_dev": 12,
    "webgpu": 15,
    "hexagon": 16,
}

_FLOAT_CODES = {
    "bfloat16": 4,
    "float8_e3m4": 7,
    "float8_e4m3": 8,
    "float8_e4m3b11fnuz": 9,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
    "float8_e8m0fnu": 14,
    "float6_e2m3fn": 15,
    "float6_e3m2fn": 16,
    "float4_e2m1fn": 17,
}


def data_type(type_: ir.Type) -> tuple[int, int, int]:
    """The code, bits and lanes of a `DLDataType`."""
    scalar, lanes = types.scalar_of(type_), types.lanes(type_)
    if types.is_bool(scalar):
        return 6, 8, lanes
    if types.is_float(scalar):
        return _FLOAT_CODES.get(types.to_dtype(scalar), 2), scalar.width, lanes
    return int(scalar.is_unsigned), scalar.width, lanes
