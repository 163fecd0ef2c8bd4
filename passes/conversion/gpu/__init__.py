"""Kernels become `gpu.func` in one `gpu.module`, and their launches `gpu.launch_func`."""
