"""The inputs of a kernel, and the check of its results."""

from typing import Any

import numpy as np

ROW_STEP = 67
"""The kit holds one in this many rows of a full-size result. No tile size shares a factor."""


def generate(position: int, shape: list[int], dtype: str) -> np.ndarray:
    """An input that is too large to store. NumPy has frozen this generator's output."""
    steps = np.random.RandomState(position).randint(-1000, 1001, shape, dtype=np.int16)
    return (steps.astype(np.float32) / 1000).astype(dtype)


def sample(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1, array.shape[-1])[::ROW_STEP]


def arguments_of(kernel: dict[str, Any], stored: Any) -> list[Any]:
    """Each is a number, the recipe for an array, or None for an array that is stored."""
    arguments = []
    for position, given in enumerate(kernel["arguments"]):
        if isinstance(given, dict):
            given = generate(position, **given)
        arguments.append(stored[f"input{position}"] if given is None else given)
    return arguments


def mismatch(actual: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> str | None:
    """What is wrong with `actual`, if anything is."""
    if actual.dtype.kind == "f":
        wrong = ~np.isclose(actual.astype("f8"), expected.astype("f8"), rtol, atol, equal_nan=True)
    else:
        wrong = actual != expected
    if not wrong.any():
        return None
    first = tuple(int(index) for index in np.argwhere(wrong)[0])
    counted = f"{wrong.sum()} of {wrong.size} differ"
    return f"{counted}; at {first} it is {actual[first]}, not {expected[first]}"
