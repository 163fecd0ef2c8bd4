"""How the cost of compiling grows with the input, and whether memory grows with use.

PYTHONPATH=tests python -m benchmarks.growth [--size N] [--compiles N] [--calls N]
"""

import argparse
import gc
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import tirbridge
from harness import sized

ALLOWED_RATIO = 13
ALLOWED_GROWTH_MIB = 2


def own_processes():
    """The fields after the name in `stat`, for this process and for LLVM's workers."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            fields = (folder / "stat").read_text().rpartition(")")[2].split()
            if os.getpid() in (int(folder.name), int(fields[1])):
                yield fields


def cpu_seconds():
    """With that of children that have ended. Other load on the machine matters little."""
    ticks = sum(int(field) for fields in own_processes() for field in fields[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def resident_mib():
    return sum(int(fields[21]) for fields in own_processes()) * os.sysconf("SC_PAGESIZE") / 2**20


def cost(text):
    """CPU time, and the peak of memory. This thread samples that, and its own time is left out."""
    tirbridge.compile(sized.functions(3))  # which starts the workers
    start, peak = cpu_seconds() - time.thread_time(), 0
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(tirbridge.compile, text)
        while wait([job], timeout=0.25).not_done:
            peak = max(peak, resident_mib())
    job.result()
    return cpu_seconds() - time.thread_time() - start, max(peak, resident_mib())


def scaling(make, size):
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        small, large = (fresh.submit(cost, make(count)).result() for count in (size, 10 * size))
    ratios = [after / before for before, after in zip(small, large, strict=True)]
    print(
        f"{size} to {10 * size} {make.__name__}: "
        f"{small[0]:.2f} to {large[0]:.2f} s ({ratios[0]:.1f}x), "
        f"{small[1]:.0f} to {large[1]:.0f} MiB ({ratios[1]:.1f}x)",
        flush=True,
    )
    return max(ratios) <= ALLOWED_RATIO


def steadiness(name, action, count):
    """Caches and allocators settle in the first half, so the second is what counts."""
    readings = []
    for quarter in range(4):
        for number in range(quarter * count // 4, (quarter + 1) * count // 4):
            action(number)
        gc.collect()
        readings.append(resident_mib())
    figures = ", ".join(f"{reading:.1f}" for reading in readings)
    print(f"{count} {name}: {figures} MiB after each quarter", flush=True)
    return readings[3] - readings[1] <= ALLOWED_GROWTH_MIB


def add(number):
    """A PrimFunc of its own for each number, so that the importer is measured too."""
    from tvm import te

    A = te.placeholder((16,), "int32")
    function = te.create_prim_func([A, te.compute(A.shape, lambda i: A[i] + number)])
    return function.with_attr("global_symbol", f"add{number}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50, help="the smaller of the two sizes")
    parser.add_argument("--compiles", type=int, default=1000)
    parser.add_argument("--calls", type=int, default=1_000_000)
    arguments = parser.parse_args()
    os.environ["TIRBRIDGE_CACHE"] = "off"
    a, b = np.zeros((2, 16), "int32")
    kernel = tirbridge.compile(add(0))

    def compile_and_call(number):
        tirbridge.compile(add(number))(a, b)

    results = [
        steadiness("calls", lambda _: kernel(a, b), arguments.calls),
        steadiness("compiles", compile_and_call, arguments.compiles),
        *(scaling(make, arguments.size) for make in (sized.statements, sized.functions)),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
