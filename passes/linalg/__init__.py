"""Raising loop nests to `linalg` on tensors, and lowering the optimizer's tiles from it."""
