"""Kernels and compilations in a forked child, and as a process ends."""

import os
import subprocess
import sys

PROGRAM = """
import os, signal, threading
import numpy as np
import tvm
from tvm import te
import tirbridge

def adder(number):
    x = te.placeholder((1 << 20,), "int32")
    return tirbridge.compile(te.create_prim_func([x, te.compute(x.shape, lambda i: x[i] + number)]))

def run(kernel):
    x, y = (tvm.runtime.tensor(np.ones(1 << 20, "int32")) for _ in range(2))
    kernel(x, y)
    print(y.numpy().min(), y.numpy().max(), flush=True)

def run_late():
    threading.main_thread().join()
    run(adder(3))

run(first := adder(1))
if (child := os.fork()) == 0:
    signal.alarm(60)
    run(first)
    run(adder(2))
    os._exit(0)
os.waitpid(child, 0)
threading.Thread(target=run_late).start()
"""


def test_a_forked_child_and_a_late_thread_compile_and_run_threaded_kernels():
    environment = {**os.environ, "TVM_NUM_THREADS": "2", "TIRBRIDGE_CACHE": "off"}
    environment["TVM_THREAD_POOL_SPIN_COUNT"] = "0"  # On a busy machine, spinning delays the exit.
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["2 2", "2 2", "3 3", "4 4"], done.stderr


def test_exit_with_a_context_that_an_interrupt_left_open():
    program = """
from mlir import ir
from tirbridge import sources
sources.new_context().__enter__()
ir.Location.unknown().__enter__()
ir.InsertionPoint(ir.Module.create().body).__enter__()
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
