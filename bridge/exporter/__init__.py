"""The `tir` dialect to TIR."""

from .functions import export_module

__all__ = ["export_module"]
