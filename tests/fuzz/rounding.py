"""Floats that round. Each is a complex number: an estimate, and a bound on its distance from it.

The bounds hold with or without fused multiply-adds, and for any order of a reduction's terms.
One rounding is charged a whole `eps`, twice its worst, which covers NumPy's own in `float64`.
"""

import math

import numpy as np

_FUNCTION_ROUNDINGS = 5
# Each is monotonic on the interval to which its argument is known to belong.
FUNCTIONS = {
    "exp": (np.exp, -np.inf, 2),
    "log": (np.log, 1, np.inf),
    "sqrt": (np.sqrt, 0, np.inf),
    "tanh": (np.tanh, -np.inf, np.inf),
    "sigmoid": (lambda x: 1 / (1 + np.exp(-x)), -9, 9),
    "erf": (np.vectorize(math.erf, otypes=[float]), -np.inf, np.inf),
    "reciprocal": (np.reciprocal, 1, np.inf),
}


def _parts(number):
    number = np.asarray(number, complex)
    return number.real, number.imag


def _rounded(estimate, error, dtype, count=1):
    limits = np.finfo(dtype)
    rounding = float(limits.eps) * (abs(estimate) + error) + float(limits.smallest_subnormal)
    return estimate + 1j * (error + count * rounding)


def cast(number, dtype):
    return _rounded(*_parts(number), dtype)


def binary(operator, a, b, dtype):
    (a, a_error), (b, b_error) = _parts(a), _parts(b)
    if operator in ("min", "max"):
        extreme = np.minimum if operator == "min" else np.maximum
        return extreme(a, b) + 1j * np.maximum(a_error, b_error)
    if operator == "*":
        return _rounded(a * b, abs(a) * b_error + (abs(b) + b_error) * a_error, dtype)
    return _rounded({"+": a + b, "-": a - b}[operator], a_error + b_error, dtype)


def absolute(number):
    estimate, error = _parts(number)
    return abs(estimate) + 1j * error


def apply(name, number, dtype):
    (function, *domain), (estimate, error) = FUNCTIONS[name], _parts(number)
    low, high = (function(np.clip(estimate + side * error, *domain)) for side in (-1, 1))
    return _rounded((low + high) / 2, abs(high - low) / 2, dtype, _FUNCTION_ROUNDINGS)


def reduce(function, numbers, axes, dtype):
    estimates, errors = _parts(numbers)
    if function is not np.add:
        return function.reduce(estimates, axes) + 1j * errors.max(axes)
    count = math.prod(estimates.shape[axis] for axis in axes)
    growth = math.expm1(min(count * float(np.finfo(dtype).eps), 20))
    error = errors.sum(axes) + growth * (abs(estimates) + errors).sum(axes)
    return estimates.sum(axes) + 1j * error


def assert_within(actual, expected, message):
    estimate, error = _parts(expected)
    is_near = abs(actual - estimate) <= error
    np.testing.assert_array_equal(actual, np.where(is_near, actual, estimate), message)
