"""Large expressions that a statement holds more than once.

A TIR expression is a graph: `x = x * x`, done twenty times, is a tree of a million nodes. So a
large one is imported once, and its value serves for as long as it must be the same.
"""

from typing import Any

from mlir import ir

_LARGE = 1000
"""In nodes. Smaller ones are imported at each use, so that ordinary kernels stay trees."""


def _is_around(block: ir.Block) -> bool:
    """Whether the insertion point is in `block`, at any depth."""
    inner = ir.InsertionPoint.current.block
    while inner != block:
        if (owner := inner.owner.operation).parent is None:
            return False
        inner = owner.block
    return True


class Repeats:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, ir.Value, ir.Block]] = {}
        """By address. Holding the node keeps its address from being reused."""
        self._nodes = 0
        self._changes = 0

    def find(self, node: Any) -> ir.Value | None:
        if not self._known or (entry := self._known.get(node.__chandle__())) is None:
            return None
        _, value, block = entry
        if not _is_around(block):
            return None
        self._nodes += _LARGE
        return value

    def begin(self) -> tuple[int, int]:
        self._nodes += 1
        return self._nodes, self._changes

    def end(self, start: tuple[int, int], node: Any, value: ir.Value | None) -> None:
        """`node` has been imported since `begin` returned `start`."""
        if value is None:  # Such a call is made for its effect.
            self.forget()
        elif self._nodes - start[0] >= _LARGE and self._changes == start[1]:
            self._known[node.__chandle__()] = node, value, ir.InsertionPoint.current.block

    def forget(self) -> None:
        """Memory or a variable may have changed."""
        self._changes += 1
        self._known.clear()
