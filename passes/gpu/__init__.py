"""Passes that take scheduled GPU code to kernels."""
