"""Annotations and function attributes."""

from typing import Any

import tvm
import tvm_ffi
from mlir import ir
from tvm import tirx

from ..dialect.native import Op
from ..passes.core import attributes, types
from ..passes.errors import Error


def export_number(number: Any, type_: ir.Type) -> Any:
    if types.is_float(type_):
        return tirx.FloatImm(types.to_dtype(type_), number)
    low, high = types.integer_range(type_)
    return tirx.IntImm(types.to_dtype(type_), (int(number) - low) % (high - low + 1) + low)


def export_annotation(attribute: Any) -> Any:
    if isinstance(attribute, ir.ArrayAttr):
        return [export_annotation(item) for item in attribute]
    if isinstance(attribute, ir.DictAttr):
        return {item.name: export_annotation(item.attr) for item in attribute}
    match attributes.unwrap(attribute):
        case "target", fields:
            return tvm.target.Target(attributes.decode(fields))
        case "object", text:
            return tvm_ffi.serialization.from_json_graph_str(text.value)
        case "imm", ir.StringAttr() as text:
            return tvm.ir.StringImm(text.value)
        case "imm", ir.BoolAttr() | ir.IntegerAttr() | ir.FloatAttr() as number:
            return export_number(number.value, number.type)
    if isinstance(plain := attributes.decode(attribute), ir.Attribute):
        raise Error(f"error: TIR has no annotation like `{attribute}`")
    return plain


def export_annotations(op: Op) -> dict[str, Any]:
    return {key: export_annotation(item) for key, item in attributes.raw_annotations(op).items()}
