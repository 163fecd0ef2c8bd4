"""Any target either gives code that works or is an `Error`. Each batch runs in a child."""

import json
import random

import numpy as np
import pytest
import tvm
from mutation import findings
from tvm.script import tirx as T

import tirbridge
from harness import sized
from tirbridge import targets

CPU_KERNEL = sized.statements(1)
GPU_KERNEL = CPU_KERNEL.replace("tir.for", 'tir.for thread_binding "threadIdx.x"')

WRONG = [
    None,
    True,
    -1,
    2**70,
    1.5,
    "",
    " ",
    "x",
    "a\0b",
    "\ud800",
    "é",
    b"x",
    [],
    [1],
    {},
    {"": 1},
]
FIELDS = {
    "mcpu": ["x86-64", "native", "help", "i386", "apple-m1", "-O0"],
    "mattr": [["sse2"], "+sse2", ["+"], [""], ["help"], ["+neon"], ["+a\0"], ["-sse2"]],
    "mtriple": [
        "x86_64",
        "x86_64-linux-gnu",
        "arm64-apple-macos",
        "x86_64-pc-linux-goff",
        "wasm32",
    ],
    "arch": ["sm_80", "sm_", "sm_37", "sm_80x", "compute_80", "sm_" + "9" * 5000],
    "host": ["llvm", "cuda", {"kind": "llvm", "mcpu": 3}, {"kind": "c", "host": "llvm"}],
    "max_num_threads": [0, 16, 2**62],
    "thread_warp_size": [0, 3, 64],
    "keys": [["cpu"], [["cpu"]]],
    "kind": ["c", "opencl", "LLVM"],
    "": [1],
}
NOT_MAPPINGS = [*WRONG[1:], object(), np.zeros(2), "llvm -mcpu=x", "{", '{"kind": 1}', "[]", "c"]


def random_targets(count):
    choose = random.Random(0)
    for _ in range(count):
        target = {"kind": choose.choice(["llvm", "cuda"])}
        for key in choose.sample(list(FIELDS), choose.choice([1, 1, 2])):
            target[key] = choose.choice(choose.choice([FIELDS[key], WRONG]))
        yield target


def compile_and_run(target, in_the_ir=False):
    is_gpu = isinstance(target, dict) and target.get("kind") == "cuda"
    source = GPU_KERNEL if is_gpu else CPU_KERNEL
    if in_the_ir:
        fields = ", ".join(f'"{key}" = {json.dumps(value)}' for key, value in target.items())
        attributes = f"attributes {{attrs = {{target = #tir.target<{{{fields}}}>}}}}"
        source, target = source.replace("tensor) {", f"tensor) {attributes} {{"), None
    a, b = np.arange(32, dtype="int32").reshape(2, 16)
    tirbridge.compile(source, target, emulate=is_gpu)(a, b)
    assert np.array_equal(b, 2 * a + 16)


@pytest.mark.parametrize("has_tvm", [True, False])
def test_random_targets(monkeypatch, has_tvm):
    if not has_tvm:
        monkeypatch.setattr(targets, "find_spec", lambda name: None)
    cases = [*NOT_MAPPINGS, *random_targets(24)]
    assert findings(compile_and_run, cases, count_faults=True) == []


def test_targets_in_the_ir():
    cases = [
        {"kind": "cuda" if key in ("arch", "max_num_threads") else "llvm", key: value}
        for key in ("kind", "mcpu", "mattr", "mtriple", "arch", "host", "max_num_threads")
        for value in (7, [7], "x")
    ]
    assert findings(lambda case: compile_and_run(case, True), cases, count_faults=True) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"mattr": ["+soft-float"]},
        {"mattr": ["16bit-mode"]},
        {"mtriple": "x86_64-linux-gnux32"},
        {"mtriple": "aarch64-linux-gnu_ilp32"},
    ],
    ids=str,
)
def test_another_calling_convention_is_refused(fields):
    with pytest.raises(tirbridge.Error, match="64-bit calling convention"):
        tirbridge.compile(CPU_KERNEL, {"kind": "llvm", **fields})


def test_a_cuda_warp_has_32_threads_whatever_the_target_says():
    @T.prim_func(s_tir=True)
    def total(A: T.Buffer((64,), "int32"), B: T.Buffer((1,), "int32")):
        for k in T.thread_binding(64, "threadIdx.x"):
            with T.sblock("sum"):
                vk = T.axis.reduce(64, k)
                with T.init():
                    B[0] = 0
                B[0] = B[0] + A[vk]

    target = tvm.target.Target({"kind": "cuda", "arch": "sm_80", "thread_warp_size": 64})
    a, b = (tvm.runtime.tensor(np.arange(n, dtype="int32")) for n in (64, 1))
    tirbridge.compile(total, target, emulate=True)(a, b)
    assert b.numpy() == [2016]
