"""Analyses, lowerings and conversions of the `tir` dialect. Nothing here imports TVM."""
