"""CUDA libraries, checked without a GPU."""
