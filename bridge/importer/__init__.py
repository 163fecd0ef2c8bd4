"""TIR to the `tir` dialect: a translation, node for node."""

from .functions import import_module

__all__ = ["import_module"]
