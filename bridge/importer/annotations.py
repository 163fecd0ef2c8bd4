"""Annotations and function attributes."""

from collections.abc import Mapping
from typing import Any

import tvm
import tvm_ffi
from mlir import ir

from ..passes.core import attributes, build, types
from ..passes.core.target import Target
from ..targets import target_fields


def import_annotation(value: Any) -> ir.Attribute:
    if value is None or isinstance(value, (bool, int, float)):
        return attributes.encode(value)
    if isinstance(value, str) and not isinstance(value, tvm_ffi.dtype):
        return attributes.encode(str(value))
    if isinstance(value, (tvm_ffi.Array, list, tuple)):
        return attributes.encode([import_annotation(item) for item in value])
    if isinstance(value, tvm_ffi.Map) and all(key and isinstance(key, str) for key in value):
        return attributes.encode(import_annotations(value))
    if isinstance(value, tvm.target.Target):
        return Target(target_fields(value)).attribute()
    if isinstance(value, tvm.ir.StringImm):
        return attributes.wrap("imm", str(value.value))
    if isinstance(value, tvm.tirx.IntImm) and (type_ := types.from_dtype(str(value.ty.dtype))):
        return attributes.wrap("imm", build.number_attribute(value.value, type_))
    return attributes.wrap("object", str(tvm_ffi.serialization.to_json_graph_str(value)))


def import_annotations(annotations: Mapping[str, Any] | None) -> dict[str, ir.Attribute]:
    return {str(key): import_annotation(value) for key, value in (annotations or {}).items()}
