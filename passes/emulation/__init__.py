"""Passes that run a `gpu.module` on the CPU. The other side is `binary/runtime/emulator.c`."""
