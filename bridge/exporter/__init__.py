"""The `tir` dialect to TIR."""

from .functions import export_functions, export_module

__all__ = ["export_functions", "export_module"]
