"""Trial runs for `run` and `compare`: making arguments, and calling kernels that may crash."""
