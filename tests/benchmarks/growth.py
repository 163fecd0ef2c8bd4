"""How the cost of compiling grows with the input, and whether memory grows with use.

PYTHONPATH=tests python -m benchmarks.growth [--size N] [--compiles N] [--calls N]
"""

import argparse
import gc
import os
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import tirbridge
from harness import sized

ALLOWED_RATIO = 13
ALLOWED_GROWTH_MIB = 2


def cpu_seconds():
    """Of this process and of LLVM's, so that other load on the machine matters little."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def memory_mib(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def cost(text):
    tirbridge.compile(sized.statements(1))
    start = cpu_seconds()
    tirbridge.compile(text)
    return cpu_seconds() - start, memory_mib("VmHWM")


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
        readings.append(memory_mib("VmRSS"))
    figures = ", ".join(f"{reading:.1f}" for reading in readings)
    print(f"{count} {name}: {figures} MiB after each quarter", flush=True)
    return readings[3] - readings[1] <= ALLOWED_GROWTH_MIB


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=30, help="the smaller of the two sizes")
    parser.add_argument("--compiles", type=int, default=1000)
    parser.add_argument("--calls", type=int, default=1_000_000)
    arguments = parser.parse_args()
    os.environ["TIRBRIDGE_CACHE"] = "off"
    a, b = np.zeros((2, 16), "int32")
    kernel = tirbridge.compile(sized.statements(1))

    def compile_and_call(number):
        tirbridge.compile(sized.statements(1, f"kernel{number}"))(a, b)

    results = [scaling(make, arguments.size) for make in (sized.statements, sized.functions)]
    results.append(steadiness("calls", lambda _: kernel(a, b), arguments.calls))
    results.append(steadiness("compiles", compile_and_call, arguments.compiles))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
