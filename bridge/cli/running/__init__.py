"""The parts of `tirbridge run`: making arguments, and calling kernels that may crash."""
