"""Expressions that know their TVMScript, their value in NumPy and a bound on that value.

The bound keeps a program well defined. `int32` and `int64` never overflow, and floats hold whole
numbers that they represent exactly, so every order of evaluation gives the same result. A program
may instead have floats that round, whose values are those of `rounding`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import rounding

WRAPPING = ("int8", "uint8", "int16", "uint16", "uint32", "uint64")
EXACT_UP_TO = {"float16": 2**11, "float32": 2**24, "float64": 2**53, "int32": 2**30, "int64": 2**62}
SMALL = 9
_INFIX = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "//": np.floor_divide,
    "%": np.mod,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    ">>": np.right_shift,
}
CALLS = {"min": np.minimum, "max": np.maximum, "truncmod": np.fmod}
OPERATORS = _INFIX | CALLS
COMPARISONS = {"<": np.less, "<=": np.less_equal, "==": np.equal, "!=": np.not_equal}


@dataclass(frozen=True)
class Term:
    text: str
    dtype: str
    bound: int
    """The largest magnitude that it can have."""
    value: Callable
    """From a dictionary of the variables and buffers. Variables may be whole grids."""


def is_exact(dtype, bound):
    return dtype in WRAPPING or bound <= EXACT_UP_TO[dtype]


def _term(text, dtype, bound, value):
    return Term(text, dtype, int(np.iinfo(dtype).max) + 1 if dtype in WRAPPING else bound, value)


def constant(number, dtype):
    return Term(f"T.{dtype}({number})", dtype, abs(number), lambda env: np.array(number, dtype))


def is_constant(term):
    return re.fullmatch(r"T\.\w+\(-?\d+\)", term.text) is not None


def variable(name, dtype, bound):
    return _term(name, dtype, bound, lambda env: np.asarray(env[name], dtype))


def binary(operator, a, b):
    if isinstance(b, int):
        b = constant(b, a.dtype)
    bounds = {"+": a.bound + b.bound, "-": a.bound + b.bound, "*": a.bound * b.bound}
    bounds |= {"%": b.bound, "truncmod": b.bound, "//": a.bound, ">>": a.bound}
    bounds |= dict.fromkeys("&|^", 2 * max(a.bound, b.bound) + 1)
    call = f"T.{operator}({a.text}, {b.text})"

    def value(env):
        x, y = a.value(env), b.value(env)
        if x.dtype == complex or y.dtype == complex:
            return rounding.binary(operator, x, y, a.dtype)
        return OPERATORS[operator](x, y)

    text = call if operator in CALLS else f"({a.text} {operator} {b.text})"
    return _term(text, a.dtype, bounds.get(operator, max(a.bound, b.bound)), value)


def function(name, a):
    """One of `rounding.FUNCTIONS`, of `a` brought into its domain."""
    if name in ("log", "sqrt", "reciprocal"):
        signed = small(a)
        text = f"T.abs({signed.text})"
        a = Term(text, a.dtype, SMALL, lambda env: rounding.absolute(signed.value(env)))
        a = a if name == "sqrt" else binary("+", a, 1)
    a = binary("min", a, 2) if name == "exp" else small(a) if name == "sigmoid" else a
    text = f"(T.{a.dtype}(1) / {a.text})" if name == "reciprocal" else f"T.{name}({a.text})"
    return Term(text, a.dtype, SMALL, lambda env: rounding.apply(name, a.value(env), a.dtype))


def compare(operator, a, b):
    test = COMPARISONS[operator]
    text = f"({a.text} {operator} {b.text})"
    return Term(text, "bool", 1, lambda env: test(a.value(env), b.value(env)))


def logical(operator, a, b):
    test = {"And": np.logical_and, "Or": np.logical_or}[operator]
    text = f"T.{operator}({a.text}, {b.text})"
    return Term(text, "bool", 1, lambda env: test(a.value(env), b.value(env)))


def choice(kind, condition, a, b):
    return _term(
        f"T.{kind}({condition.text}, {a.text}, {b.text})",
        a.dtype,
        max(a.bound, b.bound),
        lambda env: np.where(condition.value(env), a.value(env), b.value(env)),
    )


def small(a):
    """`a`, brought to a magnitude of at most `SMALL`."""
    if a.bound <= SMALL:
        return a
    if a.dtype.startswith("float"):
        a = binary("max", binary("min", a, SMALL), -SMALL)
    else:
        a = binary("%", a, SMALL)
    return Term(a.text, a.dtype, SMALL, a.value)


def cast(a, dtype):
    if a.dtype == dtype:
        return a
    if a.dtype.startswith("float") and dtype in WRAPPING:
        a = cast(a, "int64")  # a float that is out of range has no defined conversion
    if not is_exact(dtype, a.bound):
        a = small(a)

    def value(env):
        x = a.value(env)
        return rounding.cast(x, dtype) if x.dtype == complex else x.astype(dtype)

    return _term(f'T.Cast("{dtype}", {a.text})', dtype, a.bound, value)


@dataclass(frozen=True)
class Buffer:
    name: str
    shape: tuple[Term, ...]
    dtype: str
    bound: int = SMALL

    @property
    def type_text(self):
        return f'({"".join(f"{extent.text}, " for extent in self.shape)}), "{self.dtype}"'

    def sizes(self, env):
        return [int(extent.value(env)) for extent in self.shape]

    def at(self, indices, guarded=False):
        """A load. Where it is `guarded`, what it gives outside the buffer is not used."""

        def value(env):
            array = env[self.name]
            places = np.broadcast_arrays(*(index.value(env) for index in indices))
            flat = np.ravel_multi_index(places, array.shape, "clip" if guarded else "raise")
            return array.reshape(-1)[flat]

        text = f"{self.name}[{', '.join(index.text for index in indices)}]"
        return _term(text, self.dtype, self.bound, value)
