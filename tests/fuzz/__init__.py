"""Differential fuzzing: random, well-defined TIR programs against their evaluation in NumPy."""
