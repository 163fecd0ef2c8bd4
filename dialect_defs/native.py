"""IR operations that MLIR's Python bindings lack. The other side is `lib/PythonSupport.cpp`."""

import ctypes
import sys
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_bool, c_char_p, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

from mlir import ir  # loads the MLIR library that ours links to


def built_file(name: str) -> Path:
    """A product of the native build. An editable install keeps these apart from the source."""
    for folder in sys.modules[__package__].__path__:
        if (path := Path(folder, name)).exists():
            return path
    raise ImportError(f"{name} is missing: install tirbridge with pip, which builds it")


_library = ctypes.PyDLL(str(built_file("libTIRPython.so")))
_Report = ctypes.PYFUNCTYPE(None, c_void_p)


def _function(library: ctypes.PyDLL, name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, library))


_open = _function(ctypes.pythonapi, "PyCapsule_GetPointer", c_void_p, ctypes.py_object, c_char_p)
_seal = _function(ctypes.pythonapi, "PyCapsule_New", ctypes.py_object, c_void_p, c_char_p, c_void_p)
_OP, _VALUE, _BLOCK, _REGISTRY = (
    f"mlir.ir.{name}._CAPIPtr".encode()
    for name in ("Operation", "Value", "Block", "DialectRegistry")
)

_P, _N = c_void_p, c_ssize_t
_register = _function(_library, "tirRegisterDialect", None, _P)
_clone = _function(_library, "tirClone", None, _P, _N, _P, _P, _N, _P, _N, _P, _P)
_splice = _function(_library, "tirSplice", None, _P, _P, _P, _P)
_find = _function(_library, "tirFind", None, _P, _P, _N, _Report)
_captures = _function(_library, "tirCaptures", None, _P, _Report)
_is_inside = _function(_library, "tirIsInside", c_bool, _P, _P)
_is_speculatable = _function(_library, "tirIsSpeculatable", c_bool, _P)
_is_effect_free = _function(_library, "tirIsEffectFree", c_bool, _P)
_only_reads = _function(_library, "tirOnlyReads", c_bool, _P)
_share_constants = _function(_library, "tirShareConstants", None, _P)
_tidy = _function(_library, "tirTidy", None, _P)
_set_operands = _function(_library, "mlirOperationSetOperands", None, _P, _N, _P)
_destroy_patterns = _function(_library, "mlirRewritePatternSetDestroy", None, _P)
_translate = _function(_library, "mlirTranslateModuleToLLVMIR", _P, _P, _P)
_new_llvm_context = _function(_library, "LLVMContextCreate", _P)
_free_llvm_context = _function(_library, "LLVMContextDispose", None, _P)
_print_llvm = _function(_library, "LLVMPrintModuleToString", _P, _P)
_free_llvm_text = _function(_library, "LLVMDisposeMessage", None, _P)

Op = Any
"""An operation or a view of one. The generated views have no static types."""


def _op(op: Op) -> Any:
    return None if op is None else _open(op._CAPIPtr, _OP)


def _array(objects: Sequence[Any], kind: bytes) -> Any:
    return (c_void_p * len(objects))(*[_open(item._CAPIPtr, kind) for item in objects])


def _to_op(address: int) -> Op:
    return ir.Operation._CAPICreate(_seal(address, _OP, None)).opview


def _to_value(address: int) -> ir.Value:
    return ir.Value._CAPICreate(_seal(address, _VALUE, None))


def _position(ip: ir.InsertionPoint | None) -> tuple[Any, Any]:
    ip = ip or ir.InsertionPoint.current
    return _open(ip.block._CAPIPtr, _BLOCK), _op(ip.ref_operation)


def _collect(function: Callable[..., None], *arguments: Any) -> list[int]:
    addresses: list[int] = []
    function(*arguments, _Report(addresses.append))
    return addresses


def register_dialect(registry: ir.DialectRegistry) -> None:
    _register(_open(registry._CAPIPtr, _REGISTRY))


def clone(
    ops: Sequence[Op],
    mapping: Mapping[ir.Value, ir.Value],
    queries: Sequence[ir.Value] = (),
    ip: ir.InsertionPoint | None = None,
) -> tuple[list[Op], list[ir.Value]]:
    """Copy `ops` to the insertion point, with `mapping` applied to their operands.

    Returns the copies, and what stands in the copies for each of `queries`.
    """
    copies, answers = _array(ops, _OP), _array(queries, _VALUE)
    old, new = _array(list(mapping), _VALUE), _array(list(mapping.values()), _VALUE)
    _clone(copies, len(ops), old, new, len(mapping), answers, len(queries), *_position(ip))
    return [_to_op(copy) for copy in copies], [_to_value(answer) for answer in answers]


def splice(source: ir.Block, ip: ir.InsertionPoint | None = None, first: Op = None) -> None:
    """Move the ops of `source`, from `first` on, to an insertion point that is not among them."""
    _splice(_open(source._CAPIPtr, _BLOCK), _op(first), *_position(ip))


def set_operands(op: Op, operands: Sequence[ir.Value]) -> None:
    """Replace all the operands of `op`, which may change their number."""
    _set_operands(_op(op), len(operands), _array(operands, _VALUE))


def find(root: Op, *kinds: Any) -> list[Op]:
    """The ops strictly under `root` of the given classes or names, in program order."""
    names = [(kind if isinstance(kind, str) else kind.OPERATION_NAME).encode() for kind in kinds]
    found = _collect(_find, _op(root), (c_char_p * len(names))(*names), len(names))
    return [_to_op(address) for address in found]


def captures(op: Op) -> list[ir.Value]:
    """The values that the regions of `op` use and do not define, in order of first use."""
    return [_to_value(address) for address in _collect(_captures, _op(op))]


def is_inside(value: ir.Value, op: Op) -> bool:
    """Whether `value` is defined in a region of `op`, at any depth."""
    return bool(_is_inside(_open(value._CAPIPtr, _VALUE), _op(op)))


def is_speculatable(op: Op) -> bool:
    """Whether `op` touches no memory and cannot trap, so that it may run anywhere."""
    return bool(_is_speculatable(_op(op)))


def is_effect_free(op: Op) -> bool:
    """Whether `op` touches no memory. It may still trap."""
    return bool(_is_effect_free(_op(op)))


def only_reads(op: Op) -> bool:
    """Whether `op` could be erased if its results were unused."""
    return bool(_only_reads(_op(op)))


def share_constants(root: Op) -> None:
    """In each `tir.func`, keep one of each constant, at the top."""
    _share_constants(_op(root))


def tidy(root: Op) -> None:
    """In each `tir.func`, erase unused expressions and share the constants.

    Unlike stock `cse`, this keeps unused declarations and allocations.
    """
    _tidy(_op(root))


def freeze(patterns: Any, context: ir.Context) -> Any:
    """`patterns.freeze()`, without its leak: MLIR 22 empties the set and never frees it.

    The set has no capsule, so its address is read from the nanobind object, which holds that and
    the context's at a stated offset. Drop this with a release whose `freeze` frees the set.
    """
    offset = ctypes.c_int32.from_address(id(patterns) + object.__basicsize__).value
    if offset + ctypes.sizeof(_P * 2) != type(patterns).__basicsize__:
        return patterns.freeze()
    fields = (_P * 2).from_address(id(patterns) + offset)
    address, owner = fields
    frozen = patterns.freeze()
    if owner == _open(context._CAPIPtr, b"mlir.ir.Context._CAPIPtr") and fields[0] is None:
        _destroy_patterns(address)
    return frozen


def translate_to_llvm(module: Op) -> str | None:
    """LLVM IR, or None after a diagnostic. The bindings' own function crashes in that case."""
    context = _new_llvm_context()  # which owns the LLVM module
    try:
        if not (translated := _translate(_op(module), context)):
            return None
        text = ctypes.string_at(address := _print_llvm(translated))
        _free_llvm_text(address)
        return text.decode()
    finally:
        _free_llvm_context(context)
