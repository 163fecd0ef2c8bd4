"""One class for each op of the dialect, generated from `include/tir/*.td`."""

from ._tir_ops_gen import *  # noqa: F403
