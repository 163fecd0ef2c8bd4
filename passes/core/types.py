"""The dialect's types, and TVM's names for the scalar ones."""

import re
from dataclasses import dataclass
from typing import Any

from mlir import ir

_FLOATS = {
    "float16": "f16",
    "bfloat16": "bf16",
    "float32": "f32",
    "float64": "f64",
    "float8_e3m4": "f8E3M4",
    "float8_e4m3": "f8E4M3",
    "float8_e4m3b11fnuz": "f8E4M3B11FNUZ",
    "float8_e4m3fn": "f8E4M3FN",
    "float8_e4m3fnuz": "f8E4M3FNUZ",
    "float8_e5m2": "f8E5M2",
    "float8_e5m2fnuz": "f8E5M2FNUZ",
    "float8_e8m0fnu": "f8E8M0FNU",
    "float6_e2m3fn": "f6E2M3FN",
    "float6_e3m2fn": "f6E3M2FN",
    "float4_e2m1fn": "f4E2M1FN",
}
_FLOAT_NAMES = {spelling: name for name, spelling in _FLOATS.items()}
_DTYPE = re.compile(r"(?P<scalar>.+?)(?:x(?P<scalable>vscalex)?(?P<lanes>\d+))?")
_MEMORY = re.compile(
    r'!tir\.\w+<(?P<shape>(?:(?:\d+|\?)x)*)(?P<element>.*?)(?:, (?P<scope>".*"))?>'
)


def from_dtype(dtype: str) -> ir.Type | None:
    """The type for a TVM dtype such as "uint8x4", or None if there is none."""
    if not (match := _DTYPE.fullmatch(dtype)):
        return None
    name = match["scalar"]
    if name == "bool":
        spelling = "i1"
    elif integer := re.fullmatch(r"(u?)int(\d+)", name):
        if not 1 <= int(integer[2]) <= 64 or name == "int1":
            return None
        spelling = f"{integer[1]}i{integer[2]}"
    elif name in _FLOATS:
        spelling = _FLOATS[name]
    else:
        return None
    if match["lanes"]:
        lanes = f"[{match['lanes']}]" if match["scalable"] else match["lanes"]
        spelling = f"vector<{lanes}x{spelling}>"
    return ir.Type.parse(spelling)


def to_dtype(type_: ir.Type) -> str:
    if isinstance(type_, ir.VectorType):
        infix = "xvscalex" if type_.scalable else "x"
        return f"{to_dtype(type_.element_type)}{infix}{type_.shape[0]}"
    if isinstance(type_, ir.IntegerType):
        return "bool" if is_bool(type_) else f"{'u' * type_.is_unsigned}int{type_.width}"
    return _FLOAT_NAMES[str(type_)]


def integer(width: int) -> ir.IntegerType:
    return ir.IntegerType.get_signless(width)


def scalar_of(type_: ir.Type) -> Any:
    return type_.element_type if isinstance(type_, ir.VectorType) else type_


def lanes(type_: ir.Type) -> int:
    return type_.shape[0] if isinstance(type_, ir.VectorType) else 1


def with_lanes(type_: ir.Type, count: int) -> ir.Type:
    return scalar_of(type_) if count == 1 else ir.VectorType.get([count], scalar_of(type_))


def like(shape: ir.Type, scalar: ir.Type) -> ir.Type:
    """`scalar`, with the lanes of `shape`."""
    if isinstance(shape, ir.VectorType):
        return ir.VectorType.get(shape.shape, scalar, scalable=shape.scalable_dims)
    return scalar


def is_number(type_: ir.Type) -> bool:
    return isinstance(type_, (ir.IntegerType, ir.FloatType, ir.VectorType))


def is_float(type_: ir.Type) -> bool:
    return isinstance(scalar_of(type_), ir.FloatType)


def is_integer(type_: ir.Type) -> bool:
    return isinstance(scalar_of(type_), ir.IntegerType)


def is_bool(type_: ir.Type) -> bool:
    scalar = scalar_of(type_)
    return isinstance(scalar, ir.IntegerType) and scalar.width == 1 and scalar.is_signless


def is_signed(type_: ir.Type) -> bool:
    scalar = scalar_of(type_)
    return isinstance(scalar, ir.IntegerType) and scalar.width > 1 and scalar.is_signless


def is_index(type_: ir.Type) -> bool:
    """Whether this is `i32` or `i64`, whose arithmetic is that of the integers."""
    return isinstance(type_, ir.IntegerType) and type_.width in (32, 64) and type_.is_signless


def integer_range(type_: ir.Type) -> tuple[int, int]:
    width = scalar_of(type_).width
    return (-(1 << width - 1), (1 << width - 1) - 1) if is_signed(type_) else (0, (1 << width) - 1)


def byte_size(type_: ir.Type) -> int:
    """The bytes that one element takes in a buffer. A bool takes a whole byte in each lane."""
    return lanes(type_) * -(-int(scalar_of(type_).width) // 8)


def _spell(kind: str, prefix: str, element: ir.Type | None, scope: str) -> ir.Type:
    return ir.Type.parse(f"!tir.{kind}<{prefix}{element or 'none'}, {ir.StringAttr.get(scope)}>")


def _read(type_: ir.Type) -> tuple[str, Any, str]:
    match = _MEMORY.fullmatch(str(type_))
    assert match, type_
    scope = match["scope"] and ir.StringAttr(ir.Attribute.parse(match["scope"], type_.context))
    element = None if match["element"] == "none" else ir.Type.parse(match["element"], type_.context)
    return match["shape"], element, scope.value if scope else "global"


@dataclass(frozen=True)
class Buffer:
    """The parts of a `!tir.buffer`. An extent that is not constant is None."""

    shape: tuple[int | None, ...]
    element: ir.Type
    scope: str = "global"

    @staticmethod
    def of(value: ir.Value) -> "Buffer":
        shape, element, scope = _read(value.type)
        extents = tuple(None if extent == "?" else int(extent) for extent in shape.split("x")[:-1])
        return Buffer(extents, element, scope)

    def get(self) -> ir.Type:
        shape = "".join("?x" if extent is None else f"{extent}x" for extent in self.shape)
        return _spell("buffer", shape, self.element, self.scope)


def element_size(buffer: ir.Value) -> int:
    return byte_size(Buffer.of(buffer).element)


@dataclass(frozen=True)
class Pointer:
    """The parts of a `!tir.ptr`. An untyped handle has no element."""

    element: ir.Type | None = None
    scope: str = "global"

    @staticmethod
    def of(type_: ir.Type) -> "Pointer":
        return Pointer(*_read(type_)[1:])

    def get(self) -> ir.Type:
        return _spell("ptr", "", self.element, self.scope)


def _named(type_: ir.Type, prefix: str) -> bool:
    return type(type_) is ir.Type and str(type_).startswith(prefix)


def is_buffer(type_: ir.Type) -> bool:
    return _named(type_, "!tir.buffer")


def is_pointer(type_: ir.Type) -> bool:
    return _named(type_, "!tir.ptr")


def is_tensor(type_: ir.Type) -> bool:
    return _named(type_, "!tir.tensor")


def is_string(type_: ir.Type) -> bool:
    return _named(type_, "!tir.string")
