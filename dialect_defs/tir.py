"""One class for each op of the dialect, generated from `include/tir/*.td`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...

else:
    from ._tir_ops_gen import *  # noqa: F403
